import { ShapeprintError } from '../errors.ts';
import { cloudMoments, lengthAt, quantile } from '../geometry/measure.ts';
import { buildTree, nearest, type Tree } from '../geometry/neighbours.ts';
import { type Random, randomIndices, seededRandom } from '../geometry/random.ts';
import { gatherPoints, MIN_POINTS, sampleShape } from '../geometry/sample.ts';
import type { Positions, Shape } from '../geometry/shape.ts';
import { compose, movePoints, scaling, translation } from '../geometry/transform.ts';
import { farthestPoints } from '../kernels/cloud.ts';

/** Clouds up to this size are read in full, so the order of their points cannot matter. */
const MAX_ORDERED_POINTS = 65536;
/** An even cloud is picked from this many times its size. */
const CANDIDATES_PER_POINT = 4;
export const SPREAD_POINTS = 256;
const PATCH_POINTS = 13;
/** Enough points to find the typical one. */
const SURVEYED = 32;

/**
 * At most `count` points of a shape, centred, with a root mean square radius of one, and the outermost first.
 * Which points are kept depends on neither the shape's pose nor, in a cloud, the order of its points.
 */
export function surfacePoints(shape: Shape, count: number): Float32Array {
  const random = seededRandom();
  const wanted = shape.triangles?.length ? count : Math.max(count, MAX_ORDERED_POINTS);
  const points = outermostFirst(unitSized(sampleShape(shape, wanted, random).points));
  return points.length > 3 * count ? unitSized(sampleShape({ positions: points }, count, random).points) : points;
}

/**
 * Like `surfacePoints`, without strays, and evened out where the shape has more points than `count`.
 * The first `SPREAD_POINTS` or fewer cover the whole shape evenly too.
 */
export function evenPoints(shape: Shape, count: number): Float32Array {
  const points = withoutStrays(surfacePoints(shape, CANDIDATES_PER_POINT * count));
  const total = points.length / 3;
  const chosen = farthestPoints(points, total > count ? count : SPREAD_POINTS);
  const order = new Uint32Array(Math.min(total, count));
  const taken = new Uint8Array(total);
  for (const index of chosen) taken[index] = 1;
  order.set(chosen);
  for (let i = 0, at = chosen.length; at < order.length; i++) if (!taken[i]) order[at++] = i;
  return unitSized(gatherPoints(points, order));
}

function unitSized(points: Positions): Float32Array {
  if (points.every((value, i) => value === points[i % 3]))
    throw new ShapeprintError('too-few-points', 'all the points lie in one place.');
  const {
    origin: [x, y, z],
    radius,
  } = cloudMoments(points);
  return movePoints(points, compose(scaling(1 / radius), translation([-x, -y, -z])));
}

function outermostFirst(points: Float32Array): Float32Array {
  const count = points.length / 3;
  // A radius's bits above its index make a key that sorts natively, several times faster than by comparison.
  const keys = new BigUint64Array(count);
  const [words, radii] = [new Uint32Array(keys.buffer), new Float32Array(keys.buffer)];
  for (let i = 0; i < count; i++) {
    words[2 * i] = i;
    radii[2 * i + 1] = lengthAt(points, i);
  }
  keys.sort();
  const order = new Uint32Array(count);
  for (let i = 0; i < count; i++) order[i] = words[2 * (count - 1 - i)];
  return gatherPoints(points, order);
}

/** The radius that holds a small patch round a typical point. `tree` is built from `points`. */
export function patchRadius(tree: Tree, points: Float32Array): number {
  const some = gatherPoints(
    points,
    new Uint32Array(SURVEYED).map((_, i) => (i * points.length) / 3 / SURVEYED),
  );
  const { distances } = nearest(tree, some, PATCH_POINTS);
  return quantile(
    new Float32Array(SURVEYED).map((_, i) => distances[(i + 1) * PATCH_POINTS - 1]),
    0.5,
  );
}

/** A stray has fewer than two others in its patch. */
function withoutStrays(points: Float32Array): Float32Array {
  const tree = buildTree(points);
  const { indices } = nearest(tree, points, 3, patchRadius(tree, points));
  const kept = [];
  for (let i = 0; 3 * i < indices.length; i++) if (indices[3 * i + 2] >= 0) kept.push(i);
  return kept.length < MIN_POINTS || 3 * kept.length === points.length ? points : gatherPoints(points, kept);
}

export const randomPoints = (points: Float32Array, count: number, random: Random): Float32Array =>
  gatherPoints(points, randomIndices(points.length / 3, count, random));

/** A stream for one variant of one shape, so that shapes are not all disturbed alike. */
export const variantRandom = (points: Float32Array, variant: number): Random =>
  seededRandom(Math.round(1e6 * lengthAt(points, 0)) * 1024 + variant);
