import { ShapeprintError } from '../errors.ts';
import { principalFrame } from '../geometry/frames.ts';
import { bounds, centroid, cloudMoments, lengthAt, middleOf, quantile } from '../geometry/measure.ts';
import { buildTree, nearest } from '../geometry/neighbours.ts';
import { seededRandom } from '../geometry/random.ts';
import { distinctPoints } from '../geometry/repeats.ts';
import { evenIndices, gatherPoints, indicesWhere, sampleShape } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import {
  across,
  compose,
  cross,
  IDENTITY,
  movePoints,
  normalised,
  ontoAxes,
  type Transform,
  translation,
  type Vector,
} from '../geometry/transform.ts';
import { pixelsOf, withoutBlankPixels } from '../surface/depth-image.ts';
import type { Oriented } from '../surface/deviation.ts';
import { prepareSurface } from '../surface/surface.ts';

/** A scene as a camera at the origin sees it, looking along z, in the file's units. */
export interface Image {
  /** From the file's coordinates to the camera's. */
  toCamera: Transform;
  focalLength: number;
  width: number;
  height: number;
  /** The principal point. */
  centre: [number, number];
  /** Four numbers a pixel: the point, and BLANK, THING or BACKGROUND. */
  pixels: Float32Array;
  /** Three numbers a pixel, towards the camera; zero where there is no surface. */
  normals: Float32Array;
  /** The pixels and normals behind the header that kernels/projection.ts reads. */
  packed: Float32Array;
}

export const BLANK = 0;
export const THING = 1;
export const BACKGROUND = 2;

export const MIN_POINTS = 1000;
const MAX_PIXELS = 500_000;
const MAX_POINTS = 4 * MAX_PIXELS;
/** In pixels: about how far a depth camera errs. */
export const TOLERANCE = 1.5;
/** In depth for each pixel. A steeper slope is a jump. */
export const STEEPEST = 7;
const TANGENT_PIXELS = 3;
/** Blank pixels at the end of each row, so that none is taken for a neighbour of the next row's first. */
const MARGIN = 4;
const SAMPLES = 1000;
/** The cosine of half the widest field of view. */
const WIDEST = 0.4;
const ALONG_Z = 0.9;
const AHEAD_SHARE = 0.98;
/** In one view, nearly every point has the same neighbours in the image as in space. */
const ONE_LAYER = { stretch: 4, share: 0.8 };
/** In the scene's radii: where a camera stands whose place is not known. */
const FAR = 20;

const lookingAlong = (line: Vector): Transform => ontoAxes([across(line), cross(line, across(line)), line]);

/** For some of the points, the distance to the fourth nearest, which on a grid is its step. */
function stepsAt(points: Float32Array, sample: Uint32Array): Float32Array {
  const { distances } = nearest(buildTree(points), gatherPoints(points, sample), 5);
  return distances.filter((_, i) => i % 5 === 4);
}

/** The scene as an image, or as two from opposite sides if it does not say where its scanner stood. */
export function imagesOf(scene: Shape): Image[] {
  const cloud = pixelsOf(scene) ?? (scene.triangles?.length ? scene : withoutBlankPixels(scene));
  const { points: given } = sampleShape(cloud, cloud.triangles?.length ? MAX_PIXELS : MAX_POINTS, seededRandom());
  if (given.length < 3 * MIN_POINTS) {
    throw new ShapeprintError('too-few-points', `${given.length / 3} points are too few for a scene.`);
  }
  if (scene.focalLength) return [photograph(movePoints(given, IDENTITY), IDENTITY, scene.focalLength)];

  const middle = middleOf(given);
  const toMiddle = translation([-middle[0], -middle[1], -middle[2]]);
  const points = distinctPoints(movePoints(given, toMiddle));
  const sample = evenIndices(points.length / 3, SAMPLES);
  const steps = stepsAt(points, sample);
  // Most cameras look along z, and their rows then stay rows.
  const ahead = normalised(middle);
  const turn = lookingAlong(Math.abs(ahead[2]) > ALONG_Z ? [0, 0, Math.sign(ahead[2])] : ahead);
  const seen = movePoints(points, compose(turn, translation(middle)));
  const focalLength = focalLengthOf(seen, sample, steps);
  if (focalLength) return [photograph(seen, turn, focalLength)];

  const line = prepareSurface({ positions: points }).viewpoint?.line ?? principalFrame(points, centroid(points))[2];
  const range = FAR * cloudMoments(points).radius;
  return [1, -1].map((side) => {
    const away = compose(translation([0, 0, range]), lookingAlong(line.map((part) => side * part) as Vector));
    return photograph(movePoints(points, away), compose(away, toMiddle), range / quantile(steps, 0.5));
  });
}

