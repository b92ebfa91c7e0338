import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkCounts } from '../counts.ts';
import { ShapeprintError } from '../errors.ts';
import { DEFAULT_GALLERY, type GalleryOptions, openGallery } from '../node/galleries/open.ts';
import type { Job, Outcome } from '../node/galleries/queued.ts';
import { type RunOptions, startPool } from '../node/threads/pool.ts';
import { defineTask, type Work } from '../node/threads/task.ts';
import { failure, isFailure, results } from '../results.ts';

export type WorkerOptions = GalleryOptions & Pick<RunOptions, 'threads' | 'onWarning'>;

export interface Worker {
  /** The gallery's URL, without its password. */
  gallery: string;
  threads: number;
  /** Finishes the jobs in hand, and takes no more. */
  close(): Promise<void>;
}

/**
 * Does the jobs that `enroll` and `identify` queue for a gallery on PostgreSQL, one in each thread, until it is closed.
 *
 * @example const { close } = await worker({ gallery: 'postgres://db.example/parts' });
 */
export async function worker(options: WorkerOptions): Promise<Worker> {
  const { gallery = DEFAULT_GALLERY, threads = availableParallelism(), onWarning } = options;
  checkCounts({ threads });
  const { POLL_MS, RETRY_MS } = await import('../node/galleries/queued.ts');
  const queue = await (await import('../gallery/queue.ts')).openQueue<Job, Outcome>(gallery, threads);
  const task = jobTask(gallery, 'working');
  const pool = await openGallery(options).then(
    () => startPool(task, threads),
    (refusal) => queue.close().then(() => Promise.reject(refusal)),
  );

  async function work(job: Job): Promise<Outcome> {
    // A file that brings its thread down gets a failure, or it would go on to bring down every other worker's.
    const reply = await pool.run({ items: [job] }).catch((crash: Error) => ({ crash }));
    const failed = (cause: Error) => ({ results: [failure(job.input.file, cause)], warnings: [] });
    const outcome =
      'results' in reply
        ? reply.results[0]
        : failed('crash' in reply ? reply.crash : new ShapeprintError(reply.error.code, reply.error.message));
    // That is no fault of the file's, so its job goes back.
    if (outcome.results.some((result) => isFailure(result) && result.error.code === 'unreachable')) {
      throw new ShapeprintError('unreachable', `${queue.name}: the connection broke.`);
    }
    return outcome;
  }

  let [isOpen, isFailing] = [true, false];
  async function takeJobs(): Promise<void> {
    while (isOpen) {
      try {
        if (!(await queue.take(work))) await sleep(POLL_MS);
        isFailing = false;
      } catch (thrown) {
        if (!isFailing) onWarning?.(`${(thrown as Error).message} Trying again each second.`);
        isFailing = true;
        await sleep(RETRY_MS);
      }
    }
  }

  const takers = Array.from({ length: threads }, takeJobs);
  async function close(): Promise<void> {
    if (!isOpen) return;
    isOpen = false;
    await Promise.all(takers);
    await Promise.all([pool.destroy(), queue.close()]);
  }
  return { gallery: queue.name, threads, close };
}

const jobTask = defineTask(import.meta.url, async (gallery: string): Promise<Work<Job, Outcome>> => {
  const [{ enrollEach }, { identifyEach }] = [
    await import('../node/galleries/enrolment.ts'),
    await import('./identify.ts'),
  ];
  return async ({ command, input, options }) => {
    const warnings: string[] = [];
    const settings = { ...options, gallery, threads: 1, onWarning: (text: string) => void warnings.push(text) };
    const each = command === 'enroll' ? enrollEach : identifyEach;
    return { results: await results<Outcome['results'][number]>(each([input], settings)), warnings };
  };
});
