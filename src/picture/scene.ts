import type { Shape } from '../geometry/shape.ts';
import { compose, invert, movePoints } from '../geometry/transform.ts';
import { type Surface, toUnitSize } from '../surface/surface.ts';
import { COLOURS } from './scale.ts';

const GREY = 170;

/** One cloud, which any viewer shows: the scene in grey, and each model's surface in its pose and its own colour. */
export function laidInto(
  scene: Shape,
  objects: { pose: number[] }[],
  surfaces: Surface[],
): Shape & { colours: Uint8Array } {
  const length = surfaces.reduce((sum, { points }) => sum + points.length, scene.positions.length);
  const positions = scene.positions instanceof Float64Array ? new Float64Array(length) : new Float32Array(length);
  const colours = new Uint8Array(length).fill(GREY);
  positions.set(scene.positions);
  let at = scene.positions.length;
  for (const [i, surface] of surfaces.entries()) {
    const end = at + surface.points.length;
    movePoints(
      surface.points,
      compose(objects[i].pose.slice(0, 12), invert(toUnitSize(surface))),
      positions.subarray(at, end),
    );
    for (; at < end; at += 3) colours.set(COLOURS[i % COLOURS.length], at);
  }
  return { positions, unit: scene.unit, colours };
}
