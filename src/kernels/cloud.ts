import { kernels, output, scratch, withResident } from './runtime.ts';

/** All the x, then all the y, then all the z, each padded to a multiple of four with copies of the first point. */
export function coordinateRuns(points: Float32Array): Float32Array {
  const count = points.length / 3;
  const run = 4 * Math.ceil(count / 4);
  const runs = new Float32Array(3 * run);
  for (let k = 0; k < 3; k++) {
    for (let i = 0; i < run; i++) runs[k * run + i] = points[i < count ? 3 * i + k : k];
  }
  return runs;
}

/** Indices of `count` points, each the farthest from those before it, starting with the first point. */
export function farthestPoints(points: Float32Array, count: number): Uint32Array {
  const runs = coordinateRuns(points);
  const chosen = new Uint32Array(Math.min(count, points.length / 3));
  kernels.farthestPoints(runs, runs.length / 3, chosen.length, scratch(runs.byteLength / 3), output(chosen));
  // Padding repeats the first point, and can win only among exact copies.
  return chosen.map((index) => (3 * index < points.length ? index : 0));
}

/** How tightly points bunch into layers across an axis, at a resolution of `layersPerUnit`. */
export type Layering = (axis: ArrayLike<number>, layersPerUnit: number) => number;

/** Lends `work` a measure of layering for centred points. */
export function withLayering<T>(points: Float32Array, work: (layering: Layering) => T): T {
  const runs = coordinateRuns(points);
  const layering: Layering = (axis, fineness) =>
    kernels.layering(
      runs,
      runs.length / 3,
      points.length / 3,
      axis[0] * fineness,
      axis[1] * fineness,
      axis[2] * fineness,
    );
  return withResident([runs], () => work(layering));
}

/** Spreads four weights a point over `size`³ nodes that span the unit cube. Returns four sums a node, z fastest. */
export function splat(points: Float32Array, weights: Float32Array, size: number): Float32Array {
  const grid = new Float32Array(4 * size ** 3);
  kernels.splat(points, weights, points.length / 3, size, output(grid));
  return grid;
}

/** Eight distances, ten unordered pairs of leanings, six turns. */
export const PAIR_BINS = 480;

/** A histogram of the pairs of the first `paired` unit-sized points with all others, whatever the normals' signs. */
export function countPairs(points: Float32Array, normals: Float32Array, paired: number): Uint32Array {
  const runs = coordinateRuns(points);
  const counts = new Uint32Array(PAIR_BINS);
  kernels.countPairs(runs, coordinateRuns(normals), runs.length / 3, points.length / 3, paired, output(counts));
  return counts;
}

/** For each centre, the mean offset of the points within `radius`, then their mean xx, yy, zz, yz, zx and xy. */
export function ballMoments(treeNodes: Float32Array, centres: Float32Array, radius: number): Float32Array {
  const moments = new Float32Array(3 * centres.length);
  kernels.ballMoments(treeNodes, centres, centres.length / 3, radius, output(moments));
  return moments;
}
