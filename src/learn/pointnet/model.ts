// A trained PointNet, and how a shape reaches it. This needs neither Node nor jax-js.
import { surfacePoints } from '../../describe/cloud.js';
import type { Settings } from '../../describe/method.js';
import { removeStrays } from '../../geometry/clean.js';
import { cloudMoments } from '../../geometry/measure.js';
import { seededRandom } from '../../geometry/random.js';
import { MIN_POINTS, sampleShape } from '../../geometry/sample.js';
import { METRES_PER_UNIT, type Shape, type Unit } from '../../geometry/shape.js';
import { asMatrix } from '../../kernels/matrix.js';
import type { Weights } from './architecture.js';
import { infer } from './network.js';

/** The most points that are cleaned and drawn from. */
export const MOST_POINTS = 65536;

/** A root mean square radius. */
export interface Size {
  radius: number;
  unit?: Unit;
}

export interface PointNet extends Weights {
  /** A matcher sees sizes, as multiples of this one. A classifier sees every shape at the same size. */
  size?: Size;
}

/** At most `count` points, centred and of unit size, and the size that they had. A maximum would single out strays. */
export function cloudOf(shape: Shape, count: number): { points: Float32Array; size: Size } {
  const sampled = { positions: sampleShape(shape, MOST_POINTS, seededRandom()).points };
  const cleaned = shape.triangles?.length ? sampled : removeStrays(sampled);
  const { positions } = cleaned.positions.length < 3 * MIN_POINTS ? sampled : cleaned;
  return {
    points: surfacePoints(shape.triangles?.length ? shape : { positions }, count),
    size: { radius: cloudMoments(positions).radius, unit: shape.unit },
  };
}

/** Sizes are compared as bare numbers unless both have a unit. */
export const sizeRatio = (a: Size, b: Size): number =>
  (a.radius / b.radius) * (a.unit && b.unit ? METRES_PER_UNIT[a.unit] / METRES_PER_UNIT[b.unit] : 1);

export function applyPointNet(pointnet: PointNet, settings: Settings, shape: Shape) {
  const { points, size } = cloudOf(shape, settings.points);
  const scale = pointnet.size ? sizeRatio(size, pointnet.size) : 1;
  return applyToCloud(
    pointnet,
    points.map((value) => value * scale),
  );
}

export function applyToCloud(weights: Weights, points: Float32Array): { scores: number[]; descriptor: Float32Array } {
  const { logits, descriptors } = infer(weights, asMatrix(points, points.length));
  return { scores: Array.from(logits.values), descriptor: descriptors.values };
}
