import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, threadId } from 'node:worker_threads';
import { ShapeprintError } from '../src/errors.ts';
import { stoppable } from '../src/node/threads/stoppable.ts';
import { defineTask } from '../src/node/threads/task.ts';

// Tasks for the pool's tests.

/** Waits as long as each item says, and tells which thread did and how many items it had seen. */
function startWaiting() {
  let seen = 0;
  return async (ms) => ({ ms: await sleep(ms, ms), threadId, seen: ++seen });
}

export const wait = defineTask(import.meta.url, startWaiting);

export const refuseInWorkers = defineTask(import.meta.url, () => {
  if (!isMainThread) throw new ShapeprintError('bad-model', 'no model here.');
  return startWaiting();
});

export const countPoints = defineTask(import.meta.url, () => ({ shape }) => {
  if (shape.positions.length < 6) throw new ShapeprintError('too-few-points', 'one point is too few.');
  return { points: shape.positions.length / 3, unit: shape.unit };
});

/** Says what it does, and then works without a break for `ms`. */
export const busy = stoppable(import.meta.url, async (ms, { onProgress, onWarning }) => {
  onWarning('starting');
  onProgress({ stage: 'busy', done: 0, total: 1 });
  for (const end = performance.now() + ms; performance.now() < end; );
  onProgress({ stage: 'busy', done: 1, total: 1 });
  return threadId;
});
