// The paper leaves its random basis untuned. This one is learned: the main directions of each block of the training
// features. Blocks are kept apart so that mirroring a shape still only negates some of its numbers.
import { mirrorSign } from '../describe/cube-symmetry.ts';
import type { Arrangement } from '../describe/method.ts';
import { innerProduct, orthonormalise } from '../describe/orthogonal.ts';
import { gaussian, type Random } from '../geometry/random.ts';
import { asMatrix, type Matrix, multiply, rowOf, zeros } from '../kernels/matrix.ts';

/** Rounds of orthogonal iteration. Directions of like strength may stay mixed, which does no harm. */
const ROUNDS = 8;
/** Directions weaker than this share of the strongest are not amplified further: they hold rounding noise. */
const VARIANCE_FLOOR = 1e-5;

export interface BasisBlock {
  mean: Float32Array;
  /** A column for each direction. */
  directions: Matrix;
  oddAxes: number;
}

export type Basis = BasisBlock[];

export const basisWidth = (basis: Basis): number => basis.reduce((sum, { directions }) => sum + directions.columns, 0);

/** Learns from `samples` in every order of the axes. Their projections then have a mean square of one. */
export function fitBasis(samples: Float32Array[], { blocks, orders, whitening }: Arrangement, random: Random): Basis {
  let [start, energy] = [0, 0];
  const found = blocks.map(({ length, kept, oddAxes }) => {
    const rows = blockRows(samples, orders, start, new Float32Array(length));
    start += length;
    // An odd block has no mean once mirror images count as examples too.
    const mean = oddAxes ? new Float32Array(length) : removeMean(rows);
    return { mean, oddAxes, ...mainDirections(rows, kept, random) };
  });
  const floor = VARIANCE_FLOOR * Math.max(Number.EPSILON, ...found.flatMap(({ variances }) => variances));
  const gain = (variance: number): number => (variance + floor) ** (-whitening / 2);
  const all = found.flatMap(({ variances }) => variances);
  for (const variance of all) energy += (variance * gain(variance) ** 2) / all.length;
  return found.map(({ mean, oddAxes, axes, variances }) => {
    const directions = zeros(axes.columns, axes.rows);
    for (const [j, variance] of variances.entries()) {
      const scale = gain(variance) / Math.sqrt(energy || 1);
      for (const [i, value] of rowOf(axes, j).entries()) directions.values[i * axes.rows + j] = scale * value;
    }
    return { mean, directions, oddAxes };
  });
}

/** One block of each sample, less `mean`: a row for each order of the axes. */
function blockRows(samples: Float32Array[], orders: Uint32Array[], start: number, mean: Float32Array): Matrix {
  const rows = zeros(samples.length * orders.length, mean.length);
  const { values } = rows;
  let at = 0;
  for (const sample of samples) {
    for (const order of orders) for (let i = 0; i < mean.length; i++) values[at++] = sample[order[start + i]] - mean[i];
  }
  return rows;
}

function removeMean(rows: Matrix): Float32Array {
  const mean = multiply(asMatrix(new Float32Array(rows.rows).fill(1 / rows.rows), rows.rows), rows).values;
  for (let i = 0; i < rows.values.length; i++) rows.values[i] -= mean[i % rows.columns];
  return mean;
}

function mainDirections(rows: Matrix, count: number, random: Random): { axes: Matrix; variances: number[] } {
  const scatter = multiply(rows, rows, { transposeA: true });
  let axes = asMatrix(
    new Float32Array(count * rows.columns).map(() => gaussian(random)),
    rows.columns,
  );
  for (let round = 0; round < ROUNDS; round++) axes = orthonormalise(multiply(axes, scatter));
  const stretched = multiply(axes, scatter);
  const variance = (j: number): number => Math.max(0, innerProduct(rowOf(axes, j), rowOf(stretched, j)) / rows.rows);
  return { axes, variances: Array.from({ length: count }, (_, j) => variance(j)) };
}

/** A shape's coordinates in the basis: a row for each order of its axes. */
export function project(basis: Basis, { orders }: Arrangement, features: Float32Array): Matrix {
  const projected = zeros(orders.length, basisWidth(basis));
  let [start, column] = [0, 0];
  for (const { mean, directions } of basis) {
    const part = multiply(blockRows([features], orders, start, mean), directions);
    for (let row = 0; row < part.rows; row++) projected.values.set(rowOf(part, row), row * projected.columns + column);
    start += mean.length;
    column += part.columns;
  }
  return projected;
}

/** What each coordinate is multiplied by when the shape is mirrored along the axes in the bits of `mirror`. */
export const mirrorSigns = (basis: Basis, mirror: number): Float32Array =>
  Float32Array.from(basis.flatMap((block) => Array(block.directions.columns).fill(mirrorSign(block, mirror))));

/** Writes `row` times `signs` to a row of `target`. */
export function writeMirrored(row: Float32Array, signs: Float32Array, target: Matrix, at: number): void {
  const { values, columns } = target;
  for (let i = 0; i < columns; i++) values[at * columns + i] = row[i] * signs[i];
}
