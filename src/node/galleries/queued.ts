// `enroll --queue` and `identify --queue`: one job for each file, done by whichever worker is free.
import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ShapeprintError } from '../../errors.ts';
import { openQueue } from '../../gallery/queue.ts';
import { type Failure, isFailure } from '../../results.ts';
import type { Input } from '../files/inputs.ts';
import type { ShapeOptions } from '../threads/map-shapes.ts';
import { DEFAULT_GALLERY, type GalleryOptions } from './open.ts';

export interface Job {
  command: 'enroll' | 'identify';
  input: Input;
  options: Pick<ShapeOptions, 'seed' | 'unit'> & { top?: number; ownScore?: boolean };
}

export interface Outcome {
  results: ({ file: string } | Failure)[];
  warnings: string[];
}

export const POLL_MS = 100;
export const RETRY_MS = 1000;
/** Ten minutes of them outlast a restart or a failover. */
const RETRIES = 600;
/** Enough to keep hundreds of workers busy, and few enough that taking a job stays quick. */
const JOBS_AHEAD = 1000;
const JOBS_PER_SEND = 200;
/** With no worker for this long, the user is told, and the command gives up. Workers may be starting meanwhile. */
const NO_WORKER_MS = { warn: 3000, giveUp: 600_000 };

const isOutage = (thrown: unknown): thrown is ShapeprintError =>
  thrown instanceof ShapeprintError && thrown.code === 'unreachable';

type Options = Job['options'] & ShapeOptions & GalleryOptions;

/** Hands files to the gallery's workers, and yields their results in order. */
export async function* runQueued<Result>(
  command: Job['command'],
  inputs: Input[],
  { gallery = DEFAULT_GALLERY, seed, unit, top, ownScore, signal, onProgress, onWarning }: Options,
): AsyncGenerator<Result | Failure> {
  if (inputs.some(({ shape }) => shape)) throw new ShapeprintError('bad-option', 'only files can be queued.');
  const queue = await openQueue<Job, Outcome>(gallery);
  // An id follows from the file's place, so that sending a job again after an outage adds nothing.
  const run = randomUUID().slice(0, -12);
  const idAt = (place: number): string => run + String(place).padStart(12, '0');
  const jobAt = (place: number) => {
    const input = { ...inputs[place], file: resolve(inputs[place].file) };
    return { id: idAt(place), job: { command, input, options: { seed, unit, top, ownScore } } };
  };
  const between = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, i) => from + i);

  async function patiently<T>(call: () => Promise<T>): Promise<T> {
    for (let tries = 0; ; tries++) {
      signal?.throwIfAborted();
      try {
        return await call();
      } catch (thrown) {
        if (!isOutage(thrown) || tries === RETRIES) throw thrown;
        if (tries === 0) onWarning?.(`${thrown.message} Waiting for it.`);
        await sleep(RETRY_MS);
      }
    }
  }

  async function outcomeAt(place: number): Promise<Outcome> {
    let [workedAt, hasWarned] = [Date.now(), false];
    for (;;) {
      const outcome = await patiently(() => queue.outcome(idAt(place)));
      if (outcome) return outcome;
      if (Date.now() - workedAt > NO_WORKER_MS.warn) {
        const cause = `${queue.name}: no worker is taking its jobs. Start "shapeprint worker" on this gallery`;
        if (await patiently(queue.isBeingWorked)) workedAt = Date.now();
        else if (Date.now() - workedAt > NO_WORKER_MS.giveUp)
          throw new ShapeprintError('unreachable', `${cause}, and run this again.`);
        else if (!hasWarned) {
          onWarning?.(`${cause} within ${NO_WORKER_MS.giveUp / 60_000} minutes.`);
          hasWarned = true;
        }
      }
      await sleep(POLL_MS);
    }
  }

  let [sent, forgotten] = [0, 0];
  try {
    for (let done = 0; done < inputs.length; done++) {
      while (sent < Math.min(inputs.length, done + JOBS_AHEAD)) {
        const places = between(sent, Math.min(inputs.length, sent + JOBS_PER_SEND));
        sent += places.length;
        await patiently(() => queue.send(places.map(jobAt)));
      }
      const { results, warnings } = await outcomeAt(done);
      const { file } = inputs[done];
      const asGiven = (text: string): string => text.replace(resolve(file), () => file);
      for (const warning of warnings) onWarning?.(asGiven(warning));
      onProgress?.({ stage: 'queued', done: done + 1, total: inputs.length });
      for (const result of results) {
        yield isFailure(result)
          ? { file, error: { ...result.error, message: asGiven(result.error.message) } }
          : ({ ...result, file } as Result);
      }
      if (done - forgotten < JOBS_PER_SEND) continue;
      await patiently(() => queue.forget(between(forgotten, done).map(idAt)));
      forgotten = done;
    }
  } finally {
    // Jobs that cannot be withdrawn now are done all the same, and cleared out later.
    await queue.forget(between(forgotten, sent).map(idAt)).catch(() => {});
    await queue.close();
  }
}
