import { dotAt, quantile } from '../geometry/measure.ts';
import {
  compose,
  invert,
  movePoints,
  normalised,
  scaling,
  type Transform,
  type Vector,
} from '../geometry/transform.ts';
import type { Pair } from '../register/align.ts';
import { deviationsFrom, moveDiscs } from '../surface/deviation.ts';
import { prepareSurface, type Surface, toUnitSize } from '../surface/surface.ts';
import { BLANK, discsAt, type Image, inPixels, pixelAt, pointsAt, THING } from './image.ts';
import type { Quarry } from './quarry.ts';
import { maskOf, pixelsWhere, regionsOf } from './regions.ts';
import type { Sighting } from './sightings.ts';

/** Part of a scene as a single view, with what a measurement needs of the rest. */
export type CutOut = Pick<Pair, 'probe' | 'leadsOverScene'>;

/** A pixel is on a model within this many tolerances, and this many times the gap that most of them are within. */
const REACH = { tolerances: 4, bulks: 3 };
/** The cosine within which a pixel faces as the model does. Any other may be of a neighbour, and gets half the reach. */
const ALIKE = 0.6;
/** A bump or a hollow belongs to the object if this share of its edge does, and it is within this many radii. */
const ENCLOSED = { share: 0.85, gap: 0.5 };
const MAX_POINTS = 10_000;
/** In radii: how far beside something its shadow falls, in which a scanner measures nothing. */
const SHADOW = 0.25;

function pixelsAround(image: Image, { quarry, pose, tolerance, pixels }: Sighting): Uint32Array {
  const { width, height } = image;
  const margin = Math.ceil(inPixels(image, REACH.tolerances * tolerance + quarry.skin.spacing, pose[11]));
  const seen = pixels.filter((pixel) => pixel >= 0);
  const [[left, right], [top, bottom]] = [seen.map((i) => i % width), seen.map((i) => i / width)].map((places, k) => [
    Math.max(0, Math.min(...places) - margin),
    Math.min(k ? height : width, Math.max(...places) + margin),
  ]);
  const around = new Uint32Array((right - left) * (bottom - top));
  for (let y = top, at = 0; y < bottom; y++) for (let x = left; x < right; x++) around[at++] = x + width * y;
  return around;
}

/** The things of an image that lie on a sighted model, and belong to no other object. */
export function pixelsOn(image: Image, sighting: Sighting, reference: Surface, isOwned: Uint8Array): Uint32Array {
  const { quarry, pose } = sighting;
  const around = pixelsWhere(pixelsAround(image, sighting), (i) => image.pixels[4 * i + 3] === THING && !isOwned[i]);
  const placed = moveDiscs(discsAt(image, around), compose(scaling(1 / quarry.radius), invert(pose)));
  const tolerance = sighting.tolerance / quarry.radius;
  const { gaps, discs } = deviationsFrom(reference, placed, tolerance);
  const bulk = quantile(
    gaps.filter((gap) => gap < 2 * tolerance),
    0.85,
  );
  const reach = Math.min(REACH.tolerances * tolerance, REACH.bulks * bulk);
  const isAlike = (at: number): boolean => Math.abs(dotAt(placed.normals, at, reference.normals, discs[at])) > ALIKE;
  const isOn = maskOf(
    image,
    around.filter((_, at) => gaps[at] <= (isAlike(at) ? reach : reach / 2)),
  );
  const near = around.filter((i, at) => !isOn[i] && gaps[at] < ENCLOSED.gap);
  const enclosed = regionsOf(image, near).filter((piece) => {
    const own = new Set(piece);
    let [edge, shared] = [0, 0];
    for (const step of [1, -1, image.width, -image.width]) {
      for (const i of piece) {
        edge += Number(!own.has(i + step));
        shared += Number(isOn[i + step] === 1);
      }
    }
    return shared > ENCLOSED.share * edge;
  });
  for (const piece of enclosed) for (const i of piece) isOn[i] = 1;
  return pixelsWhere(around, (i) => isOn[i] === 1);
}

export function cutOut(image: Image, pixels: Uint32Array): CutOut {
  const { width } = image;
  const stride = Math.ceil(Math.sqrt(pixels.length / MAX_POINTS));
  const kept = pixelsWhere(pixels, (i) => (i % width) % stride === 0 && Math.floor(i / width) % stride === 0);
  const surface = prepareSurface({ positions: pointsAt(image, kept) });
  const { origin, radius } = surface;
  const viewpoint = { line: normalised(origin.map((part) => -part) as Vector), range: Math.hypot(...origin) / radius };
  const toCamera = invert(toUnitSize(surface));
  const shadow = Math.round(inPixels(image, SHADOW * radius, origin[2]));
  const leadOver = (pixel: number, depth: number): number =>
    image.pixels[4 * pixel + 3] > BLANK ? (image.pixels[4 * pixel + 2] - depth) / radius : Number.NaN;
  const leadsOverScene = (some: Float32Array): Float32Array => {
    const points = movePoints(some, toCamera);
    return new Float32Array(points.length / 3).map((_, i) => {
      const depth = points[3 * i + 2];
      const pixel = pixelAt(image, points[3 * i], points[3 * i + 1], depth);
      if (pixel >= 0 && image.pixels[4 * pixel + 3] !== BLANK) return leadOver(pixel, depth);
      const isShaded =
        pixel >= 0 && [1, -1, width, -width].some((step) => leadOver(pixel + shadow * step, depth) < -SHADOW);
      return isShaded ? -Infinity : Number.NaN;
    });
  };
  return { probe: { ...surface, open: true, viewpoint }, leadsOverScene };
}

/** The matcher's motion of a cut-out, for a quarry's pose in the scene. */
export const motionFor = (probe: Surface, { radius }: Quarry, pose: Transform): Transform =>
  compose(scaling(1 / radius), invert(pose), invert(toUnitSize(probe)), scaling(radius / probe.radius));

/** A quarry's pose in the scene, for the matcher's motion of a cut-out. */
export const poseFor = (probe: Surface, { radius }: Quarry, motion: Transform): Transform =>
  compose(invert(toUnitSize(probe)), scaling(radius / probe.radius), invert(motion), scaling(1 / radius));
