import { workerData } from 'node:worker_threads';
import { ShapeprintError } from '../../errors.ts';
import type { Failure } from '../../results.ts';

/** Handles one item. Each thread makes its own once, so it can hold a loaded model or an open gallery. */
export type Work<Item, Result> = (item: Item) => Result | Promise<Result>;

type Starter<Config, Item, Result> = (config: Config) => Work<Item, Result> | Promise<Work<Item, Result>>;

/** Work that any thread can start, as plain data. */
export interface Task<Item, Result, Config = unknown> {
  module: string;
  /** Its place among the module's tasks. */
  place: number;
  /** Copied once to each thread. */
  config: Config;
  /** The progress bar's caption. */
  stage: string;
  /** Never set: it holds the types. */
  work?: Work<Item, Result>;
}

const starters = new Map<string, unknown[]>();

/** Call it at the top level of a module, with `import.meta.url`: a thread finds the task by loading that module. */
export function defineTask<Config, Item, Result>(module: string, starter: Starter<Config, Item, Result>) {
  const place = starters.getOrInsert(module, []).push(starter) - 1;
  return (config: Config, stage: string): Task<Item, Result, Config> => ({ module, place, config, stage });
}

export const THREAD_ENTRY = import.meta.url;

export interface Batch<Item = unknown> {
  items: Item[];
  /** Takes the place of the thread's task from here on. */
  task?: Task<never, unknown>;
}

export type Reply<Result> = { results: Result[]; msEach: number } | Pick<Failure, 'error'> | { crash: Error };

/** A reply that holds results. Any other is thrown again in this thread. */
export function orRethrow<Result>(reply: Reply<Result>): { results: Result[]; msEach: number } {
  if ('crash' in reply) throw reply.crash;
  if ('error' in reply) throw new ShapeprintError(reply.error.code, reply.error.message);
  return reply;
}

export async function startTask<Item, Result>(task: Task<Item, Result>): Promise<Work<Item, Result>> {
  await import(task.module);
  return (starters.get(task.module) as Starter<unknown, Item, Result>[])[task.place](task.config);
}

let started: Promise<Work<unknown, unknown>> | undefined;

/** A worker thread's entry point. */
export async function runBatch({ items, task }: Batch): Promise<Reply<unknown>> {
  try {
    if (task || !started) started = startTask(task ?? workerData);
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
