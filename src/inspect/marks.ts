import { bounds, lengthAt, writeAreaVector } from '../geometry/measure.ts';
import { seededRandom } from '../geometry/random.ts';
import { firstEquals } from '../geometry/repeats.ts';
import { evenIndices, gatherPoints, sampleShape } from '../geometry/sample.ts';
import type { Positions } from '../geometry/shape.ts';

/** A mesh near the origin, of about unit radius. */
export interface Mesh {
  positions: Float32Array;
  triangles: Uint32Array;
}

/** Places on a surface at which it is measured, with its unit normals there. */
export interface Marks {
  points: Float32Array;
  normals: Float32Array;
}

export const someMarks = ({ points, normals }: Marks, chosen: ArrayLike<number>): Marks => ({
  points: gatherPoints(points, chosen),
  normals: gatherPoints(normals, chosen),
});

/** At most `count` of the points, at even steps. */
export const someOf = (points: Float32Array, count: number): Float32Array =>
  gatherPoints(points, evenIndices(points.length / 3, count));

/** In radii: how far a file's number format may have moved a vertex. A sample of them finds the farthest closely enough. */
export function roundingOf(positions: Positions, radius: number): number {
  if (!(positions instanceof Float32Array)) return 0;
  const { min, max } = bounds(someOf(positions, 10_000));
  return (2 ** -23 * Math.max(...max, ...min.map(Math.abs))) / radius;
}

export function joinFloats(...arrays: Float32Array[]): Float32Array {
  const joined = new Float32Array(arrays.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const array of arrays) {
    joined.set(array, at);
    at += array.length;
  }
  return joined;
}

/** Each mark moved along its normal, by one length or by its own. */
export function lifted({ points, normals }: Marks, by: number | Float32Array): Float32Array {
  const moved = new Float32Array(points.length);
  for (let i = 0; i < moved.length; i++) {
    moved[i] = points[i] + normals[i] * (typeof by === 'number' ? by : by[(i / 3) | 0]);
  }
  return moved;
}

/** `count` marks that each stand for the same area. */
export function evenMarks(mesh: Mesh, count: number): Marks {
  const { points, normals } = sampleShape(mesh, count, seededRandom());
  return { points: new Float32Array(points), normals: normals as Float32Array };
}

/** A corner's mark lies this share of the way to its triangle's centre, so that it has a side. */
const INSET = 1e-5;

/** The centre of each triangle and then, if wanted, each corner once. No feature is too small to have some. */
export function featureMarks({ positions, triangles }: Mesh, withCorners = true): Marks {
  const count = triangles.length / 3;
  const firsts = withCorners ? firstEquals(new Uint32Array(positions.buffer)) : undefined;
  const isMarked = new Uint8Array(firsts?.length ?? 0);
  const [points, normals] = [0, 1].map(() => new Float32Array(3 * (count + isMarked.length)));
  const vector = new Float64Array(3);
  let end = 3 * count;
  for (let t = 0; t < triangles.length; t += 3) {
    writeAreaVector(positions, triangles, t / 3, vector);
    const area = lengthAt(vector, 0) || 1;
    for (let k = 0; k < 3; k++) {
      const sum = positions[3 * triangles[t] + k] + positions[3 * triangles[t + 1] + k];
      points[t + k] = (sum + positions[3 * triangles[t + 2] + k]) / 3;
      normals[t + k] = vector[k] / area;
    }
    for (let corner = t; firsts && corner < t + 3; corner++) {
      const vertex = firsts[triangles[corner]];
      if (isMarked[vertex]) continue;
      isMarked[vertex] = 1;
      for (let k = 0; k < 3; k++, end++) {
        points[end] = positions[3 * vertex + k] + INSET * (points[t + k] - positions[3 * vertex + k]);
        normals[end] = normals[t + k];
      }
    }
  }
  return { points: points.subarray(0, end), normals: normals.subarray(0, end) };
}

/** `count` even marks, and after them those of the features. */
export function allMarks(mesh: Mesh, count: number): Marks {
  const [even, features] = [evenMarks(mesh, count), featureMarks(mesh)];
  return { points: joinFloats(even.points, features.points), normals: joinFloats(even.normals, features.normals) };
}
