import { useEffect, useState } from 'preact/hooks';

export interface Request<Value> {
  value?: Value;
  error?: Error;
  busy: boolean;
  /** While it is busy: the answer to the inputs before. */
  last?: Value;
}

/** Asks again whenever `inputs` change, and never gives an answer to older ones. Without `ask`, it is idle. */
export function useRequest<Value>(
  ask: ((signal: AbortSignal) => Promise<Value>) | undefined,
  inputs: unknown[],
): Request<Value> {
  const [settled, setSettled] = useState<{ inputs: unknown[]; value?: Value; error?: Error }>();
  useEffect(() => {
    const stop = new AbortController();
    const settle = (outcome: object) => stop.signal.aborted || setSettled({ inputs, ...outcome });
    ask?.(stop.signal).then(
      (value) => settle({ value }),
      (error) => settle({ error }),
    );
    return () => stop.abort();
  }, inputs);
  if (!ask) return { busy: false };
  return settled?.inputs.every((input, i) => input === inputs[i])
    ? { ...settled, busy: false }
    : { busy: true, last: settled?.value };
}