const isAhead = (points: Float32Array, i: number): boolean => points[3 * i + 2] > WIDEST * lengthAt(points, i);

/** The direction of each point that is ahead of the camera, as x and y for a depth of one. */
function slopesOf(points: Float32Array): Float32Array {
  const slopes = new Float32Array(points.length);
  for (let i = 0; i < points.length; i += 3) {
    if (!isAhead(points, i / 3)) continue;
    slopes[i] = points[i] / points[i + 2];
    slopes[i + 1] = points[i + 1] / points[i + 2];
  }
  return slopes;
}

/** The focal length of a camera at the origin, if one could have taken the points, which are `steps` apart. */
function focalLengthOf(points: Float32Array, sample: Uint32Array, steps: Float32Array): number | undefined {
  if (sample.filter((i) => isAhead(points, i)).length < AHEAD_SHARE * sample.length) return undefined;
  const angles = stepsAt(slopesOf(points), sample);
  const angle = quantile(angles, 0.5);
  // A camera's grid is even in its image, where that of a moved cloud is not.
  const isEven = (i: number): boolean => Math.abs(Math.log(angles[i] / angle)) < 0.25;
  const isNear = (i: number): boolean => steps[i] < ONE_LAYER.stretch * angle * points[3 * sample[i] + 2];
  const usual = indicesWhere(sample.length, (i) => isEven(i) && isNear(i));
  return usual.length > ONE_LAYER.share * sample.length ? 1 / angle : undefined;
}

function photograph(points: Float32Array, toCamera: Transform, finest: number): Image {
  const slopes = slopesOf(points);
  const { min, max } = bounds(slopes);
  const spans = [max[0] - min[0], max[1] - min[1]];
  const focalLength = Math.min(finest, Math.sqrt(MAX_PIXELS / (spans[0] * spans[1])), MAX_PIXELS / Math.max(...spans));
  const [width, height] = [Math.ceil(focalLength * spans[0]) + 1 + MARGIN, Math.ceil(focalLength * spans[1]) + 1];
  const centre: Image['centre'] = [0.5 - focalLength * min[0], 0.5 - focalLength * min[1]];
  const packed = new Float32Array(8 + 7 * width * height);
  packed.set([focalLength, width, height, TOLERANCE / focalLength, ...centre]);
  const pixels = packed.subarray(8, 8 + 4 * width * height);
  for (let i = 0; i < points.length / 3; i++) {
    const x = Math.floor(focalLength * slopes[3 * i] + centre[0]);
    const pixel = 4 * (x + width * Math.floor(focalLength * slopes[3 * i + 1] + centre[1]));
    if (!isAhead(points, i) || (pixels[pixel + 3] !== BLANK && pixels[pixel + 2] < points[3 * i + 2])) continue;
    for (let k = 0; k < 3; k++) pixels[pixel + k] = points[3 * i + k];
    pixels[pixel + 3] = THING;
  }
  for (const step of [4, 4 * width]) closeGaps(pixels, step);
  const image = {
    toCamera,
    focalLength,
    width,
    height,
    centre,
    pixels,
    normals: packed.subarray(8 + pixels.length),
    packed,
  };
  fillNormals(image);
  return image;
}

