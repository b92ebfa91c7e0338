// A trained PointNet, and how a shape reaches it.

import { surfacePoints } from '../../describe/cloud.ts';
import type { Method, Settings } from '../../describe/method.ts';
import { ShapeprintError } from '../../errors.ts';
import { removeStrays } from '../../geometry/clean.ts';
import { cloudMoments } from '../../geometry/measure.ts';
import { seededRandom } from '../../geometry/random.ts';
import { MIN_POINTS, sampleShape } from '../../geometry/sample.ts';
import type { Shape } from '../../geometry/shape.ts';
import { asMatrix } from '../../kernels/matrix.ts';
import { radiusIn, type Size } from '../../learn/size.ts';
import type { Weights } from './architecture.ts';
import { infer } from './network.ts';

/** The most points that are cleaned and drawn from. */
export const MOST_POINTS = 65536;

export interface PointNet extends Weights {
  /** A matcher sees sizes, as multiples of this one. A classifier sees every shape at the same size. */
  size?: Size;
}

/** Points about the origin and of unit size, and the size that they had. */
export interface Cloud {
  points: Float32Array;
  size: Size;
}

/** At most `count` points, without strays. A maximum would single out strays. */
export function cloudOf(shape: Shape, count: number): Cloud {
  const sampled = { positions: sampleShape(shape, MOST_POINTS, seededRandom()).points };
  const cleaned = shape.triangles?.length ? sampled : removeStrays(sampled);
  const { positions } = cleaned.positions.length < 3 * MIN_POINTS ? sampled : cleaned;
  return {
    points: surfacePoints(shape.triangles?.length ? shape : { positions }, count),
    size: { radius: cloudMoments(positions).radius, unit: shape.unit },
  };
}

/** A cloud's points in multiples of `given`. */
export function scaledTo(given: Size, { points, size }: Cloud): Float32Array {
  const scale = radiusIn(given.unit, size) / given.radius;
  return points.map((value) => value * scale);
}

export const pointnet: Method = {
  name: 'pointnet',
  version: 1,
  isPublished: true,
  defaults: { points: 1024 },
  subsamples: () => 0,
  create() {
    throw new ShapeprintError(
      'bad-option',
      'the pointnet method describes shapes only once it is trained. Run "shapeprint train", then give --model.',
    );
  },
  network: (model: { settings: Settings; pointnet: PointNet }) => (shape) => {
    const cloud = cloudOf(shape, model.settings.points);
    return applyToCloud(model.pointnet, scaledTo(model.pointnet.size ?? cloud.size, cloud));
  },
};

export function applyToCloud(weights: Weights, points: Float32Array): { scores: number[]; descriptor: Float32Array } {
  const { logits, descriptors } = infer(weights, asMatrix(points, points.length));
  return { scores: Array.from(logits.values), descriptor: descriptors.values };
}
