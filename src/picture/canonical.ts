import { evenPoints } from '../describe/cloud.ts';
import { field } from '../describe/field.ts';
import type { PoseMode } from '../describe/method.ts';
import { measureNeighbourhoods } from '../describe/neighbourhoods.ts';
import { settingsOf } from '../describe/settings.ts';
import type { Frame } from '../geometry/frames.ts';
import { bounds } from '../geometry/measure.ts';
import { buildTree, nearest } from '../geometry/neighbours.ts';
import type { Shape } from '../geometry/shape.ts';
import { ontoAxes, type Vector } from '../geometry/transform.ts';
import { prepareSurface } from '../surface/surface.ts';
import { byExtent, type Picture, pictureOf } from './discs.ts';

/** Samples along each axis of the field. */
const SIDE = 48;
/** In radii: how far the field reaches past the shape. */
const MARGIN = 0.4;

/** A shape along the axes that the field method gives it, with a root mean square radius of one. */
export interface Canonical {
  shape: Picture;
  /** Distances to the surface on a grid whose outer samples lie at `min` and `max`; x runs fastest. */
  field: { side: number; min: Vector; max: Vector; distances: Float32Array };
}

export function canonicalOf(shape: Shape, pose: PoseMode): Canonical {
  const { frame } = measureNeighbourhoods(evenPoints(shape, settingsOf(field).points), pose);
  const surface = prepareSurface(shape);
  // A classifier for any pose tries every order and sign of the axes, so any one is as true as another.
  const axes = [0, 4, 8].map((row) => [frame[row], frame[row + 1], frame[row + 2]]) as Frame;
  const picture = pictureOf(surface, pose === 'any' ? ontoAxes(byExtent(surface.points, axes)) : frame);
  const box = bounds(picture.points);
  const [min, max] = [box.min.map((end) => end - MARGIN), box.max.map((end) => end + MARGIN)] as Vector[];
  const grid = new Float32Array(3 * SIDE ** 3).map((_, i) => {
    const axis = i % 3;
    const step = Math.floor(i / 3 / SIDE ** axis) % SIDE;
    return min[axis] + ((max[axis] - min[axis]) * step) / (SIDE - 1);
  });
  return {
    shape: picture,
    field: { side: SIDE, min, max, distances: nearest(buildTree(picture.points), grid).distances },
  };
}
