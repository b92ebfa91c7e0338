import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { KEY_POINT_BYTES, leaningOf, POINT_WIDTH } from '../src/describe/key-points.ts';
import { innerProduct } from '../src/describe/orthogonal.ts';
import { seededRandom } from '../src/geometry/random.ts';
import { moveShape, ontoAxes } from '../src/geometry/transform.ts';
import { evaluate, train } from '../src/index.ts';
import { encode, encodeBack } from '../src/kernels/key-points.ts';
import { asMatrix, rowOf } from '../src/kernels/matrix.ts';
import { decodeModel, encodeModel } from '../src/learn/model-file.ts';
import { randomNetwork, runNetwork } from '../src/learn/network.ts';
import { ALL_KEY_POINTS, mirrorFor, writePosed } from '../src/learn/point-network.ts';
import { batchNorm } from '../src/learn/point-training.ts';
import { createDescriber, methodSettings } from '../src/methods.ts';
import { folderWith } from './cli.js';
import { familyShape } from './families.js';
import { assertClose, normals, slopesOf } from './slopes.js';

const { withKeyPoints } = createDescriber(methodSettings({ pose: 'aligned' }));

function posed(keyPoints, pose) {
  const rows = new Float32Array(KEY_POINT_BYTES);
  const unscaled = { gains: new Float32Array(POINT_WIDTH).fill(1), shifts: new Float32Array(POINT_WIDTH) };
  writePosed(keyPoints, ALL_KEY_POINTS, pose, unscaled, rows);
  return rows;
}

test('posed key points are those of the shape in that pose, and a mirror image is turned back', () => {
  const shape = familyShape('cone', 3);
  // The fifth order takes y, z, x, and here y is mirrored first.
  const turn = ontoAxes([
    [0, -1, 0],
    [0, 0, 1],
    [1, 0, 0],
  ]);
  const [given, found] = [shape, moveShape(shape, turn)].map((each) => withKeyPoints(each).keyPoints);
  assertClose(posed(given, { order: 4, mirror: 2 }), posed(found, { order: 0, mirror: 0 }), 0.02);
  const [first, second] = [given, found].map((keyPoints) => mirrorFor(leaningOf(keyPoints), [0, 7]));
  assertClose(posed(given, { order: 4, mirror: first }), posed(found, { order: 0, mirror: second }), 0.02);
  assert.equal(mirrorFor([-1, -1, -1], [0, 1, 2, 3]), 3);
});

test('the encoder pools as a plain network would, and its slopes are those of finite differences (seed 1)', () => {
  const random = seededRandom(1);
  const [clouds, count, width] = [2, 7, 12];
  const [encoder, gradient] = [0, 1].map(() => randomNetwork([5, width, width], random));
  for (const { biases } of encoder) biases.set(normals(1, width, random).values);
  const [points, slopes] = [normals(clouds * count, 5, random), normals(clouds, 2 * width, random)];
  // A small cloud repeats its points, which then tie.
  points.values.copyWithin(0, 5, 10);
  const kept = [0, 1].map(() => new Float32Array(clouds * count * width));
  const pooled = encode(encoder, points, clouds, kept);
  const sums = asMatrix(runNetwork(encoder, points).values, count * width);
  for (let cloud = 0; cloud < clouds; cloud++) {
    const channels = Array.from({ length: width }, (_, j) => rowOf(sums, cloud).filter((_, i) => i % width === j));
    const means = channels.map((channel) => channel.reduce((sum, value) => sum + Math.max(0, value) / count, 0));
    assertClose(rowOf(pooled, cloud), [...channels.map((channel) => Math.max(...channel)), ...means], 1e-5);
  }
  encodeBack(encoder, points, { kept, pooled, slopes }, gradient);
  const loss = () => innerProduct(encode(encoder, points, clouds).values, slopes.values);
  for (const [layer, { weights, biases }] of encoder.entries()) {
    assertClose(gradient[layer].weights.values, slopesOf(loss, weights.values), 5e-3);
    assertClose(gradient[layer].biases, slopesOf(loss, biases), 5e-3);
  }
});

test("a batch norm's slopes are those of finite differences (seed 2)", () => {
  const random = seededRandom(2);
  const [inputs, slopes] = [normals(6, 3, random), normals(6, 3, random)];
  const loss = () => innerProduct(batchNorm(inputs).outputs.values, slopes.values);
  assertClose(batchNorm(inputs).back(slopes).values, slopesOf(loss, inputs.values), 2e-3);
});

test('the point networks name turned shapes when the dense networks favour no class', async () => {
  const shapesFrom = (seed, length) =>
    ['ball', 'cone', 'ring'].flatMap((label) =>
      Array.from({ length }, (_, i) => familyShape(label, seed + i, { points: 200 })),
    );
  const out = join(folderWith(), 'model');
  await train(shapesFrom(0, 8), { out, hidden: [8], epochs: 30, subsamples: 0, cache: false });
  const model = decodeModel(readFileSync(out));
  for (const { weights, biases } of model.networks.map((network) => network.at(-1))) {
    weights.values.fill(0);
    biases.fill(0);
  }
  const { accuracy } = await evaluate(shapesFrom(100, 4), { model: encodeModel(model), rotate: true });
  assert.ok(accuracy > 0.9, `accuracy ${accuracy}`);
});
