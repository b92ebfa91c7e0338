// A classifier's second learner: a small PointNet over key points. It errs on other shapes than the dense network does.
import { AXIS_ORDERS } from '../describe/cube-symmetry.ts';
import { KEY_POINTS, leaningOf, POINT_WIDTH, posedColumns } from '../describe/key-points.ts';
import { sumOf } from '../geometry/measure.ts';
import { encode } from '../kernels/key-points.ts';
import { asMatrix, type Matrix, multiply, stackRows } from '../kernels/matrix.ts';
import { type Network, runNetwork } from './network.ts';

/** The point network sees a shape in this many of its likeliest orders of the axes, if they are not far behind the first. */
const TRIED_ORDERS = { most: 2, share: 0.2 };

/** Each column becomes its gain times itself, plus its shift. */
export type Scaling = Record<'gains' | 'shifts', Float32Array>;

export interface PointNetwork {
  /** Of a key point's numbers, and of the pooled ones: to a mean of zero and a deviation of one. */
  scalings: Record<'points' | 'pooled', Scaling>;
  encoder: Network;
  head: Network;
}

export const ALL_KEY_POINTS = Uint32Array.from({ length: KEY_POINTS }, (_, i) => i);

/** The one of `mirrors` that makes a shape lean towards the far faces of its box, so that mirror images look alike. */
export const mirrorFor = (leaning: number[], mirrors: number[]): number =>
  leaning.reduce((bits, lean, axis) => bits | (Number(lean < 0) << axis), 0) & Math.max(...mirrors);

/** Writes the `chosen` key points to `target`, in a pose and scaled. */
export function writePosed(
  keyPoints: Int8Array,
  chosen: Uint32Array,
  { order, mirror }: Record<'order' | 'mirror', number>,
  { gains, shifts }: Scaling,
  target: Float32Array,
): void {
  const { sources, factors } = posedColumns(AXIS_ORDERS[order], mirror);
  for (let j = 0; j < POINT_WIDTH; j++) factors[j] *= gains[j];
  for (let i = 0, at = 0; i < chosen.length; i++) {
    const from = chosen[i] * POINT_WIDTH;
    for (let j = 0; j < POINT_WIDTH; j++) target[at++] = keyPoints[from + sources[j]] * factors[j] + shifts[j];
  }
}

export function scaled({ values, columns }: Matrix, { gains, shifts }: Scaling): Matrix {
  const result = new Float32Array(values.length);
  for (let row = 0; row < values.length; row += columns)
    for (let j = 0; j < columns; j++) result[row + j] = values[row + j] * gains[j] + shifts[j];
  return asMatrix(result, columns);
}

/** Each class's score. `chances` are those of the orders of the axes, by the dense network. */
export function runPointNetwork(
  { scalings, encoder, head }: PointNetwork,
  keyPoints: Int8Array,
  chances: number[],
  mirrors: number[],
) {
  const orders = [...chances.keys()]
    .filter((order) => chances[order] >= TRIED_ORDERS.share * Math.max(...chances))
    .sort((a, b) => chances[b] - chances[a])
    .slice(0, TRIED_ORDERS.most);
  const [mirror, points] = [
    mirrorFor(leaningOf(keyPoints), mirrors),
    new Float32Array(orders.length * keyPoints.length),
  ];
  for (const [i, order] of orders.entries())
    writePosed(keyPoints, ALL_KEY_POINTS, { order, mirror }, scalings.points, points.subarray(i * keyPoints.length));
  const pooled = scaled(encode(encoder, asMatrix(points, POINT_WIDTH), orders.length), scalings.pooled);
  const total = sumOf(orders.map((order) => chances[order]));
  const weights = stackRows([orders.map((order) => chances[order] / total)]);
  return { scores: Array.from(multiply(weights, runNetwork(head, pooled)).values), pooled: multiply(weights, pooled) };
}
