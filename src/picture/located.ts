import { principalFrame } from '../geometry/frames.ts';
import { cloudMoments } from '../geometry/measure.ts';
import type { Shape } from '../geometry/shape.ts';
import {
  compose,
  invert,
  movePoints,
  ontoAxes,
  rotationAbout,
  scaleOf,
  type Transform,
  type Vector,
} from '../geometry/transform.ts';
import { someOf } from '../inspect/marks.ts';
import { withoutBlankPixels } from '../surface/depth-image.ts';
import type { Reference } from '../surface/readings.ts';
import { toUnitSize } from '../surface/surface.ts';
import { type Body, bodyOf, enrolledBody } from './body.ts';
import { byExtent } from './discs.ts';

/** A scene and the models that were found in it, posed for viewing and in the scene's root mean square radii. */
export interface Laid {
  scene: Body;
  objects: { model: Body; centre: Vector; radius: number }[];
}

const FRAME_POINTS = 5000;

/** A camera looks along z, with y down. */
const AS_CAMERA = rotationAbout([1, 0, 0], Math.PI);

/** For a scene that does not lie ahead of a camera at the origin: aslant, onto its broad side. */
function fromAbove(all: Float32Array): Transform {
  const points = someOf(all, FRAME_POINTS);
  return compose(rotationAbout([1, 0, 0], -0.6), ontoAxes(byExtent(points, principalFrame(points))));
}

export function laidOut(given: Shape, objects: { pose: number[]; reference: Reference }[]): Laid {
  const scene = withoutBlankPixels(given);
  const moments = cloudMoments(scene.positions);
  const toUnit = toUnitSize(moments);
  const [x, y, z] = moments.origin;
  const isAhead = z > Math.max(moments.radius, Math.hypot(x, y));
  const placement = compose(isAhead ? AS_CAMERA : fromAbove(movePoints(scene.positions, toUnit)), toUnit);
  return {
    scene: bodyOf(scene, placement),
    objects: objects.map(({ pose, reference }) => {
      const onto = compose(placement, pose.slice(0, 12), invert(toUnitSize(reference)));
      return { model: enrolledBody(reference, onto), centre: [onto[3], onto[7], onto[11]], radius: scaleOf(onto) };
    }),
  };
}
