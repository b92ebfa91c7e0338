import { cloudMoments, meshMoments, triangleAreas } from '../geometry/measure.ts';
import { nearest, spatialOrder, treeInOrder } from '../geometry/neighbours.ts';
import { firstEquals } from '../geometry/repeats.ts';
import { gatherPoints, gatherTriangles, indicesWhere } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import { movePoints, type Transform } from '../geometry/transform.ts';
import { roundingOf } from '../inspect/marks.ts';
import { type Surface, toUnitSize } from '../surface/surface.ts';

/** A file's own vertices and triangles, centred and of unit radius. A mesh lies exactly on its `Surface`. */
export interface Centred extends Pick<Surface, 'origin' | 'radius' | 'unit'> {
  /** Each distinct vertex once, in the order of first use. */
  points: Float32Array;
  /** Only those with an area. */
  triangles?: Uint32Array;
  /** In radii: how far the file's number format may have moved a vertex. */
  rounding: number;
}

export type CentredMesh = Centred & { triangles: Uint32Array };

export const isMesh = <Kind extends Centred>(centred: Kind): centred is Kind & CentredMesh =>
  centred.triangles !== undefined;

/** Whether two meshes list the same triangles, and `motion` takes each vertex to the other's of the same number. */
export function matchInOrder(own: CentredMesh, motion: Transform, other: CentredMesh, tolerance: number): boolean {
  if (own.triangles.length !== other.triangles.length) return false;
  const moved = movePoints(own.points, motion);
  return (
    own.triangles.every((corner, i) => corner === other.triangles[i]) &&
    moved.every((part, i) => Math.abs(part - other.points[i]) <= tolerance)
  );
}

/** Whether `motion` takes each vertex onto one of the other's, and so makes its triangles the other's, in any order. */
export function matchInAnyOrder(own: CentredMesh, motion: Transform, other: CentredMesh, tolerance: number): boolean {
  const { length } = own.triangles;
  if (length !== other.triangles.length) return false;
  const order = spatialOrder(other.points);
  const tree = treeInOrder(gatherPoints(other.points, order));
  const { indices } = nearest(tree, movePoints(own.points, motion), 1, tolerance);
  if (indices.includes(-1)) return false;
  const both = new Uint32Array(2 * length);
  both.set(other.triangles);
  for (let i = 0; i < length; i++) both[length + i] = order[indices[own.triangles[i]]];
  for (let i = 0; i < both.length; i += 3) {
    const least = Math.min(both[i], both[i + 1], both[i + 2]);
    const most = Math.max(both[i], both[i + 1], both[i + 2]);
    both[i + 1] += both[i] + both[i + 2] - least - most;
    both[i] = least;
    both[i + 2] = most;
  }
  const firsts = firstEquals(both);
  const surplus = new Int32Array(firsts.length);
  for (let t = 0; t < firsts.length; t++) surplus[firsts[t]] += 3 * t < length ? 1 : -1;
  return surplus.every((count) => count === 0);
}

/** In squared radii. A smaller triangle is a collapsed one, which rounding has opened. */
const MIN_AREA = 1e-13;

/** The shape must have an extent, and a mesh an area. */
export function centredOf({ positions, triangles, unit }: Shape): Centred {
  const size = triangles?.length ? meshMoments(positions, triangles) : cloudMoments(positions);
  const points = movePoints(positions, toUnitSize(size));
  const about = { ...size, unit, rounding: roundingOf(positions, size.radius) };
  if (!triangles?.length) return { ...about, points };
  const areas = triangleAreas(points, triangles);
  const kept = indicesWhere(areas.length, (t) => areas[t] > MIN_AREA);
  return { ...about, ...weld(points, gatherTriangles(triangles, kept)) };
}

function weld(points: Float32Array, corners: Uint32Array): { points: Float32Array; triangles: Uint32Array } {
  const firsts = firstEquals(new Uint32Array(points.buffer));
  const renumbered = new Int32Array(firsts.length).fill(-1);
  const used = new Uint32Array(firsts.length);
  let count = 0;
  const triangles = new Uint32Array(corners.length);
  for (let i = 0; i < corners.length; i++) {
    const vertex = firsts[corners[i]];
    if (renumbered[vertex] < 0) {
      used[count] = vertex;
      renumbered[vertex] = count++;
    }
    triangles[i] = renumbered[vertex];
  }
  return { points: gatherPoints(points, used.subarray(0, count)), triangles };
}
