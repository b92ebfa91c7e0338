import { dotAt, lengthAt } from '../geometry/measure.ts';
import { buildTree, nearest } from '../geometry/neighbours.ts';
import { evenIndices, gatherPoints, indicesWhere } from '../geometry/sample.ts';
import { compose, cross, invert, movePoints, normalised, ontoAxes, type Transform } from '../geometry/transform.ts';
import { withResident } from '../kernels/runtime.ts';
import { perSurface } from '../surface/derived.ts';

// The matcher's pose for a symmetric object is any one of several. Only one of them may take vertex onto vertex.

export interface Vertices {
  /** In the file's order, centred and of unit radius. */
  points: Float32Array;
}

/** Built on first use: most shapes are told apart at a glance, which needs only the other's tree. */
const treeOf = perSurface(({ points }: Vertices) => buildTree(points));

/** How many vertices or triangles a turn is tried on first. */
export const GLANCE = 12;
const SAMPLED = 5000;
/** Bounds the search among vertices that are all equally far from the centre, as on a sphere. */
const MAX_PAIRS = 2e7;
const MAX_TURNS = 5000;
/** The most turns that are tried on a whole shape, having passed a glance. */
export const MAX_CHECKS = 24;

/** The points that `motion` takes onto no vertex of the other. */
function strays(points: Float32Array, motion: Transform, other: Vertices, tolerance: number): Float32Array {
  const { indices } = nearest(treeOf(other), movePoints(points, motion), 1, tolerance);
  return gatherPoints(
    points,
    indicesWhere(indices.length, (i) => indices[i] < 0),
  );
}

const someOf = (points: Float32Array, count: number): Float32Array =>
  gatherPoints(points, evenIndices(points.length / 3, count));

/** Some of the vertices that `motion` takes onto none of the other's, if there are any. A sample usually finds them. */
function someStrays(own: Vertices, motion: Transform, other: Vertices, tolerance: number): Float32Array {
  const sampled = strays(someOf(own.points, SAMPLED), motion, other, tolerance);
  if (sampled.length > 0 || own.points.length <= 3 * SAMPLED) return sampled;
  return strays(treeOf(own).points, motion, other, tolerance);
}

/** Whether `motion` takes each vertex of either onto one of the other. */
export const mapsVertices = (own: Vertices, motion: Transform, other: Vertices, tolerance: number): boolean =>
  someStrays(own, motion, other, tolerance).length === 0 &&
  someStrays(other, invert(motion), own, tolerance).length === 0;

export function frameOn(points: Float32Array, first: number, second: number): Transform {
  const along = normalised(points.subarray(3 * first));
  const up = normalised(cross(along, points.subarray(3 * second)));
  return ontoAxes([along, cross(up, along), up]);
}

function greatest(count: number, measure: (i: number) => number): number {
  let [best, most] = [0, -1];
  for (let i = 0; i < count; i++) {
    const value = measure(i);
    if (value > most) [best, most] = [i, value];
  }
  return best;
}

/** The outermost vertex, and the one farthest from the line to it. */
export function anchorsIn(points: Float32Array): [number, number] {
  const first = greatest(points.length / 3, (i) => dotAt(points, i, points));
  const aside = (i: number) =>
    dotAt(points, i, points) - dotAt(points, i, points, first) ** 2 / dotAt(points, first, points);
  return [first, greatest(points.length / 3, aside)];
}

/**
 * The rotations about the centre that take two outermost vertices onto two of the other's. Every mesh of one
 * polyhedron has those vertices, so these are all the rotations that could lay one such mesh on another.
 */
export function* cornerTurns({ points }: Vertices, other: Vertices, tolerance: number): Generator<Transform> {
  const [first, second] = anchorsIn(points);
  const [firsts, seconds] = [first, second].map((anchor) => {
    const radius = lengthAt(points, anchor);
    const equals = indicesWhere(
      other.points.length / 3,
      (i) => Math.abs(lengthAt(other.points, i) - radius) < tolerance,
    );
    // Most programs keep the order of the vertices.
    return equals.includes(anchor) ? [anchor, ...equals] : equals;
  });
  const intoFrame = frameOn(points, first, second);
  const product = dotAt(points, first, points, second);
  const margin = tolerance * (lengthAt(points, first) + lengthAt(points, second));
  let [pairs, turns] = [0, 0];
  for (const i of firsts) {
    for (const j of seconds) {
      if (++pairs > MAX_PAIRS || turns > MAX_TURNS) return;
      if (Math.abs(dotAt(other.points, i, other.points, j) - product) > margin) continue;
      turns++;
      yield compose(invert(frameOn(other.points, i, j)), intoFrame);
    }
  }
}

/** The rotation about the centre that takes vertex onto vertex, if there is one. */
export function turnOntoVertices(own: Vertices, other: Vertices, tolerance: number): Transform | undefined {
  let glance = someOf(own.points, GLANCE);
  return withResident([treeOf(other).nodes], () => {
    let checks = 0;
    for (const turn of cornerTurns(own, other, tolerance)) {
      if (strays(glance, turn, other, tolerance).length > 0) continue;
      const off = someStrays(own, turn, other, tolerance);
      if (off.length === 0 && someStrays(other, invert(turn), own, tolerance).length === 0) return turn;
      if (++checks === MAX_CHECKS) break;
      // What spoilt this turn is likely to spoil the next.
      if (off.length > 0) glance = off.subarray(0, 3 * GLANCE);
    }
    return undefined;
  });
}
