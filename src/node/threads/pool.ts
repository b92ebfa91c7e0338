import { addAbortListener } from 'node:events';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StructuredSerializeOptions } from 'node:worker_threads';
import { checkCounts } from '../../counts.ts';
import type { Progress, ProgressOptions } from '../../progress.ts';
import { type Batch, orRethrow, type Reply, startTask, type Task, THREAD_ENTRY } from './task.ts';

/** Work that this thread can finish sooner than new threads could start and warm up. */
const SMALL_JOB_MS = 800;

/** A first item runs on cold code, and takes about this many times as long as the next. */
const COLD_SLOWDOWN = 4;

/** Quick items travel in batches of about this much work, so that messages cost little beside it. */
const BATCH_MS = 20;
const MAX_BATCH = 32;

/** Batches under way for each thread: enough to keep all busy behind a slow item, few enough to bound memory. */
const BATCHES_AHEAD = 8;

const PROGRESS_MS = 200;

/** A thread ends at once, unless it is in one long call of native code. It is not waited for then. */
const END_MS = 200;
/** How long a thread that has done its work is kept, with its code compiled and its gallery open, for the next call. */
const SPARE_MS = 10_000;

export interface RunOptions extends ProgressOptions {
  /** All cores by default. It never changes an answer. */
  threads?: number;
  /** Hears of things that do not stop the work. */
  onWarning?: (message: string) => void;
}

/**
 * Runs a task over `items` and yields its results in order: in one thread while the job looks small, else in a pool.
 * That thread is this one, unless there is a `signal`: only another thread can be stopped in the middle of an item.
 */
export async function* mapInOrder<Item, Result>(
  task: Task<Item, Result>,
  items: Item[],
  { threads = availableParallelism(), signal, onProgress }: RunOptions = {},
): AsyncGenerator<Result> {
  checkCounts({ threads });
  let done = 0;
  const advance = (): void => {
    done++;
    onProgress?.({ stage: task.stage, done, total: items.length });
  };
  using lone = signal && (await inSpareThread(task, signal));
  const work = lone?.work ?? (await startTask(task));
  let spentMs = 0;
  const worthThreads = (): boolean =>
    threads > 1 && items.length - done > 1 && (spentMs / done) * (items.length - done) > SMALL_JOB_MS;
  while (done < items.length && !worthThreads()) {
    const started = performance.now();
    const result = await work(items[done]);
    spentMs += (performance.now() - started) / (done === 0 ? COLD_SLOWDOWN : 1);
    advance();
    yield result;
  }
  lone?.dispose();
  if (done === items.length) return;
  for await (const result of mapInThreads(task, items.slice(done), threads, signal)) {
    advance();
    yield result;
  }
}

/** Threads that each hold the task's work, until the pool is disposed of. */
export async function startPool<Item, Result>(task: Task<Item, Result> | undefined, size: number) {
  const { Piscina } = await import('piscina');
  const pool = new Piscina<Batch, Reply<Result>>({
    filename: THREAD_ENTRY,
    name: 'runBatch',
    minThreads: size,
    maxThreads: size,
    workerData: task,
    // Flags such as --input-type describe the caller's entry point, and would stop a worker from starting.
    execArgv: [],
    recordTiming: false,
  });
  let stopped: Promise<void> | undefined;
  // An answer that was on its way comes as an error event, which with no listener would end the process.
  const destroy = () =>
    (stopped ??= Promise.race([pool.on('error', () => {}).destroy(), sleep(END_MS, undefined, { ref: false })]));
  return {
    /** `handedOver` goes to the thread without a copy, and cannot be used here again. `signal` replaces the thread. */
    run(batch: Batch<Item>, handedOver: ArrayBuffer[] = [], signal?: AbortSignal) {
      signal?.addEventListener('abort', () => pool.listenerCount('error') || pool.on('error', () => {}));
      // Piscina takes a list, but infers its type from the wrong overload of `postMessage`.
      return pool.run(batch, { transferList: handedOver as StructuredSerializeOptions, signal });
    },
    destroy,
    [Symbol.asyncDispose]: destroy,
  };
}

type Pool = Awaited<ReturnType<typeof startPool>>;

/** Pools of one thread that wait for a task, each with the timer that ends it. They do not keep the process alive. */
const spares = new Map<Pool, NodeJS.Timeout>();

/** Starts a task in a thread that `signal` ends, and that is kept for the next call when it is disposed of. */
export async function inSpareThread<Item, Result>(task: Task<Item, Result>, signal: AbortSignal) {
  signal.throwIfAborted();
  const [pool = await startPool(undefined, 1)] = spares.keys();
  clearTimeout(spares.get(pool));
  spares.delete(pool);
  let isSound = true;
  const run = async (batch: Batch): Promise<Result[]> => {
    signal.throwIfAborted();
    using _ = addAbortListener(signal, pool.destroy);
    const reply = await pool.run(batch).catch((crash: Error) => ({ crash }));
    isSound = !signal.aborted && !('crash' in reply);
    if (!isSound) await pool.destroy();
    signal.throwIfAborted();
    return orRethrow(reply).results as Result[];
  };
  const release = (): void => {
    if (isSound) spares.set(pool, setTimeout(() => spares.delete(pool) && pool.destroy(), SPARE_MS).unref());
  };
  using lease = new DisposableStack();
  lease.defer(release);
  await run({ task, items: [] });
  return Object.assign(lease.move(), { work: async (item: Item) => (await run({ items: [item] }))[0] });
}

export async function* mapInThreads<Item, Result>(
  task: Task<Item, Result>,
  items: Item[],
  threads: number,
  signal?: AbortSignal,
): AsyncGenerator<Result> {
  const size = Math.min(threads, items.length);
  await using pool = await startPool(task, size);
  using _ = signal && addAbortListener(signal, pool.destroy);
  const pending: Promise<Reply<Result>>[] = [];
  for (let [sent, batchSize] = [0, 1]; sent < items.length || pending.length > 0; ) {
    signal?.throwIfAborted();
    for (; sent < items.length && pending.length < BATCHES_AHEAD * size; sent += batchSize) {
      pending.push(pool.run({ items: items.slice(sent, sent + batchSize) }).catch((crash: Error) => ({ crash })));
    }
    const reply = await (pending.shift() as Promise<Reply<Result>>);
    signal?.throwIfAborted();
    const { results, msEach } = orRethrow(reply);
    batchSize = Math.min(MAX_BATCH, Math.ceil(BATCH_MS / msEach));
    yield* results;
  }
}

/** For long work that keeps its progress in shared memory: reports that now and then, and at the end. */
export async function watched<T>(work: Promise<T>, { onProgress }: RunOptions, progress: () => Progress): Promise<T> {
  using _ = setInterval(() => onProgress?.(progress()), PROGRESS_MS);
  const result = await work;
  onProgress?.(progress());
  return result;
}
