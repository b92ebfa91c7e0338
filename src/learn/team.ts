// Threads that all run the same program and split its loops. A job's result depends only on its number, never on who
// ran it, so the number of threads changes nothing. Shared arrays may be read or written only inside jobs.

export interface Team {
  /** Yields the jobs below `count` that fall to this thread, and ends when all threads have finished theirs. */
  share(count: number): Iterable<number>;
  /** Working memory that every thread sees. It may hold anything. */
  array(length: number): Float32Array;
  /** Frees all working memory. */
  release(): void;
}

export const SOLO: Team = {
  share: (count) => new Array(count).keys(),
  array: (length) => new Float32Array(length),
  release() {},
};

export interface TeamMemory {
  counters: Int32Array;
  arena: Float32Array;
}

const [CLAIMED, FINISHED, FAILED] = [0, 1, 2];
const LINE_FLOATS = 16;
/** Most waits are shorter than it takes to wake a thread. */
const SPINS = 20_000;

export const sharedFloats = (length: number): Float32Array => new Float32Array(new SharedArrayBuffer(4 * length));

export const teamMemory = (floats: number): TeamMemory => ({
  counters: new Int32Array(new SharedArrayBuffer(12)),
  arena: sharedFloats(floats),
});

/** Thrown in the other threads when a job has failed in one. */
export class TeamStopped extends Error {}

/** A thread may join late or fall behind: it passes over the jobs that are done. */
export function joinTeam({ counters, arena }: TeamMemory): Team {
  let [end, used] = [0, 0];
  // Differences of 32-bit counters stay right when the counters wrap around.
  const isOpen = (job: number): boolean => ((end - job) | 0) > 0;

  function waitForOthers(): void {
    for (let spins = 0; ; spins++) {
      const finished = Atomics.load(counters, FINISHED);
      if (Atomics.load(counters, FAILED)) throw new TeamStopped();
      if (!isOpen(finished)) return;
      if (spins > SPINS) Atomics.wait(counters, FINISHED, finished);
    }
  }

  return {
    *share(count) {
      const start = end;
      end = (end + count) | 0;
      for (let job = Atomics.load(counters, CLAIMED); isOpen(job); job = Atomics.load(counters, CLAIMED)) {
        if (Atomics.compareExchange(counters, CLAIMED, job, job + 1) !== job) continue;
        let failed = true;
        try {
          yield (job - start) | 0;
          failed = false;
        } finally {
          if (failed) Atomics.store(counters, FAILED, 1);
          if (!isOpen(Atomics.add(counters, FINISHED, 1) + 1) || failed) Atomics.notify(counters, FINISHED);
        }
      }
      waitForOthers();
    },
    array(length) {
      const array = new Float32Array(arena.buffer, 4 * used, length);
      used += Math.ceil(length / LINE_FLOATS) * LINE_FLOATS;
      return array;
    },
    release() {
      used = 0;
    },
  };
}
