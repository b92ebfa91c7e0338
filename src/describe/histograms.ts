// Statistics that need no frame. They carry bent and jointed shapes, whose parts fall in no fixed cell of a box.
import { lengthAt } from '../geometry/measure.ts';
import { countPairs, PAIR_BINS, splat } from '../kernels/cloud.ts';
import type { Neighbourhoods } from './neighbourhoods.ts';

/** This many points are paired with all the others. */
const PAIRED = 64;
/** Bins along each of thickness, width and distance from the centre. */
const BINS = 6;
/** In root mean square radii: the distances from the centre that those bins span. */
const [NEAREST, FARTHEST] = [0.2, 1.8];

export const HISTOGRAM_LENGTH = PAIR_BINS + 2 * BINS ** 3;

/** The roots of three histograms, each of unit length, so that their distances are Hellinger's. */
export function histograms({ points, normals, centres, balls }: Neighbourhoods): Float32Array {
  const pairs = countPairs(points, normals, PAIRED);
  const roots = new Float32Array(HISTOGRAM_LENGTH);
  let at = 0;
  for (const counts of [
    Float32Array.from(pairs),
    ...balls.map(({ moments }) => countNeighbourhoods(centres, moments)),
  ]) {
    const total = counts.reduce((sum, count) => sum + count);
    for (let i = 0; i < counts.length; i++) roots[at++] = Math.sqrt(counts[i] / total);
  }
  return roots;
}

/** Sorts neighbourhoods into rods, sheets and lumps, near the centre or far from it. */
function countNeighbourhoods(centres: Float32Array, moments: Float32Array): Float32Array {
  const count = centres.length / 3;
  const places = new Float32Array(3 * count);
  for (let i = 0; i < count; i++) {
    writeProportions(moments, i, places);
    places[3 * i + 2] = (lengthAt(centres, i) - NEAREST) / (FARTHEST - NEAREST);
  }
  const sums = splat(places, new Float32Array(4 * count).fill(1), BINS);
  return new Float32Array(BINS ** 3).map((_, i) => sums[4 * i]);
}

/** A neighbourhood's thickness and width over its length, from the closed form of its covariance's eigenvalues. */
function writeProportions(moments: Float32Array, i: number, places: Float32Array): void {
  const x = moments[9 * i];
  const y = moments[9 * i + 1];
  const z = moments[9 * i + 2];
  const mean = (moments[9 * i + 3] + moments[9 * i + 4] + moments[9 * i + 5] - x * x - y * y - z * z) / 3;
  const xx = moments[9 * i + 3] - x * x - mean;
  const yy = moments[9 * i + 4] - y * y - mean;
  const zz = -xx - yy;
  const yz = moments[9 * i + 6] - y * z;
  const zx = moments[9 * i + 7] - z * x;
  const xy = moments[9 * i + 8] - x * y;
  const spread = Math.sqrt((xx * xx + yy * yy + zz * zz + 2 * (yz * yz + zx * zx + xy * xy)) / 6) + 1e-12;
  const determinant = xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * zx) + zx * (xy * yz - yy * zx);
  const angle = Math.acos(Math.max(-1, Math.min(1, determinant / (2 * spread * spread * spread)))) / 3;
  const largest = mean + 2 * spread * Math.cos(angle);
  const smallest = mean + 2 * spread * Math.cos(angle + (2 * Math.PI) / 3);
  places[3 * i] = Math.sqrt(Math.max(0, smallest / largest));
  places[3 * i + 1] = Math.sqrt(Math.max(0, (3 * mean - largest - smallest) / largest));
}