/** The image's grid is not quite the scanner's, which leaves single pixels empty. */
function closeGaps(pixels: Float32Array, step: number): void {
  for (let at = step; at < pixels.length - step; at += 4) {
    if (pixels[at + 3] === BLANK && pixels[at - step + 3] !== BLANK && pixels[at + step + 3] !== BLANK) {
      pixels.copyWithin(at, at - step, at - step + 4);
    }
  }
}

/** Whether a second pixel shows the surface of a first, whose depth may change by `steps` of a pixel's width. */
export const isJoined = (pixels: Float32Array, a: number, b: number, steps: number, focalLength: number): boolean =>
  pixels[4 * b + 3] > BLANK &&
  Math.abs(pixels[4 * a + 2] - pixels[4 * b + 2]) * focalLength < steps * pixels[4 * a + 2];

/** For each pixel, the line between two that lie on its surface, a few `step`s before and after it. */
function tangentsOf(pixels: Float32Array, step: number, focalLength: number): Float32Array {
  const tangents = new Float32Array((3 * pixels.length) / 4);
  const reach = TANGENT_PIXELS * step;
  for (let i = reach; i < pixels.length / 4 - reach; i++) {
    if (pixels[4 * i + 3] === BLANK) continue;
    const after = isJoined(pixels, i, i + reach, TANGENT_PIXELS * STEEPEST, focalLength) ? i + reach : i;
    const before = isJoined(pixels, i, i - reach, TANGENT_PIXELS * STEEPEST, focalLength) ? i - reach : i;
    for (let k = 0; k < 3; k++) tangents[3 * i + k] = pixels[4 * after + k] - pixels[4 * before + k];
  }
  return tangents;
}

function fillNormals({ pixels, normals, width, focalLength }: Image): void {
  const [down, right] = [width, 1].map((step) => tangentsOf(pixels, step, focalLength));
  const row = 3 * width;
  const smoothed = (values: Float32Array, at: number): number =>
    values[at] + values[at - row - 3] + values[at - row + 3] + values[at + row - 3] + values[at + row + 3];
  for (let at = row + 3; at < normals.length - row - 3; at += 3) {
    const ax = smoothed(down, at);
    const ay = smoothed(down, at + 1);
    const az = smoothed(down, at + 2);
    const bx = smoothed(right, at);
    const by = smoothed(right, at + 1);
    const bz = smoothed(right, at + 2);
    const x = ay * bz - az * by;
    const y = az * bx - ax * bz;
    const z = ax * by - ay * bx;
    const length = Math.sqrt(x * x + y * y + z * z) || 1;
    normals[at] = x / length;
    normals[at + 1] = y / length;
    normals[at + 2] = z / length;
  }
}

/** The pixel in the direction of a point, or -1. */
export function pixelAt({ focalLength, width, height, centre }: Image, x: number, y: number, z: number): number {
  const column = Math.floor((focalLength * x) / z + centre[0]);
  const row = Math.floor((focalLength * y) / z + centre[1]);
  return z > 0 && column >= 0 && row >= 0 && column < width && row < height ? row * width + column : -1;
}

export const pixelsOfKind = ({ pixels }: Image, kind: number): Uint32Array =>
  indicesWhere(pixels.length / 4, (i) => pixels[4 * i + 3] === kind);

export function pointsAt({ pixels }: Image, chosen: ArrayLike<number>): Float32Array {
  const points = new Float32Array(3 * chosen.length);
  for (let i = 0; i < chosen.length; i++) for (let k = 0; k < 3; k++) points[3 * i + k] = pixels[4 * chosen[i] + k];
  return points;
}

export const discsAt = (image: Image, chosen: Uint32Array): Oriented => ({
  points: pointsAt(image, chosen),
  normals: gatherPoints(image.normals, chosen),
});

/** How many pixels a length covers at a depth. */
export const inPixels = ({ focalLength }: Image, length: number, depth: number): number =>
  (length * focalLength) / depth;
