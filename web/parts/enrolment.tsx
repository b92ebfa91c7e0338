import { useRef, useState } from 'preact/hooks';
import { ApiError, demoFile, demoNames, type Enrolment, getJson } from '../api.ts';
import { shapeFiles } from '../files.ts';
import { counted } from '../format.ts';
import { useServer } from '../server.ts';
import { Empty } from './states.tsx';

interface Progress {
  done: number;
  total: number;
  added: number;
  repeated: number;
  problems: string[];
  isRunning: boolean;
}

/** Few enough files for the bar to move often, and enough that indexing after each request costs little. */
const BATCH_FILES = 4;
/** A batch leaves room under the server's limit for the form around it. */
const BATCH_SHARE = 0.5;
const STARTING: Progress = { done: 0, total: 0, added: 0, repeated: 0, problems: [], isRunning: true };

function* batchesOf(files: File[], bytes: number): Generator<File[]> {
  let batch: File[] = [];
  for (const file of files) {
    const isFull = batch.length === BATCH_FILES || batch.reduce((sum, { size }) => sum + size, file.size) > bytes;
    if (isFull && batch.length > 0) {
      yield batch;
      batch = [];
    }
    batch.push(file);
  }
  if (batch.length > 0) yield batch;
}

function tally(before: Progress, files: number, { results, warnings }: Enrolment): Progress {
  const count = (added: boolean) => results.filter((result) => 'added' in result && result.added === added).length;
  const failures = results.flatMap((result) => ('error' in result ? [result.error.message] : []));
  return {
    ...before,
    done: before.done + files,
    added: before.added + count(true),
    repeated: before.repeated + count(false),
    problems: [...before.problems, ...failures, ...warnings],
  };
}

/** Enrolls files a few at a time. `panel` shows how far it is, and then what became of them. */
export function useEnrolment(chosenUnit?: string) {
  const { status, reload } = useServer();
  const [progress, setProgress] = useState<Progress>();
  const isStopped = useRef(false);

  async function send(batch: File[], unit?: string): Promise<Enrolment> {
    try {
      return await getJson<Enrolment>('enroll', { query: { unit }, files: { file: batch } });
    } catch (thrown) {
      if (!(thrown instanceof ApiError) || batch.length > 1 || thrown.code === 'offline') throw thrown;
      const { message } = thrown;
      return { results: [], warnings: [message.startsWith(batch[0].name) ? message : `${batch[0].name}: ${message}`] };
    }
  }

  async function start(given: File[] | Promise<File[]>, unit = chosenUnit): Promise<void> {
    if (progress?.isRunning) return;
    let state = STARTING;
    isStopped.current = false;
    try {
      setProgress(state);
      const files = shapeFiles(await given, status);
      state = { ...state, total: files.length, problems: files.length > 0 ? [] : ['This folder holds no 3D files.'] };
      for (const batch of batchesOf(files, BATCH_SHARE * status.maxUploadBytes)) {
        if (isStopped.current) break;
        setProgress(state);
        state = tally(state, batch.length, await send(batch, unit));
      }
    } catch (thrown) {
      state = { ...state, problems: [...state.problems, (thrown as Error).message] };
    }
    setProgress({ ...state, isRunning: false });
    reload();
  }

  function close(): void {
    isStopped.current = true;
    if (!progress?.isRunning) setProgress(undefined);
  }

  return {
    start,
    startDemo: () =>
      start(
        demoNames('parts').then((names) => Promise.all(names.map(demoFile))),
        'millimeter',
      ),
    isRunning: progress?.isRunning ?? false,
    panel: progress && <Panel {...progress} onClose={close} />,
  };
}

function Panel({ done, total, added, repeated, problems, isRunning, onClose }: Progress & { onClose(): void }) {
  const outcome = [
    `Enrolled ${counted(added, 'shape')}.`,
    repeated > 0 && `${counted(repeated, 'was', 'were')} enrolled already.`,
    done < total && `${counted(total - done, 'file was', 'files were')} not sent.`,
  ];
  return (
    <div class="card progress">
      <div class="row">
        <b role="status">
          {isRunning ? `Enrolling… ${total ? `${done} of ${total}` : ''}` : outcome.filter(Boolean).join(' ')}
        </b>
        {isRunning && <progress aria-label="Enrolling" value={done} max={total || 1} />}
        <button type="button" onClick={onClose}>
          {isRunning ? 'Stop' : 'Dismiss'}
        </button>
      </div>
      {problems.length > 0 && (
        <ul class="problem" role="alert">
          {problems.map((problem) => (
            <li key={problem}>{problem}</li>
          ))}
        </ul>
      )}
    </div>
  );
}

export const EmptyGallery = ({ enrolment }: { enrolment: ReturnType<typeof useEnrolment> }) => (
  <Empty title="The gallery is empty">
    <p>
      Enroll your own scans and models under <a href="#gallery">Gallery</a>, or start with a family of look-alike demo
      parts.
    </p>
    <button type="button" class="primary" disabled={enrolment.isRunning} onClick={enrolment.startDemo}>
      Enroll the demo parts
    </button>
  </Empty>
);
