import { type Frame, normalFrame, principalFrame } from '../geometry/frames.ts';
import { quantile } from '../geometry/measure.ts';
import {
  compose,
  cross,
  movePoints,
  ontoAxes,
  rotationAbout,
  type Transform,
  type Vector,
} from '../geometry/transform.ts';
import { moveDiscs } from '../surface/deviation.ts';
import type { Surface } from '../surface/surface.ts';

/** A surface to draw: a centre, a unit normal of either sign and a radius for each disc. */
export interface Picture {
  points: Float32Array;
  normals: Float32Array;
  radii: Float32Array;
}

/** The share of its cover at which a disc is drawn: enough to leave no holes, which takes more in an uneven cloud. */
const DRAWN_SHARE = { mesh: 0.9, cloud: 1.2 };
/** In usual covers: the roughness past which a disc is drawn smaller, and the least that it shrinks to. */
const [ROUGH, SMALLEST] = [0.15, 0.55];
/** An axis within about 25° of one of the file's is taken to be that axis. */
const ALIGNED = 0.9;

/** A sheet, such as a face, is seen nearly from the front, and a solid from above one corner. */
export const TILT = {
  sheet: rotationAbout([0, 1, 0], 0.35),
  solid: compose(rotationAbout([1, 0, 0], -0.85), rotationAbout([0, 0, 1], -0.45)),
};

export function pictureOf(surface: Surface, placement: Transform, scale = 1): Picture {
  const share = scale * DRAWN_SHARE[surface.noise > 0 ? 'cloud' : 'mesh'];
  // A lone point has a wide cover, and one at an edge a rough patch and a doubtful normal. Both would stick out.
  const usual = quantile(surface.cover, 0.5);
  const radii = surface.cover.map((cover, i) => {
    const doubt = Math.max(1, cover / usual, surface.roughness[i] / (ROUGH * usual));
    return share * usual * Math.max(SMALLEST, 1 / doubt);
  });
  return { ...moveDiscs(surface, placement), radii };
}

const signed = (axis: Vector, sign: number): Vector => axis.map((part) => (sign < 0 ? -part : part)) as Vector;
const largestPart = (axis: Vector): number => axis.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a));

const sumOver = (points: Float32Array, term: (start: number) => number): number => {
  let total = 0;
  for (let i = 0; i < points.length; i += 3) total += term(i);
  return total;
};

/** A frame's axes from the widest spread of centred points to the thinnest, each toward their longer tail. */
export function byExtent(points: Float32Array, frame: Frame): Frame {
  const along = movePoints(points, ontoAxes(frame));
  const moment = (k: number, power: number) => sumOver(along, (i) => along[i + k] ** power);
  const spreads = [0, 1, 2].map((k) => moment(k, 2));
  const [wide, , thin] = [0, 1, 2].sort((a, b) => spreads[b] - spreads[a]).map((k) => signed(frame[k], moment(k, 3)));
  return [wide, cross(thin, wide), thin];
}

/**
 * The turn that shows a surface's broad side to a viewer on the z axis. Unless `isOwnPose`, which makes copies look
 * alike whatever their files' poses, it keeps the surface as upright as its file has it.
 */
export function presentation({ points, normals, open }: Surface, isOwnPose = false): Transform {
  const [wide, middle, thin] = byExtent(points, open ? principalFrame(points) : normalFrame(normals));
  if (open) {
    const along = movePoints(points, ontoAxes([wide, middle, thin]));
    const front = signed(thin, -sumOver(along, (i) => along[i + 2] * (along[i] ** 2 + along[i + 1] ** 2)));
    const upright = isOwnPose ? undefined : [wide, middle].find((axis) => Math.abs(axis[1]) > ALIGNED);
    const up = upright ? signed(upright, upright[1]) : wide;
    return compose(TILT.sheet, ontoAxes([cross(up, front), up, front]));
  }
  if (isOwnPose) return compose(TILT.solid, ontoAxes([wide, middle, thin]));
  const isAligned = (axis: Vector): boolean => Math.abs(largestPart(axis)) > ALIGNED;
  const front = isAligned(thin) ? signed(thin, largestPart(thin)) : thin;
  const right = signed(wide, isAligned(wide) ? largestPart(wide) : cross(front, wide)[1]);
  return compose(TILT.solid, ontoAxes([right, cross(front, right), front]));
}
