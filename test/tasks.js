import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, threadId } from 'node:worker_threads';
import { ShapeprintError } from '../dist/errors.js';

// Tasks for the pool's tests.

/** Waits as long as each item says, and tells which thread did and how many items it had seen. */
export function wait() {
  let seen = 0;
  return async (ms) => ({ ms: await sleep(ms, ms), threadId, seen: ++seen });
}

export function refuseInWorkers() {
  if (!isMainThread) throw new ShapeprintError('bad-model', 'no model here.');
  return wait();
}

export const countPoints =
  () =>
  ({ shape }) => {
    if (shape.positions.length < 6) throw new ShapeprintError('too-few-points', 'one point is too few.');
    return { points: shape.positions.length / 3, unit: shape.unit };
  };
