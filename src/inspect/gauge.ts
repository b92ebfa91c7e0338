import { nearest } from '../geometry/neighbours.ts';
import { gatherPoints, indicesWhere } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import { across, cross } from '../geometry/transform.ts';
import { type Hits, nearestTriangles } from '../geometry/triangle-tree.ts';
import { perSurface, treeOf } from '../surface/derived.ts';
import { deviationsFrom, isPastEdge } from '../surface/deviation.ts';
import type { Reference } from '../surface/readings.ts';
import { type Surface, toUnitSize } from '../surface/surface.ts';
import { allMarks, evenMarks, type Marks, type Mesh, roundingOf, someMarks } from './marks.ts';
import { buriedMarks, meshOf, openSolid, resign, type Solid, solidOf } from './solid.ts';

/** A reference that is ready to measure against, in the coordinates of its surface. */
export interface Gauge extends Solid {
  reference: Reference;
  /** Even marks on the faces that a scanner could see. */
  outside: Marks;
  /** The area that each of those stands for. */
  markArea: number;
  /** The smallest difference that the reference itself can show. */
  resolution: number;
}

const OUTSIDE_MARKS = 24_000;
export const MESH_MARKS = 100_000;
/** In spacings: how far discs round off a scanned object's edges. */
const DISC_BLUR = 0.5;

/** In radii: how far float32 may have moved a distance, in the file and in the measurement. */
export const precisionOf = ({ positions }: Shape, radius: number): number => 2e-6 + 4 * roundingOf(positions, radius);

/** A square for each disc, large enough to leave no gaps between them. */
function tilesOf({ points, normals, cover, spacing }: Surface): Mesh & { area: number } {
  const positions = new Float32Array(4 * points.length);
  const triangles = new Uint32Array(6 * cover.length);
  for (let i = 0; i < cover.length; i++) {
    const normal = normals.subarray(3 * i, 3 * i + 3);
    const first = across(normal);
    const second = cross(normal, first);
    const reach = Math.min(cover[i], 2 * spacing);
    for (let k = 0; k < 12; k++) {
      positions[12 * i + k] = points[3 * i + (k % 3)] + (k < 6 ? reach : -reach) * (k % 6 < 3 ? first : second)[k % 3];
    }
    triangles.set([4 * i, 4 * i + 1, 4 * i + 2, 4 * i, 4 * i + 2, 4 * i + 3], 6 * i);
  }
  return { positions, triangles, area: (cover.length * spacing ** 2) / 0.72 };
}

function exposed(surface: Surface, marks: Marks, buried: Uint8Array): Marks {
  const { indices } = nearest(treeOf(surface), marks.points);
  const kept = indicesWhere(indices.length, (i) => !buried[i] && surface.exposure[indices[i]] > 0);
  return kept.length > 0 ? someMarks(marks, kept) : marks;
}

/** A reference without triangles is measured by its discs. */
export const gaugeOf = perSurface((reference: Reference): Gauge => {
  const { mesh, radius, spacing, noise, cover } = reference;
  const solid = mesh ? solidOf(meshOf(mesh, toUnitSize(reference))) : openSolid(tilesOf(reference));
  const marks = mesh ? evenMarks(solid, OUTSIDE_MARKS) : reference;
  return {
    ...solid,
    reference,
    outside: exposed(reference, marks, buriedMarks(solid, marks)),
    markArea: solid.area / (mesh ? OUTSIDE_MARKS : cover.length),
    resolution: mesh ? precisionOf(mesh, radius) : Math.hypot(DISC_BLUR * spacing, 3 * noise),
  };
});

/** The marks at which a mesh is held against the reference. The first `even` of them stand for equal areas. */
export const marksOf = perSurface((gauge: Gauge): Marks & { even: number; markArea: number } =>
  gauge.reference.mesh
    ? { ...allMarks(gauge, MESH_MARKS), even: MESH_MARKS, markArea: gauge.area / MESH_MARKS }
    : { ...gauge.outside, even: gauge.outside.points.length / 3, markArea: gauge.markArea },
);

/** Each point's distance from the reference: negative inside a closed one, and never negative from an open one. */
export function distancesFrom(gauge: Gauge, points: Float32Array): Hits {
  const hits = nearestTriangles(gauge.tree, points);
  const { distances } = hits;
  if (!gauge.isClosed) for (let i = 0; i < distances.length; i++) distances[i] = Math.abs(distances[i]);
  return hits;
}

/** A second look at the chosen distances, for their sign. Past the edge of a partial reference they become NaN. */
export function review(gauge: Gauge, points: Float32Array, distances: Float32Array, chosen: Uint32Array): void {
  const { reference } = gauge;
  resign(gauge, points, distances, chosen);
  if (gauge.isClosed || (reference.mesh && !reference.open)) return;
  const some = gatherPoints(points, chosen);
  const found = deviationsFrom(reference, { points: some, normals: new Float32Array(some.length) }, Infinity);
  for (const [n, i] of chosen.entries()) {
    const disc = found.discs[n];
    // A point may be past a mesh's edge and still over the last disc.
    const isBeside = reference.boundary[disc] === 1 && Math.abs(found.heights[n]) < 0.7 * distances[i];
    if (isBeside || (reference.open && isPastEdge(reference, found, n))) distances[i] = Number.NaN;
  }
}
