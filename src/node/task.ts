import { workerData } from 'node:worker_threads';
import { ShapeprintError } from '../errors.js';
import type { Failure } from '../results.js';

/** Work that any thread can load: `name` is exported by `module`, takes `config`, and returns a `Work`. */
export interface Task {
  /** A file URL, usually the caller's `import.meta.url`. */
  module: string;
  name: string;
  /** Plain data, copied once to each thread. */
  config?: unknown;
  /** The progress bar's caption. */
  stage: string;
}

/** Handles one item. Each thread makes its own once, so it can hold a loaded model or an open gallery. */
export type Work<Item, Result> = (item: Item) => Result | Promise<Result>;

export interface Batch {
  items: unknown[];
}

export type Reply<Result> = { results: Result[]; msEach: number } | Pick<Failure, 'error'> | { crash: Error };

/** A reply that holds results. Any other is thrown again in this thread. */
export function orRethrow<Result>(reply: Reply<Result>): { results: Result[]; msEach: number } {
  if ('crash' in reply) throw reply.crash;
  if ('error' in reply) throw new ShapeprintError(reply.error.code, reply.error.message);
  return reply;
}

export async function startTask<Item, Result>({ module, name, config }: Task): Promise<Work<Item, Result>> {
  return (await import(module))[name](config);
}

let started: Promise<Work<unknown, unknown>> | undefined;

/** A worker thread's entry point. */
export async function runBatch({ items }: Batch): Promise<Reply<unknown>> {
  try {
    started ??= startTask(workerData as Task);
    const work = await started;
    const before = performance.now();
    const results: unknown[] = [];
    for (const item of items) results.push(await work(item));
    return { results, msEach: (performance.now() - before) / items.length };
  } catch (thrown) {
    // An error loses its class and code on the way between threads.
    if (thrown instanceof ShapeprintError) return { error: { code: thrown.code, message: thrown.message } };
    throw thrown;
  }
}
