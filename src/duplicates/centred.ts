import { cloudMoments, meshMoments, triangleAreas } from '../geometry/measure.ts';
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
