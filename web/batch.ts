import { useEffect, useMemo, useState } from 'preact/hooks';
import { useRequest } from './request.ts';
import { useServer } from './server.ts';

/** A result in one line. */
export interface Summary {
  tone: 'good' | 'doubt' | 'bad' | 'plain';
  word: string;
  title: string;
}

export interface Question<Value> {
  files: File[];
  /** Only the result on show needs its pictures, which are large. */
  ask(file: File, signal: AbortSignal, isShown: boolean): Promise<Value>;
  summarise(value: Value): Summary;
  /** All is asked again when one of these changes. */
  options: unknown[];
  usesGallery?: boolean;
}

export type Batch<Value> = ReturnType<typeof useBatch<Value>>;

const failed = ({ message }: Error): Summary => ({ tone: 'bad', word: 'Not used', title: message });

/** Asks about the chosen file in full, and about each other in turn for its summary. */
export function useBatch<Value>({ files, ask, summarise, options, usesGallery }: Question<Value>) {
  const { edition } = useServer();
  const [reruns, setReruns] = useState(0);
  const [, redraw] = useState<object>();
  const [picked, choose] = useState<File>();
  const run = useMemo(() => ({ edition, summaries: new Map<File, Summary>() }), [files, reruns, ...options]);
  const file = picked && files.includes(picked) ? picked : files.at(0);

  async function answer(each: File, signal: AbortSignal, isShown: boolean) {
    try {
      const value = await ask(each, signal, isShown);
      run.summaries.set(each, summarise(value));
      return { file: each, value };
    } catch (thrown) {
      if (!signal.aborted) run.summaries.set(each, failed(thrown as Error));
      throw thrown;
    }
  }

  const shown = useRequest(file && ((signal) => answer(file, signal, true)), [file, run]);
  useEffect(() => {
    const stop = new AbortController();
    (async () => {
      for (const each of files) {
        if (stop.signal.aborted) return;
        if (each === file || run.summaries.has(each)) continue;
        await answer(each, stop.signal, false).catch(() => {});
        redraw({});
      }
    })();
    return () => stop.abort();
  }, [run, file]);

  return {
    files,
    file,
    choose,
    summaries: run.summaries,
    /** While other options are tried on a file, its last result stays, and with it the camera. */
    value: (shown.value ?? (shown.last?.file === file ? shown.last : undefined))?.value,
    busy: shown.busy,
    error: shown.error,
    isStale: !!usesGallery && run.summaries.size > 0 && run.edition !== edition,
    rerun: () => setReruns(reruns + 1),
  };
}
