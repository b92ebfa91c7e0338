import { useEffect, useRef, useState } from 'preact/hooks';
import { baseName, demoFile, demoNames, type Enrolment, getJson, type Scan } from './api.ts';
import { bytesOf } from './companions.ts';
import { forgetThumbnail } from './parts/thumbnail.tsx';
import { ApiError, plainly } from './problems.ts';
import { useServer } from './server.ts';

export interface Account {
  done: number;
  total: number;
  added: number;
  repeated: number;
  problems: string[];
  /** The files that the server has, and has not answered for. */
  sent: string[];
  isRunning: boolean;
}

type Options = { unit?: string; id?: string };
export type Enrolling = ReturnType<typeof useEnrolment>;

/** Few enough files for the bar to move often, and enough that indexing after each request costs little. */
const BATCH_FILES = 4;
/** A batch leaves room under the server's limit for the form around it. */
const BATCH_SHARE = 0.5;
/** The server stops its work this soon after its client has left. */
const SETTLE_MS = 1000;
const KEY = 'enrolment';
const STARTING: Account = { done: 0, total: 0, added: 0, repeated: 0, problems: [], sent: [], isRunning: true };

function* batchesOf(files: File[], bytes: number): Generator<File[]> {
  let batch: File[] = [];
  for (const file of files) {
    if (batch.length === BATCH_FILES || (batch.length > 0 && bytesOf([...batch, file]) > bytes)) {
      yield batch;
      batch = [];
    }
    batch.push(file);
  }
  if (batch.length > 0) yield batch;
}

function tally(before: Account, { results, warnings }: Enrolment): Account {
  const count = (added: boolean) => results.filter((result) => 'added' in result && result.added === added).length;
  const failures = results.flatMap((result) => ('error' in result ? [result.error.message] : []));
  return {
    ...before,
    done: before.done + before.sent.length,
    added: before.added + count(true),
    repeated: before.repeated + count(false),
    problems: [...before.problems, ...[...failures, ...warnings].map(plainly)],
    sent: [],
  };
}

/** A file that the browser cannot read fails its whole request, so the others are then sent without it. */
async function send(batch: File[], query: Options): Promise<Enrolment> {
  try {
    return await getJson<Enrolment>('enroll', { query, files: { file: batch } });
  } catch (thrown) {
    if (!(thrown instanceof ApiError) || ['offline', 'unauthorized'].includes(thrown.code)) throw thrown;
    const [{ name }, { message, code }] = [batch[0], thrown];
    if (batch.length === 1)
      return { results: [], warnings: [message.startsWith(name) ? message : `${name}: ${message}`] };
    if (code !== 'unreadable') throw thrown;
    const each = await Promise.all(batch.map((file) => send([file], query)));
    return { results: each.flatMap(({ results }) => results), warnings: each.flatMap(({ warnings }) => warnings) };
  }
}

/** Asks the gallery what became of files that got no answer. They stay `sent` if it cannot say. */
async function settled(account: Account): Promise<Account> {
  await new Promise((resume) => setTimeout(resume, SETTLE_MS));
  const scans = await getJson<Scan[]>('gallery/scans').catch(() => undefined);
  if (!scans) return account;
  const names = new Set(scans.map(({ file }) => file));
  const stored = account.sent.filter((name) => names.has(name) || names.has(baseName(name))).length;
  return { ...account, done: account.done + stored, added: account.added + stored, sent: [] };
}

/** Enrolls files a few at a time. The account outlives a reload of the page, which ends the work. */
export function useEnrolment() {
  const { status, reload, notify } = useServer();
  const [account, setAccount] = useState<Account>();
  const isStopped = useRef(false);

  function record(state: Account): Account {
    setAccount(state);
    if (state.isRunning) sessionStorage.setItem(KEY, JSON.stringify(state));
    else sessionStorage.removeItem(KEY);
    return state;
  }

  async function finish(state: Account, problem?: string): Promise<void> {
    const problems = problem ? [problem, ...state.problems] : state.problems;
    record({ ...(state.sent.length > 0 ? await settled(state) : state), problems, isRunning: false });
    reload();
  }

  useEffect(() => {
    const left = sessionStorage.getItem(KEY);
    if (left)
      finish(
        record(JSON.parse(left)),
        'The page was left during this enrolment. Drop the same files again to finish it.',
      );
  }, []);

  async function start(given: File[] | Promise<File[]>, options: Options = {}): Promise<void> {
    if (account?.isRunning) return notify('An enrolment is running. Drop these again when it has ended.');
    let state = record(STARTING);
    isStopped.current = false;
    try {
      const files = await given;
      state = { ...state, total: files.length };
      for (const batch of batchesOf(files, BATCH_SHARE * status.maxUploadBytes)) {
        if (isStopped.current) break;
        state = record({ ...state, sent: batch.map(({ name }) => name) });
        const answer = await send(batch, options);
        for (const result of answer.results) if ('id' in result) forgetThumbnail(result.id);
        state = tally(state, answer);
      }
      await finish(state);
    } catch (thrown) {
      await finish(state, (thrown as Error).message);
    }
  }

  return {
    account,
    start,
    startDemo: () =>
      start(
        demoNames('parts').then((names) => Promise.all(names.map(demoFile))),
        { unit: 'millimeter' },
      ),
    close(): void {
      isStopped.current = true;
      if (!account?.isRunning) setAccount(undefined);
    },
  };
}
