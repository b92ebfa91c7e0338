import assert from 'node:assert/strict';
import { test } from 'node:test';
import { removeStrays } from '../src/geometry/clean.ts';
import { doubtfulPoints, isStray, MIN_PATCH_POINTS, measureGrain } from '../src/geometry/grain.ts';
import { bounds } from '../src/geometry/measure.ts';
import { buildTree, nearest, withTree } from '../src/geometry/neighbours.ts';
import { fitPatches } from '../src/geometry/normals.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { gatherPoints, indicesWhere } from '../src/geometry/sample.ts';
import { clean } from '../src/index.ts';
import { folderWith } from './cli.js';

const STRAY_STEP = 499;

/** A sphere of radius 10, whose every 499th point lies from 0.5 to 500 off it. */
function strayedSphere(count, noise, seed) {
  const random = seededRandom(seed);
  const positions = new Float32Array(3 * count);
  for (let i = 0; i < count; i++) {
    const direction = [gaussian(random), gaussian(random), gaussian(random)];
    const radius = 10 + (i % STRAY_STEP ? noise * gaussian(random) : 0.5 * 1000 ** random());
    for (let k = 0; k < 3; k++) positions[3 * i + k] = (direction[k] * radius) / Math.hypot(...direction);
  }
  return positions;
}

for (const [seed, noise] of [0, 0.02, 0.1].entries()) {
  test(`with noise of ${noise}, few points are doubtful, and the strays are among them (seed ${seed})`, () => {
    const count = 100_003;
    const tree = buildTree(strayedSphere(count, noise, seed));
    const grain = measureGrain(tree);
    const patches = fitPatches(tree, tree.points, { radius: grain.patchRadius, minPoints: MIN_PATCH_POINTS });
    const strays = indicesWhere(count, (i) => isStray(patches, i, grain));
    const doubtful = new Set(doubtfulPoints(tree, grain, 0, count));
    assert.ok(doubtful.size < 0.2 * count && doubtful.has(count - 1), `${doubtful.size} doubtful`);
    const missed = strays.filter((i) => !doubtful.has(i));
    assert.ok(strays.length > 150 && missed.length < 0.02 * strays.length, `${missed.length} of ${strays.length}`);
  });
}

test('a large cloud loses its strays and little else, and one in memory is left as it was (seed 3)', async () => {
  const count = 300_001;
  const positions = strayedSphere(count, 0.01, 3);
  const copy = positions.slice();
  const kept = removeStrays({ positions }).positions;
  assert.ok(kept.length / 3 > 0.997 * count);
  const isOff = (i) => Math.abs(Math.hypot(kept[3 * i], kept[3 * i + 1], kept[3 * i + 2]) - 10) > 0.1;
  assert.ok(indicesWhere(kept.length / 3, isOff).length < (0.05 * count) / STRAY_STEP);
  const [{ points }] = await clean({ positions }, { out: `${folderWith()}/clean.ply` });
  assert.equal(points, kept.length / 3);
  assert.deepEqual(positions, copy);
});

test('a million points, with far strays and repeats, are sorted into compact leaves and found again (seed 4)', () => {
  const count = 2 ** 20 + 1003;
  const positions = strayedSphere(count, 0.01, 4).fill(1, 0, 3000);
  const fill = (points) => points.set(positions);
  withTree(count, 2 ** 20, fill, (tree, order) => {
    assert.ok(order.toSorted().every((index, i) => index === i));
    assert.ok(gatherPoints(positions, order).every((value, i) => value === tree.points[i]));
    assert.ok(nearest(tree, positions.subarray(0, 30_000)).distances.every((distance) => distance === 0));
    const isWide = (leaf) => {
      const { min, max } = bounds(tree.points.subarray(48 * leaf, 48 * leaf + 48));
      return Math.hypot(...max.map((high, k) => high - min[k])) > 0.5;
    };
    // Sixteen points span about 0.2, unless one of them is a stray.
    assert.ok(indicesWhere(count >> 4, isWide).length < (1.5 * count) / STRAY_STEP);
  });
});
