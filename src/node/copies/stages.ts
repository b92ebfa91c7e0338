import { type Failure, isFailure } from '../../results.ts';
import type { ShapeOptions } from '../threads/map-shapes.ts';
import { mapInOrder } from '../threads/pool.ts';
import type { Task } from '../threads/task.ts';
import type { Cache } from './cache.ts';
import type { Settings } from './items.ts';

/** A stopped run keeps all but its last few answers. */
const FLUSH_EVERY = 500;

/** A task's failures stand in its result, in its list of results, or under `failures`. */
const failuresIn = (result: object): Failure[] =>
  Array.isArray(result)
    ? result.filter(isFailure)
    : isFailure(result)
      ? [result]
      : (Reflect.get(result, 'failures') ?? []);

/** Runs the stages of one search, each only over the jobs that the cache has no answer to. */
export class Stages {
  /** By message, since a file that goes bad may be met many times. */
  readonly failures = new Map<string, Failure>();

  private readonly options: ShapeOptions;
  private readonly cache?: Cache;

  constructor(options: ShapeOptions, cache?: Cache) {
    this.options = options;
    this.cache = cache;
  }

  /** `nameOf` says all that a job's answer depends on, or gives undefined if that cannot be said. */
  async run<Job, Result extends object>(
    task: (settings: Settings, stage: string) => Task<Job, Result>,
    stage: string,
    jobs: Job[],
    nameOf: (job: Job) => string | undefined,
  ): Promise<Result[]> {
    const { cache, options } = this;
    const names = jobs.map((job) => cache && nameOf(job));
    const results = names.map((name) => name && cache?.get(`${stage} ${name}`)) as Result[];
    const open = [...jobs.keys()].filter((place) => !results[place]);
    if (open.length === 0) return results;
    const { seed, unit } = options;
    let done = 0;
    for await (const result of mapInOrder(
      task({ seed, unit }, stage),
      open.map((place) => jobs[place]),
      options,
    )) {
      const place = open[done++];
      const failures = failuresIn(result);
      results[place] = result;
      for (const failure of failures) this.failures.set(failure.error.message, failure);
      // A file that changed while it was read must not be remembered under its old content.
      if (names[place] && failures.length === 0 && nameOf(jobs[place]) === names[place])
        cache?.set(`${stage} ${names[place]}`, result);
      if (done % FLUSH_EVERY === 0) cache?.flush();
    }
    return results;
  }
}
