import { dotAt, quantile } from '../geometry/measure.ts';
import { compose, movePoints, quaternionRotation, type Transform, translation } from '../geometry/transform.ts';
import { cornersAt, nearestTriangles, normalsAt, type TriangleTree } from '../geometry/triangle-tree.ts';
import { someOf } from './marks.ts';

// The last alignment, against the true triangles. A point's pull fades with its distance, so a defect has none.

const POINTS = { rival: 600, rough: 1500, fine: 12_000 };
const MAX_STEPS = 24;
/** In radii: the width of the first step, which is what a rough pose may be off by, and the least of any. */
const WIDTHS = { first: 0.02, least: 1e-6 };
/** Each step is at least this share as wide as the last, so that a few points on an end face still get their say. */
const NARROWING = 0.45;
/** A pose has settled when a step moves it by less than this share of the width. */
const SETTLED = 0.004;
/** As a share of the whole, it holds still what the points leave free, such as the turn of a shaft. */
const DAMPING = 1e-7;

/** The width of a step is `factor` times the distance that a `share` of the points are within. */
interface Temper {
  share: number;
  factor: number;
}

/** The best fit of nearly all, and the fit of the greater part alone, which a whole face that stands off cannot sway. */
const BROAD: Temper = { share: 0.75, factor: 3 };
const NARROW: Temper = { share: 0.4, factor: 0.4 };
const [MAJORITY, MIDDLING] = [0.53, 0.65];
/** The narrow fit is taken if it brings a majority this many times closer. */
const CLEARLY_CLOSER = 1.5;

/** Six symmetric, positive equations in rows of seven, of which only the upper half is filled. */
function solved(rows: Float64Array): number[] {
  for (let j = 0; j < 6; j++) {
    for (let below = j + 1; below < 6; below++) {
      for (let k = below; k < 7; k++) rows[7 * below + k] -= (rows[7 * j + below] / rows[8 * j]) * rows[7 * j + k];
    }
  }
  const unknowns = [0, 0, 0, 0, 0, 0];
  for (let j = 5; j >= 0; j--) {
    unknowns[j] = unknowns.reduce((rest, known, k) => rest - known * rows[7 * j + k], rows[7 * j + 6]) / rows[8 * j];
  }
  return unknowns;
}

/** The small motion that best moves each point by its gap along its normal. */
export function closingMove(points: Float32Array, normals: Float32Array, gaps: Float32Array, weights: Float32Array) {
  const [sums, row] = [new Float64Array(42), new Float64Array(7)];
  for (let i = 0; i < gaps.length; i++) {
    for (let k = 0; k < 3; k++) {
      const a = 3 * i + ((k + 1) % 3);
      const b = 3 * i + ((k + 2) % 3);
      row[k] = points[a] * normals[b] - points[b] * normals[a];
      row[3 + k] = normals[3 * i + k];
    }
    row[6] = gaps[i];
    for (let j = 0; j < 6; j++) for (let k = j; k < 7; k++) sums[7 * j + k] += weights[i] * row[j] * row[k];
  }
  const damping = DAMPING * (sums[24] + sums[32] + sums[40]) + 1e-30;
  for (let j = 0; j < 6; j++) sums[8 * j] += damping;
  const change = solved(sums);
  const turn = quaternionRotation([2, ...change.slice(0, 3)]);
  return { move: compose(translation([change[3], change[4], change[5]]), turn), size: Math.hypot(...change) };
}

/** One step of point-to-plane alignment, with Geman and McClure's weights. */
function step(tree: TriangleTree, points: Float32Array, widthFor: (sizes: Float32Array) => number) {
  const { distances, places } = nearestTriangles(tree, points);
  const [normals, corners] = [normalsAt(tree, places), cornersAt(tree, places)];
  const width = widthFor(distances.map(Math.abs));
  const gaps = distances.map((_, i) => dotAt(corners, i, normals) - dotAt(points, i, normals));
  const weights = distances.map((distance) => 1 / (1 + (distance / width) ** 2) ** 2);
  return { ...closingMove(points, normals, gaps, weights), width };
}

function iterate(
  tree: TriangleTree,
  points: Float32Array,
  start: Transform,
  temper: Temper,
  from: number,
  steps: number,
) {
  let [pose, widest] = [start, from];
  for (let n = 0; n < steps; n++) {
    const widthFor = (sizes: Float32Array) => Math.max(widest, temper.factor * quantile(sizes, temper.share));
    const { move, size, width } = step(tree, movePoints(points, pose), widthFor);
    pose = compose(move, pose);
    if ((width > widest || widest === WIDTHS.least) && size < SETTLED * width + WIDTHS.least / 10) break;
    widest = Math.max(WIDTHS.least, NARROWING * Math.min(widest, width));
  }
  return pose;
}

/** A pose may be balanced between two faces. This slides it until a point with a middling gap lies on its own. */
function nudge(tree: TriangleTree, points: Float32Array, pose: Transform): Transform {
  const { distances, places } = nearestTriangles(tree, movePoints(points, pose));
  const sizes = distances.map(Math.abs);
  const point = sizes.indexOf(quantile(sizes, MIDDLING));
  const [x, y, z] = normalsAt(tree, places.subarray(point, point + 1)).map((part) => -part * distances[point]);
  return compose(translation([x, y, z]), pose);
}

/** A quick improvement of a rough pose. */
export const roughlySettled = (tree: TriangleTree, points: Float32Array, start: Transform): Transform =>
  iterate(tree, someOf(points, POINTS.rival), start, BROAD, WIDTHS.first, MAX_STEPS / 2);

/** The pose near `start` in which the sound part of a surface lies on the triangles. `points` cover it evenly. */
export function settled(tree: TriangleTree, points: Float32Array, start: Transform): Transform {
  const [few, many] = [someOf(points, POINTS.rough), someOf(points, POINTS.fine)];
  const gapAt = (pose: Transform) =>
    quantile(nearestTriangles(tree, movePoints(few, pose)).distances.map(Math.abs), MAJORITY);
  const broad = iterate(tree, few, start, BROAD, WIDTHS.first, MAX_STEPS);
  if (gapAt(broad) < WIDTHS.least) return broad;
  const [stayed, nudged] = [broad, nudge(tree, few, broad)].map((each) =>
    iterate(tree, few, each, NARROW, WIDTHS.least, MAX_STEPS / 2),
  );
  const narrow = gapAt(nudged) < gapAt(stayed) ? nudged : stayed;
  const isNarrow = CLEARLY_CLOSER * gapAt(narrow) < gapAt(broad);
  return iterate(
    tree,
    many,
    isNarrow ? narrow : broad,
    isNarrow ? { ...BROAD, share: NARROW.share } : BROAD,
    WIDTHS.least,
    3,
  );
}
