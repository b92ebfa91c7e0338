import { ShapeprintError } from '../errors.ts';
import { lengthAt, sumOf, triangleAreas, writeAreaVector } from './measure.ts';
import type { Random } from './random.ts';
import type { Positions, Shape } from './shape.ts';

/** Fewer points than this outline no surface. */
export const MIN_POINTS = 32;

/** The plastic number, whose inverse powers step through a square with the lowest known discrepancy. */
const PLASTIC = 1.324717957244746;

export interface Samples {
  /** In the shape's own coordinates. */
  points: Float64Array;
  /** Unit normals of either sign. Only a mesh has them. */
  normals?: Float32Array;
}

/**
 * `count` points spread over a mesh by area, or at most `count` of a cloud's points.
 * A triangle narrower than `minWidth` is sampled as if it were that wide, so that narrow faces are not missed.
 */
export function sampleShape({ positions, triangles }: Shape, count: number, random: Random, minWidth = 0): Samples {
  if (triangles?.length) return sampleMesh(positions, triangles, count, random, minWidth);
  const total = positions.length / 3;
  if (total < MIN_POINTS) {
    throw new ShapeprintError('too-few-points', `a shape needs at least ${MIN_POINTS} points, and this has ${total}.`);
  }
  if (total <= count) return { points: Float64Array.from(positions) };
  // One point from each run of the file: even over a scan's rows, and with no index as large as the cloud.
  const runStart = (i: number): number => Math.floor((i * total) / count);
  const chosen = new Uint32Array(count).map(
    (_, i) => runStart(i) + Math.floor(random() * (runStart(i + 1) - runStart(i))),
  );
  return { points: gatherPoints(positions, chosen, new Float64Array(3 * count)) };
}

function sampleMesh(
  positions: Positions,
  triangles: Uint32Array,
  count: number,
  random: Random,
  minWidth: number,
): Samples {
  const areas = triangleAreas(positions, triangles);
  for (let t = 0; minWidth && t < areas.length; t++) {
    if (areas[t]) areas[t] = Math.max(areas[t], (minWidth * longestSide(positions, triangles, t)) / 2);
  }
  const areaEach = sumOf(areas) / count;
  if (!(areaEach > 0))
    throw new ShapeprintError('too-few-points', 'the mesh has no area: every triangle is collapsed.');
  const points = new Float64Array(3 * count);
  const normals = new Float32Array(3 * count);
  const vector = new Float64Array(3);
  const lastWithArea = areas.findLastIndex((area) => area > 0);
  let [u, v, t, areaSoFar] = [random(), random(), 0, areas[0]];
  for (let i = 0; i < count; i++) {
    const areaWanted = (i + random()) * areaEach;
    while (areaSoFar <= areaWanted && t < lastWithArea) areaSoFar += areas[++t];
    // A floor is several times faster than a remainder.
    u += 1 / PLASTIC;
    v += 1 / PLASTIC ** 2;
    u -= Math.floor(u);
    v -= Math.floor(v);
    const towardB = u + v > 1 ? 1 - u : u;
    const towardC = u + v > 1 ? 1 - v : v;
    writeAreaVector(positions, triangles, t, vector);
    const area = lengthAt(vector, 0);
    for (let k = 0; k < 3; k++) {
      const a = positions[3 * triangles[3 * t] + k];
      const b = positions[3 * triangles[3 * t + 1] + k];
      const c = positions[3 * triangles[3 * t + 2] + k];
      points[3 * i + k] = a + towardB * (b - a) + towardC * (c - a);
      normals[3 * i + k] = vector[k] / area;
    }
  }
  return { points, normals };
}

export function longestSide(positions: Positions, triangles: Uint32Array, t: number): number {
  let longest = 0;
  for (let side = 0; side < 3; side++) {
    const from = 3 * triangles[3 * t + side];
    const to = 3 * triangles[3 * t + ((side + 1) % 3)];
    let square = 0;
    for (let k = 0; k < 3; k++) square += (positions[from + k] - positions[to + k]) ** 2;
    longest = Math.max(longest, square);
  }
  return Math.sqrt(longest);
}

/** Writes the triples at `indices` to `gathered`, a new float32 array unless one is given. */
export function gatherPoints(points: Positions, indices: ArrayLike<number>): Float32Array;
export function gatherPoints<Out extends Positions>(points: Positions, indices: ArrayLike<number>, gathered: Out): Out;
export function gatherPoints(
  points: Positions,
  indices: ArrayLike<number>,
  gathered: Positions = new Float32Array(3 * indices.length),
) {
  for (let i = 0; i < indices.length; i++) {
    const from = 3 * indices[i];
    gathered[3 * i] = points[from];
    gathered[3 * i + 1] = points[from + 1];
    gathered[3 * i + 2] = points[from + 2];
  }
  return gathered;
}

export function gatherTriangles(triangles: Uint32Array, chosen: Uint32Array): Uint32Array {
  const gathered = new Uint32Array(3 * chosen.length);
  for (let i = 0; i < chosen.length; i++)
    for (let k = 0; k < 3; k++) gathered[3 * i + k] = triangles[3 * chosen[i] + k];
  return gathered;
}

export function gatherValues(values: ArrayLike<number>, indices: ArrayLike<number>): Float32Array {
  const gathered = new Float32Array(indices.length);
  for (let i = 0; i < indices.length; i++) gathered[i] = values[indices[i]];
  return gathered;
}

/** The indices below `total` that pass a test. */
export function indicesWhere(total: number, passes: (index: number) => boolean): Uint32Array {
  const indices = new Uint32Array(total);
  let count = 0;
  for (let i = 0; i < total; i++) if (passes(i)) indices[count++] = i;
  return indices.slice(0, count);
}

/** At most `count` indices at even steps below `total`. Over points in spatial order they spread evenly in space. */
export function evenIndices(total: number, count: number): Uint32Array {
  const kept = Math.min(total, count);
  return new Uint32Array(kept).map((_, i) => ((i + 0.5) * total) / kept);
}
