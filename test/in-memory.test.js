import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BoxGeometry, BufferGeometry, InterleavedBuffer, InterleavedBufferAttribute, TorusKnotGeometry } from 'three';
import * as browser from '../src/browser.ts';
import { shapeOf } from '../src/formats/memory.ts';
import * as node from '../src/index.ts';
import { folderWith } from './cli.js';
import { part, scanOf } from './parts.js';

/** Each position is followed by a number that is no coordinate. */
function interleaved(positions) {
  const values = new Float32Array((4 * positions.length) / 3).map((_, i) => positions[3 * (i >> 2) + (i & 3)] ?? 0);
  const position = new InterleavedBufferAttribute(new InterleavedBuffer(values, 4), 3, 0);
  return new BufferGeometry().setAttribute('position', position);
}

test('a three.js geometry with no index is a mesh only if it lists triangles', () => {
  for (const mesh of [new BoxGeometry(), new TorusKnotGeometry()]) {
    assert.equal(shapeOf(mesh).triangles.length, mesh.index.count);
    assert.equal(shapeOf(mesh.toNonIndexed()).triangles.length, mesh.index.count);
  }
  assert.deepEqual([...shapeOf(interleaved(part(0).positions)).triangles], [...part(0).triangles]);
  const cloud = [...scanOf(0).positions.subarray(0, 9000)];
  const withGaps = cloud.map((value, i) => (i % 900 < 600 ? 0 : value));
  for (const positions of [cloud, [...cloud, ...cloud], withGaps]) {
    assert.deepEqual(shapeOf(interleaved(positions)), {
      positions: Float64Array.from(positions),
      triangles: undefined,
    });
  }
});

test("points that are not finite are dropped, and the caller's array stays as it was", async () => {
  const positions = scanOf(0).positions.fill(Number.NaN, 3, 5);
  const before = positions.slice();
  const [{ points, dropped }] = await node.info(positions);
  assert.deepEqual([points, dropped, positions], [positions.length / 3 - 1, 1, before]);
});

test('the browser entry gives the results of the Node one', async () => {
  const out = join(folderWith(), 'model');
  const outlined = Array.from({ length: 6 }, (_, number) => ({ ...part(number), label: part(number).outline }));
  await node.train(outlined, { out, epochs: 2, subsamples: 0, hidden: [8], cache: false });
  const model = readFileSync(out);
  const shapes = [interleaved(part(0).positions), scanOf(0).positions, new Float32Array(4), new Float32Array(9)];
  const answers = async ({ describe, classify, verify }) => [
    await describe(shapes),
    await describe(shapes, { model }),
    await classify(shapes, { model, top: 2 }),
    await verify(shapes[1], part(0), { tolerance: 1 }),
    await verify(shapes[1], shapes[2]),
  ];
  const given = await answers(browser);
  assert.deepEqual(given, await answers(node));
  assert.deepEqual(
    given[2].map(({ error }) => error?.code),
    [undefined, undefined, 'malformed', 'too-few-points'],
  );
  assert.equal(given[3].match, true);
});

test('the browser entry reports progress, and stops on a signal', async () => {
  const [stop, seen] = [new AbortController(), []];
  const onProgress = ({ done, total }) => seen.push([done, total]) === 2 && stop.abort();
  const work = async () => browser.describe([0, 1, 2].map(part), { onProgress, signal: stop.signal });
  await assert.rejects(work, { name: 'AbortError' });
  assert.deepEqual(seen.flat(), [1, 3, 2, 3]);
});
