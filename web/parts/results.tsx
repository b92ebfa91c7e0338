import type { ComponentChildren } from 'preact';
import type { Batch } from '../batch.ts';
import { counted } from '../format.ts';
import { Picker } from './inputs.tsx';
import { Busy, Empty, Problem } from './states.tsx';

const FORMATS = 'PLY, STL, OBJ, GLB, 3MF, LAS, XYZ and more.';

/** A line for each file, from which one is chosen. */
function List<Value>({ batch: { files, file: chosen, choose, summaries } }: { batch: Batch<Value> }) {
  const counts = Object.entries(Object.groupBy(summaries.values(), ({ word }) => word));
  return (
    <fieldset class="card list files">
      <legend>
        {summaries.size < files.length && `${summaries.size} of `}
        {counted(files.length, 'file')}
        {counts.map(([word, all]) => ` · ${all?.length} ${word.toLowerCase()}`)}
      </legend>
      <form>
        {files.map((file, i) => {
          const summary = summaries.get(file);
          return (
            <label key={i}>
              <input class="unseen" type="radio" name="file" checked={file === chosen} onChange={() => choose(file)} />
              <span class="name">
                <b>{file.name}</b>
                <small title={summary?.title}>{summary?.title}</small>
              </span>
              <span class={`pill ${summary?.tone ?? 'plain'}`}>{summary?.word ?? 'Waiting'}</span>
            </label>
          );
        })}
      </form>
    </fieldset>
  );
}

interface ResultsProps<Value> {
  batch: Batch<Value>;
  /** What is being done, such as "Identifying". */
  doing: string;
  /** What shows until there is a file. */
  prompt: ComponentChildren;
  children(value: Value, file: File): ComponentChildren;
}

export function Results<Value>({ batch, doing, prompt, children }: ResultsProps<Value>) {
  const { files, file, value, busy, error, isStale, rerun } = batch;
  const waiting = busy && <Busy>{`${doing} ${file?.name}…`}</Busy>;
  return (
    <>
      {files.length > 1 && <List batch={batch} />}
      <Problem error={error} />
      {isStale && (
        <p class="row stale" role="status">
          Out of date: the gallery has changed since this was measured.
          <button type="button" onClick={rerun}>
            Run again
          </button>
        </p>
      )}
      {value && file ? (
        <div class={`result ${isStale || busy ? 'old' : ''}`} aria-busy={busy}>
          {children(value, file)}
          {waiting}
        </div>
      ) : (
        <div class="card target">{waiting || prompt}</div>
      )}
    </>
  );
}

interface TakingProps {
  /** What the screen takes, such as "scans". */
  noun: string;
  onFiles(files: File[]): void;
  children?: ComponentChildren;
}

export const Pickers = ({ noun, onFiles, isPrimary }: TakingProps & { isPrimary?: boolean }) => (
  <div class="row">
    <Picker onFiles={onFiles} isPrimary={isPrimary}>
      Choose {noun}
    </Picker>
    <Picker onFiles={onFiles} takes="folder">
      Choose a folder
    </Picker>
  </div>
);

export const Prompt = ({ noun, onFiles, children }: TakingProps) => (
  <Empty title={`Drop ${noun} here`}>
    <p>
      {FORMATS} {children}
    </p>
    <Pickers noun={noun} onFiles={onFiles} isPrimary />
  </Empty>
);
