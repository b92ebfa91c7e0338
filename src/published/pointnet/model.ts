// A trained PointNet, and how a shape reaches it. This needs neither Node nor jax-js.
import { surfacePoints } from '../../describe/cloud.ts';
import type { Settings } from '../../describe/method.ts';
import { removeStrays } from '../../geometry/clean.ts';
import { cloudMoments } from '../../geometry/measure.ts';
import { seededRandom } from '../../geometry/random.ts';
import { MIN_POINTS, sampleShape } from '../../geometry/sample.ts';
import { METRES_PER_UNIT, type Shape, type Unit } from '../../geometry/shape.ts';
import { asMatrix } from '../../kernels/matrix.ts';
import type { Weights } from './architecture.ts';
import { infer } from './network.ts';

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
