import { principalFrame } from '../geometry/frames.ts';
import { centroid, dotAt, quantile } from '../geometry/measure.ts';
import { evenIndices, gatherPoints, indicesWhere } from '../geometry/sample.ts';
import { cross, dot, normalised, type Vector } from '../geometry/transform.ts';
import { BACKGROUND, BLANK, discsAt, type Image, pixelsOfKind, pointsAt, THING } from './image.ts';
import { pixelsWhere, regionsOf, widthOf } from './regions.ts';

// Tables, floors and walls. They hold most of a scene, and every flat face of a model would fit them.

/** A plane with its normal towards the camera. */
export interface Plane {
  normal: Vector;
  offset: number;
  /** How far the scan strays from it, for each unit of depth. */
  thickness: number;
  /** The shares of the scene that lie on it, and that stand in front of it. */
  share: number;
  standing: number;
}

const SAMPLES = 2000;
const SEEDS = 50;
/** Three pixels this far apart give a far truer tilt than one pixel's normal. */
const SEED_PIXELS = 20;
const MAX_PLANES = 10;
const REFITS = 4;
/** The least share of the scene in a plane, and in one that counts as a table however small it is. */
const SHARES = { plane: 0.02, table: 0.25 };
/** In pixels: how far from a plane its points are sought. */
const REACH = 3;
/** In medians of the distances from it. */
const THICKNESS = 4;
/** The cosine within which a pixel is level with a plane. */
const LEVEL = 0.85;
/** The least share of the image in a patch that is surely the plane's. */
const MIN_PATCH = 0.003;
/** Noise tilts single pixels, and so does the edge of whatever hides the plane. */
const FRINGE_PIXELS = 2;
const BESIDE_PIXELS = 8;

type Flat = Pick<Plane, 'normal' | 'offset'>;

/** Of the point that starts at `at`. */
export const heightOver = ({ normal, offset }: Flat, points: Float32Array, at: number): number =>
  normal[0] * points[at] + normal[1] * points[at + 1] + normal[2] * points[at + 2] - offset;

function flatThrough(point: ArrayLike<number>, either: Vector): Flat {
  const normal = either.map((part) => -Math.sign(dot(either, point)) * part) as Vector;
  return { normal, offset: dot(normal, point) };
}

/** The large planes of an image, largest first. */
export function findPlanes(image: Image): Plane[] {
  const all = pixelsOfKind(image, THING);
  const sample = evenIndices(all.length, SAMPLES).map((i) => all[i]);
  const { points, normals } = discsAt(image, sample);
  const reach = REACH / image.focalLength;
  const heightOf = (flat: Flat, i: number): number => heightOver(flat, points, 3 * i) / points[3 * i + 2];
  let left = evenIndices(sample.length, sample.length);
  const membersOf = (flat: Flat): Uint32Array => {
    const normal = Float32Array.from(flat.normal);
    return pixelsWhere(left, (i) => Math.abs(heightOf(flat, i)) < reach && dotAt(normals, i, normal, 0) > LEVEL);
  };
  const seededAt = (pixel: number): Flat => {
    const [a, b, c] = [0, 1, image.width].map((step) => pointsAt(image, [pixel + SEED_PIXELS * step]));
    const [right, down] = [b, c].map((end) => end.map((part, k) => part - a[k]));
    return flatThrough(a, normalised(cross(right, down)));
  };
  const fittedTo = (members: Uint32Array): Flat => {
    const flat = gatherPoints(points, members);
    return flatThrough(centroid(flat), principalFrame(flat)[2]);
  };
  const planes: Plane[] = [];
  while (planes.length < MAX_PLANES && left.length > 0) {
    let members = Array.from(evenIndices(left.length, SEEDS), (seed) => membersOf(seededAt(sample[left[seed]]))).reduce(
      (a, b) => (b.length > a.length ? b : a),
    );
    for (let round = 0; round < REFITS && members.length > 3; round++) members = membersOf(fittedTo(members));
    if (members.length < SHARES.plane * sample.length) break;
    const flat = fittedTo(members);
    const stray = quantile(
      Array.from(members, (i) => Math.abs(heightOf(flat, i))),
      0.5,
    );
    const thickness = Math.max(reach / 3, THICKNESS * stray);
    const standing = indicesWhere(sample.length, (i) => heightOf(flat, i) > 2 * thickness).length / sample.length;
    planes.push({ ...flat, thickness, share: members.length / sample.length, standing });
    left = left.filter((i) => Math.abs(heightOf(flat, i)) > thickness);
  }
  return planes;
}

/**
 * Marks a plane as background, if it has a patch wider than `widest`, and gives its width. Where it would run on
 * through an object, it meets that at an angle, or in a small patch.
 */
export function markPlane(image: Image, plane: Plane, widest: number): number {
  const { pixels, normals, width } = image;
  const count = pixels.length / 4;
  const normal = Float32Array.from(plane.normal);
  const isMarked = (i: number): boolean => pixels[4 * i + 3] === BACKGROUND;
  const near = indicesWhere(
    count,
    (i) => !isMarked(i) && Math.abs(heightOver(plane, pixels, 4 * i)) < plane.thickness * pixels[4 * i + 2],
  );
  const level = pixelsWhere(near, (i) => dotAt(normals, i, normal, 0) > LEVEL);
  const isWide = ({ length }: Uint32Array): boolean => length > MIN_PATCH * count;
  const isBelow = (i: number): boolean =>
    pixels[4 * i + 3] > BLANK && heightOver(plane, pixels, 4 * i) < -plane.thickness * pixels[4 * i + 2];
  // A small patch is the top of an object if anything beside it lies lower, and otherwise a glimpse through a hole.
  const isTop = (patch: Uint32Array): boolean =>
    patch.some((i) => [1, -1, width, -width].some((step) => isBelow(i + BESIDE_PIXELS * step)));
  const patches = regionsOf(image, level).filter((patch) => isWide(patch) || !isTop(patch));
  const own = Math.max(0, ...patches.filter(isWide).map((patch) => widthOf(image, patch)));
  if (own <= widest) return own;
  for (const patch of patches) for (let at = 0; at < patch.length; at++) pixels[4 * patch[at] + 3] = BACKGROUND;
  const isFringe = (i: number): boolean =>
    !isMarked(i) && (isMarked(i - 1) || isMarked(i + 1) || isMarked(i - width) || isMarked(i + width));
  for (let round = 0; round < FRINGE_PIXELS; round++) {
    for (const i of pixelsWhere(near, isFringe)) pixels[4 * i + 3] = BACKGROUND;
  }
  return own;
}

/** Marks the planes that are no part of an object: a table with things on it, and any that is wider than `widest`. */
export function markBackground(image: Image, widest: number): void {
  for (const plane of findPlanes(image))
    markPlane(image, plane, plane.share > SHARES.table && plane.standing > 0 ? 0 : widest);
}
