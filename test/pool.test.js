import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { findInputs } from '../src/node/files/inputs.ts';
import { mapShapes } from '../src/node/threads/map-shapes.ts';
import { mapInOrder } from '../src/node/threads/pool.ts';
import { results } from '../src/results.ts';
import { folderWith } from './cli.js';
import { countPoints, refuseInWorkers, wait } from './tasks.js';

/** The slow first item makes the job look long. */
const LONG_JOB = [100, ...Array.from({ length: 150 }, (_, i) => (7 * i) % 5)];

test('a long job moves to threads, which keep their state and return results in order', async () => {
  const progress = [];
  const onProgress = ({ done, total }) => progress.push([done, total]);
  const found = await results(mapInOrder(wait(undefined, 'wait'), LONG_JOB, { threads: 2, onProgress }));
  assert.deepEqual(
    found.map(({ ms }) => ms),
    LONG_JOB,
  );
  assert.ok(found.some(({ threadId, seen }) => threadId > 0 && seen > 1));
  assert.deepEqual(
    progress,
    LONG_JOB.map((_, i) => [i + 1, LONG_JOB.length]),
  );
});

test('one thread, or a small job, starts no worker', async () => {
  const one = await results(mapInOrder(wait(undefined, 'wait'), LONG_JOB.slice(0, 20), { threads: 1 }));
  const two = await results(mapInOrder(wait(undefined, 'wait'), [300, 1, 1], { threads: 4 }));
  assert.ok([...one, ...two].every(({ threadId }) => threadId === 0));
});

test('an abort rejects with its reason, without waiting for busy workers', { timeout: 15_000 }, async () => {
  const stop = new AbortController();
  const onProgress = ({ done }) => done === 2 && setTimeout(() => stop.abort(new Error('enough')));
  const job = mapInOrder(wait(undefined, 'wait'), [400, 1, ...Array(10).fill(20_000)], {
    threads: 2,
    signal: stop.signal,
    onProgress,
  });
  await assert.rejects(async () => results(job), /enough/);
});

test("a worker's error keeps its code", async () => {
  const job = mapInOrder(refuseInWorkers(undefined, 'refuseInWorkers'), LONG_JOB, { threads: 2 });
  await assert.rejects(async () => results(job), { name: 'ShapeprintError', code: 'bad-model' });
});

test('a bad input is named once in its place, and the others go on', async () => {
  const folder = folderWith({ 'a.obj': 'v 0 0 0\n', 'b.obj': 'v 0 0 0\nv 1 1 1\n', 'c.ply': '' });
  const inMemory = [{ positions: new Float32Array(9), unit: 'inch' }, { positions: new Float32Array(4) }];
  const inputs = await findInputs([folder, join(folder, 'missing.stl'), ...inMemory]);
  const found = await results(mapShapes(countPoints(undefined, 'countPoints'), inputs, { unit: 'meter' }));
  assert.deepEqual(
    found.map(({ error, points, unit }) => error?.code ?? `${points} ${unit}`),
    ['too-few-points', '2 meter', 'empty-file', 'not-found', '3 inch', 'malformed'],
  );
  for (const { file, error } of found.filter(({ error }) => error)) assert.equal(error.message.lastIndexOf(file), 0);
});
