import { addAbortListener } from 'node:events';
import { startPool } from '../node/threads/pool.ts';
import { defineTask, orRethrow } from '../node/threads/task.ts';
import type { JobConfig, Jobs } from './jobs.ts';
import { Refusal } from './refusal.ts';

type Input<Job extends keyof Jobs> = Parameters<Jobs[Job]>[0];
type Output<Job extends keyof Jobs> = Awaited<ReturnType<Jobs[Job]>>;

export interface Capacity {
  threads: number;
  /** Requests that may wait for a thread. */
  queue: number;
  /** Uploaded bytes that may be held at once. */
  bytes: number;
  /** How long a job may wait and run. */
  seconds: number;
}

const RETRY_AFTER_SECONDS = '1';
/** Stopping a job costs its thread and that thread's caches, so one that is nearly done is left to finish. */
const ABANDONED_MS = 400;

/** Only the threads load the library, so that the one that answers requests starts sooner and stays small. */
const jobTask = defineTask(import.meta.url, async (config: JobConfig) => {
  const jobs = (await import('./jobs.ts')).jobsFor(config);
  return ({ job, input }: { job: keyof Jobs; input: unknown }): unknown => jobs[job](input as never);
});

/** Standing threads behind a bounded queue. */
export async function openLane(config: JobConfig, capacity: Capacity) {
  const pool = await startPool(jobTask(config, 'serving'), capacity.threads);
  const held = { requests: 0, bytes: 0 };

  async function runInTime(
    task: { job: keyof Jobs; input: unknown },
    room: Uint8Array<ArrayBuffer>,
    left?: AbortSignal,
  ) {
    const stop = new AbortController();
    const late = `the work took more than ${capacity.seconds} s, and was stopped. Send less at once, or raise --timeout.`;
    using _deadline = setTimeout(() => stop.abort(), 1000 * capacity.seconds);
    using _leaving = left && addAbortListener(left, () => setTimeout(() => stop.abort(), ABANDONED_MS).unref());
    return await pool.run({ items: [task] }, [room.buffer], stop.signal).catch((thrown) => {
      throw stop.signal.aborted ? new Refusal(504, late) : thrown;
    });
  }

  /** Takes a place in the queue first, and only then asks for the input, so that a refused upload is never held. */
  async function runUpload<Job extends keyof Jobs>(
    job: Job,
    bytes: number,
    receive: (room: Uint8Array) => Promise<Input<Job>>,
    left?: AbortSignal,
  ): Promise<Output<Job>> {
    if (held.requests >= capacity.threads + capacity.queue || held.bytes + bytes > capacity.bytes) {
      throw new Refusal(503, 'the server is busy. Try again shortly.', { 'retry-after': RETRY_AFTER_SECONDS });
    }
    held.requests++;
    held.bytes += bytes;
    try {
      const room = new Uint8Array(bytes);
      const reply = await runInTime({ job, input: await receive(room) }, room, left);
      return orRethrow(reply).results[0] as Output<Job>;
    } finally {
      held.requests--;
      held.bytes -= bytes;
    }
  }

  return {
    runUpload,
    run: <Job extends keyof Jobs>(job: Job, input?: Input<Job>, left?: AbortSignal) =>
      runUpload(job, 0, async () => input, left),
    close: () => pool.destroy(),
  };
}

export type Lane = Awaited<ReturnType<typeof openLane>>;
