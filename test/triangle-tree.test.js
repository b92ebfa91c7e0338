import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { cross, dot } from '../src/geometry/transform.ts';
import { buildTriangleTree, castRays, nearestTriangles, windingsAt } from '../src/geometry/triangle-tree.ts';
import { magnitudeAt } from '../src/inspect/ranks.ts';
import { bruteDistance, cornersOf, minus } from './brute-force.js';
import { pointsOf } from './scans.js';
import { cylinder, turned } from './solids.js';

const scatter = (count, random, size = 1) => Float32Array.from({ length: 3 * count }, () => size * gaussian(random));

/** Triangles of all sizes, with slivers, segments, points and repeats among them. */
function soup(count, random) {
  const positions = new Float32Array(9 * count);
  for (let t = 0; t < count; t++) {
    const [size, a] = [10 ** (-3 * random()), scatter(1, random)];
    const [b, free] = [0, 1].map(() => scatter(1, random, size).map((part, k) => part + a[k]));
    const sliver = a.map((part, k) => part + 1.7 * (b[k] - part) + 1e-6 * free[k]);
    const kinds = [[a, b, sliver], [a, b, b], [a, a, b], [a, a, a], [positions.subarray(0, 9)]];
    positions.set(
      (kinds[t % 23] ?? [a, b, free]).flatMap((corner) => [...corner]),
      9 * t,
    );
  }
  return { positions, triangles: new Uint32Array(3 * count).map((_, i) => i) };
}

for (const [seed, count] of [1, 3, 5, 40, 1500].entries()) {
  test(`distances to ${count} triangles equal those of brute force (seed ${seed})`, () => {
    const random = seededRandom(seed);
    const mesh = soup(count, random);
    const near = mesh.positions.subarray(0, 300).map((part) => part + 0.001 * gaussian(random));
    const queries = Float32Array.from([...scatter(200, random, 1.5), ...near]);
    const tree = buildTriangleTree(mesh.positions, mesh.triangles);
    const { distances, places } = nearestTriangles(tree, queries);
    const corners = cornersOf(mesh);
    for (const [i, point] of pointsOf({ positions: queries }).entries()) {
      const wanted = bruteDistance(point, corners);
      assert.ok(Math.abs(Math.abs(distances[i]) - wanted) < 2e-6, `${distances[i]} for ${wanted}`);
      assert.ok(bruteDistance(point, [corners[tree.order[places[i]]]]) < 1.011 * wanted + 2e-6);
    }
  });
}

test('a distance is negative inside, also beside sharp edges, and windings agree (seed 1)', () => {
  const cone = turned(3, [
    [0, 0],
    [0.4, 0],
    [0, 3],
  ]);
  const positions = Float32Array.from(cone.positions);
  const tree = buildTriangleTree(
    positions,
    cone.triangles.filter((_, i) => hasArea(cone, i)),
  );
  const queries = scatter(4000, seededRandom(1), 0.25).map((part, i) => (i % 3 === 2 ? 5 * part + 1 : part));
  const [{ distances }, windings] = [nearestTriangles(tree, queries), windingsAt(tree, queries)];
  const isInside = pointsOf({ positions: queries }).map((point) =>
    cornersOf(cone).every(([a, b, c]) => dot(cross(minus(b, a), minus(c, a)), minus(point, a)) <= 1e-12),
  );
  assert.ok(isInside.filter(Boolean).length > 100);
  // Past a corner, where three faces meet at a needle's point, only the winding is sure.
  const tips = pointsOf(cone);
  for (const [i, point] of pointsOf({ positions: queries }).entries()) {
    const isPastCorner = tips.some((tip) => Math.hypot(...minus(point, tip)) < 1.02 * Math.abs(distances[i]));
    if (!isPastCorner) assert.equal(distances[i] < 0, isInside[i]);
  }
  assert.deepEqual([...windings], isInside.map(Number));
});

function hasArea(mesh, corner) {
  const [a, b, c] = cornersOf(mesh)[Math.floor(corner / 3)];
  return Math.hypot(...cross(minus(b, a), minus(c, a))) > 1e-9;
}

test('a ray finds the first face in its way', () => {
  const { positions, triangles } = cylinder(64, 1, 2);
  const tree = buildTriangleTree(Float32Array.from(positions), triangles);
  const origins = Float32Array.of(0.1, 0.23, 5, 0.1, 0.23, 0.5, 3, 0.23, 5);
  const { distances, windings } = castRays(tree, origins, Float32Array.of(0, 0, -1, 0, 0, 1, 0, 0, -1));
  assert.deepEqual(
    [[...distances], [...windings]],
    [
      [3, 1.5, Infinity],
      [0, 1, 0],
    ],
  );
});

test('a rank of magnitudes is that of a full sort, without the NaNs (seed 2)', () => {
  const values = scatter(3000, seededRandom(2)).map((value, i) => (i % 7 ? value : Number.NaN));
  const sorted = values.filter(Number.isFinite).map(Math.abs).sort();
  for (const share of [0, 0.5, 0.95, 1]) {
    assert.equal(magnitudeAt(values, share), sorted[Math.round(share * (sorted.length - 1))]);
  }
});
