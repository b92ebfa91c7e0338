import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CUBE_ROTATIONS, normalFrame, principalFrame } from '../src/geometry/frames.ts';
import { bounds, quantile } from '../src/geometry/measure.ts';
import { buildTree, nearest, thin } from '../src/geometry/neighbours.ts';
import { fitPatches } from '../src/geometry/normals.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { dot, movePoints, randomRotation } from '../src/geometry/transform.ts';
import { nearestDistances } from '../src/kernels/elm.ts';

const at = (points, i) => points.subarray(3 * i, 3 * i + 3);
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
const distancesTo = (points, query) =>
  Array.from({ length: points.length / 3 }, (_, i) => distance(at(points, i), query));
const cloud = (count, draw) => Float32Array.from({ length: 3 * count }, (_, i) => draw(i % 3));

for (const [seed, count] of [1, 5, 16, 17, 64, 65, 1000, 4097].entries()) {
  for (const kind of ['scattered', 'repeated']) {
    test(`nearest neighbours among ${count} ${kind} points agree with brute force (seed ${seed})`, () => {
      const random = seededRandom(seed);
      const points = cloud(count, () => (kind === 'scattered' ? gaussian(random) : Math.floor(3 * random())));
      const queries = cloud(40, () => 2 * gaussian(random));
      const tree = buildTree(points);
      const { indices, distances } = nearest(tree, queries, 7);
      for (let q = 0; q < 40; q++) {
        const expected = distancesTo(points, at(queries, q)).sort((a, b) => a - b);
        for (let rank = 0; rank < 7; rank++) {
          const index = indices[7 * q + rank];
          assert.equal(index < 0, rank >= count);
          if (index < 0) continue;
          assert.ok(Math.abs(distances[7 * q + rank] - expected[rank]) < 1e-5);
          assert.ok(Math.abs(distance(at(tree.points, index), at(queries, q)) - expected[rank]) < 1e-5);
        }
      }
    });

    test(`distances to the nearest of ${count} ${kind} points agree with brute force (seed ${seed})`, () => {
      const random = seededRandom(seed);
      const points = cloud(count, () => (kind === 'scattered' ? gaussian(random) : Math.floor(3 * random())));
      const queries = cloud(41, () => 2 * gaussian(random));
      const distances = nearestDistances(buildTree(points).nodes, queries);
      assert.equal(distances.length, 41);
      for (const [q, found] of distances.entries()) {
        assert.ok(Math.abs(found - Math.min(...distancesTo(points, at(queries, q)))) < 1e-5);
      }
    });
  }
}

test('the spatial order halves the rows of a scan exactly, again and again (seed 2)', () => {
  const random = seededRandom(2);
  const rows = new Float32Array(3 * 2 ** 14).map(
    (_, i) => [Math.sin(i / 60), Math.floor(i / 400) / 64, random()][i % 3],
  );
  const { points } = buildTree(rows);
  assert.deepEqual(points.toSorted(), rows.toSorted());
  for (let size = 2 ** 13; size >= 16; size /= 2) {
    for (let first = 0; first < 2 ** 14; first += 2 * size) {
      const [low, high] = [first, first + size].map((from) => bounds(points.subarray(3 * from, 3 * (from + size))));
      assert.ok(
        low.max.some((top, k) => top <= high.min[k] + 1e-6),
        `${size} from ${first}`,
      );
    }
  }
});

test('thinned points keep their distance and still cover the cloud (seed 9)', () => {
  const tree = buildTree(cloud(1500, seededRandom(9)));
  const kept = new Set(thin(tree, 0.15));
  for (let i = 0; i < 1500; i++) {
    const crowding = distancesTo(tree.points, at(tree.points, i)).some((d, j) => j !== i && kept.has(j) && d < 0.15);
    assert.equal(crowding, !kept.has(i));
  }
});

test('patches find the normal and the noise of a tilted plane (seed 3)', () => {
  const random = seededRandom(3);
  const turn = randomRotation(random);
  const tree = buildTree(
    movePoints(
      cloud(8000, (k) => (k === 2 ? 0.002 * gaussian(random) : random())),
      turn,
    ),
  );
  const { normals, roughness } = fitPatches(tree, tree.points.subarray(0, 300), { radius: 0.12 });
  for (let i = 0; i < 100; i++) {
    assert.ok(Math.abs(dot(at(normals, i), [turn[2], turn[6], turn[10]])) > 0.999);
    assert.ok(Math.abs(roughness[i] - 0.002) < 0.0006);
  }
});

test('frames follow a turned box (seed 4)', () => {
  const random = seededRandom(4);
  const turn = randomRotation(random);
  const axis = (k) => [turn[k], turn[4 + k], turn[8 + k]];
  const principal = principalFrame(
    movePoints(
      cloud(20000, (k) => (3 - k) * random()),
      turn,
    ),
  );
  const followed = normalFrame(Float32Array.from([0, 0, 1, 1, 2].flatMap(axis)));
  for (let k = 0; k < 3; k++) {
    assert.ok(Math.abs(dot(principal[k], axis(k))) > 0.999);
    assert.ok(followed.some((found) => Math.abs(dot(found, axis(k))) > 0.99999));
  }
  assert.equal(new Set(CUBE_ROTATIONS.map((rotation) => rotation.map((x) => x + 0).join())).size, 24);
});

test('a quantile is the value that sorting puts in its place, among ties too (seed 7)', () => {
  const random = seededRandom(7);
  for (const count of [1, 2, 25, 26, 300, 5000]) {
    for (const levels of [3, 1e6]) {
      const values = Float32Array.from({ length: count }, () => Math.floor(levels * random()));
      for (const share of [0, 0.2, 0.5, 0.97, 1]) {
        assert.equal(quantile(values, share), values.toSorted()[Math.round(share * (count - 1))]);
      }
    }
  }
});
