import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buildTree } from '../src/geometry/neighbours.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { dot, normalised } from '../src/geometry/transform.ts';
import { ballMoments, countPairs, farthestPoints, PAIR_BINS, splat, withLayering } from '../src/kernels/cloud.ts';

const flat = (triples) => Float32Array.from(triples.flat());
const minus = (a, b) => a.map((part, k) => part - b[k]);
const sum = (values) => values.reduce((total, value) => total + value, 0);

function assertClose(found, wanted, tolerance) {
  assert.equal(found.length, wanted.length);
  for (const [i, value] of wanted.entries())
    assert.ok(Math.abs(found[i] - value) < tolerance, `${found[i]} for ${value} at ${i}`);
}

for (const seed of [1, 2, 3]) {
  const random = seededRandom(seed);
  const triples = (count) =>
    Array.from({ length: count }, () => [0, 1, 2].map(() => Math.fround(0.6 * gaussian(random))));
  const points = triples(100 + seed);

  test(`each farthest point is as far as brute force finds (seed ${seed})`, () => {
    const chosen = [...farthestPoints(flat(points), 40)];
    assert.equal(chosen[0], 0);
    for (let n = 1; n < 40; n++) {
      const gaps = points.map((point) =>
        Math.min(...chosen.slice(0, n).map((i) => Math.hypot(...minus(point, points[i])))),
      );
      assert.ok(gaps[chosen[n]] > 0.9999 * Math.max(...gaps));
    }
  });

  test(`layering equals a smoothed histogram's sum of squares (seed ${seed})`, () => {
    const axis = normalised(triples(1)[0]);
    const layer = (at) => sum(points.map((point) => Math.max(0, 1 - Math.abs(20 * dot(point, axis) - at))));
    const wanted = sum(
      Array.from({ length: 200 }, (_, i) => (layer(i - 101) + 2 * layer(i - 100) + layer(i - 99)) ** 2),
    );
    assertClose([withLayering(flat(points), (layering) => layering(axis, 20)) / wanted], [1], 1e-4);
  });

  test(`splatting equals a sum of B-splines (seed ${seed})`, () => {
    const spline = (t) => (t < 0.5 ? 0.75 - t * t : Math.max(0, 1.5 - t) ** 2 / 2);
    const clamp = (value, most) => Math.max(0, Math.min(most, value));
    const share = (value, node) =>
      sum(
        [-1, 0, 1, 2, 3, 4]
          .filter((at) => clamp(at, 3) === node)
          .map((at) => spline(Math.abs(3 * clamp(value, 1) - at))),
      );
    const weights = new Float32Array(4 * points.length).map(random);
    const wanted = Array.from({ length: 256 }, (_, i) =>
      sum(
        points.map(
          ([x, y, z], p) =>
            weights[4 * p + (i & 3)] * share(x, i >> 6) * share(y, (i >> 4) & 3) * share(z, (i >> 2) & 3),
        ),
      ),
    );
    assertClose(splat(flat(points), weights, 4), wanted, 1e-4);
  });

  test(`pair counts equal brute force (seed ${seed})`, () => {
    const normals = triples(points.length).map(normalised);
    const bin = (share, bins) => Math.max(0, Math.min(bins - 1, Math.floor(share * bins)));
    const wanted = new Array(PAIR_BINS).fill(0);
    for (let i = 0; i < 30; i++) {
      for (const [j, point] of points.entries()) {
        if (j === i) continue;
        const line = minus(point, points[i]);
        const [u, v] = [i, j].map((k) => dot(normalised(line), normals[k]));
        const [low, high] = [u, v].map((lean) => bin(Math.abs(lean), 4)).sort();
        const whole = Math.floor(Math.log2(dot(line, line)));
        const distance = bin((whole + dot(line, line) / 2 ** whole - 1 + 7) / 10, 8);
        const turn = bin((1 + Math.sign(u * v) * dot(normals[i], normals[j])) / 2, 6);
        wanted[60 * distance + 6 * (low + (high * (high + 1)) / 2) + turn]++;
      }
    }
    assert.deepEqual([...countPairs(flat(points), flat(normals), 30)], wanted);
  });

  test(`ball moments equal brute force (seed ${seed})`, () => {
    const wanted = points.flatMap((centre) => {
      const offsets = points.map((point) => minus(point, centre));
      const weights = offsets.map((offset) => Math.max(0, 0.7 ** 2 - dot(offset, offset)));
      const terms = offsets.map(([x, y, z]) => [x, y, z, x * x, y * y, z * z, y * z, z * x, x * y]);
      return terms[0].map((_, k) => sum(terms.map((term, i) => term[k] * weights[i])) / sum(weights));
    });
    assertClose(ballMoments(buildTree(flat(points)).nodes, flat(points), 0.7), wanted, 1e-5);
  });
}
