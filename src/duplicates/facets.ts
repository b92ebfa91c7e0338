import { dotAt, sumOf, triangleAreas, writeAreaVector } from '../geometry/measure.ts';
import { spatialOrder } from '../geometry/neighbours.ts';
import { firstEquals } from '../geometry/repeats.ts';
import { gatherPoints, gatherTriangles, gatherValues, indicesWhere } from '../geometry/sample.ts';
import { movePoints, type Transform } from '../geometry/transform.ts';
import { kernels, output } from '../kernels/runtime.ts';
import { perSurface } from '../surface/derived.ts';
import type { CentredMesh } from './centred.ts';

// Two meshes of one object agree exactly on its flat faces. On curved ones they differ by the sag of their facets.

/** Facets that meet at a sharper angle than this, in radians, form an edge of the object rather than a curve. */
const SHARPEST_CURVE = 0.55;
/** In radii. Facets that would sag more are taken for faces of the object itself. */
const MAX_SAG = 0.012;
/** A surface is tried at about this many points besides its triangles' corners and centres. */
const SAMPLES = 4000;
const LEAF_TRIANGLES = 4;

export interface Facets {
  points: Float32Array;
  triangles: Uint32Array;
  /** In radii: how far each triangle may lie from a curved surface that it stands for. */
  sags: Float32Array;
  area: number;
}

export function facetsOf({ points, triangles }: CentredMesh): Facets & { areas: Float64Array; meanSag: number } {
  const areas = triangleAreas(points, triangles);
  const vectors = new Float64Array(6);
  const sags = new Float32Array(areas.length);
  const nextCorner = (side: number): number => triangles[side % 3 === 2 ? side - 2 : side + 1];
  const edges = new Uint32Array(3 * triangles.length);
  for (let side = 0; side < triangles.length; side++) {
    edges[3 * side] = Math.min(triangles[side], nextCorner(side));
    edges[3 * side + 1] = Math.max(triangles[side], nextCorner(side));
  }
  const twins = firstEquals(edges);
  for (let side = 0; side < twins.length; side++) {
    if (twins[side] === side) continue;
    const t = Math.floor(side / 3);
    const u = Math.floor(twins[side] / 3);
    let square = 0;
    for (let k = 0; k < 3; k++) square += (points[3 * triangles[side] + k] - points[3 * nextCorner(side) + k]) ** 2;
    writeAreaVector(points, triangles, t, vectors, 0);
    writeAreaVector(points, triangles, u, vectors, 1);
    const angle = Math.acos(Math.min(1, Math.abs(dotAt(vectors, 0, vectors, 1)) / (areas[t] * areas[u])));
    // A chord of width w that turns by θ from the next lies wθ/8 below its arc.
    const sag = (angle * Math.min(areas[t], areas[u])) / (4 * Math.sqrt(square));
    if (angle > SHARPEST_CURVE || sag > MAX_SAG) continue;
    sags[t] = Math.max(sags[t], sag);
    sags[u] = Math.max(sags[u], sag);
  }
  const area = sumOf(areas);
  return {
    points,
    triangles,
    sags,
    area,
    areas,
    meanSag: areas.reduce((sum, each, t) => sum + each * sags[t], 0) / area,
  };
}

/** Some of the facets, in the order of `chosen`. */
const someFacets = <Kind extends Facets>(facets: Kind, chosen: Uint32Array): Kind => ({
  ...facets,
  triangles: gatherTriangles(facets.triangles, chosen),
  sags: gatherValues(facets.sags, chosen),
});

/** A few facets that are quick to move and to try. */
export function glanceAt(facets: Facets, chosen: Uint32Array): Facets {
  const { triangles, sags } = someFacets(facets, chosen);
  return {
    points: gatherPoints(facets.points, triangles),
    triangles: triangles.map((_, i) => i),
    sags,
    area: Infinity,
  };
}

/** Facets in spatial order, under the boxes of kernels/triangles.ts. */
export interface BoxedFacets extends Facets {
  boxes: Float32Array;
  meanSag: number;
}

const treeArguments = ({ points, triangles, sags }: Facets, boxes: Float32Array) =>
  [points, triangles, sags, sags.length, boxes.length / 16] as const;

export const boxedFacetsOf = perSurface((centred: CentredMesh): BoxedFacets => {
  const { points, triangles } = centred;
  const centres = new Float32Array(triangles.length);
  for (let i = 0; i < triangles.length; i++) {
    for (let k = 0; k < 3; k++) centres[i - (i % 3) + k] += points[3 * triangles[i] + k];
  }
  const { areas: _, ...facets } = facetsOf(centred);
  const ordered = someFacets(facets, spatialOrder(centres));
  const boxes = new Float32Array(16 * 2 ** Math.max(0, Math.ceil(Math.log2(ordered.sags.length / LEAF_TRIANGLES))));
  kernels.boxTriangles(...treeArguments(ordered, boxes), output(boxes));
  return { ...ordered, boxes };
});

/** The triangles of `own` that, after `motion`, stray from `other` by more than `slack` and the sag of both. */
export function uncovered(own: Facets, motion: Transform, other: BoxedFacets, slack: number): Uint32Array {
  const marks = new Uint8Array(own.sags.length);
  const source = [movePoints(own.points, motion), own.triangles, own.sags, marks.length] as const;
  const target = [...treeArguments(other, other.boxes), other.boxes] as const;
  kernels.markUncovered(...target, ...source, slack, own.area / SAMPLES, output(marks));
  return indicesWhere(marks.length, (t) => marks[t] === 1);
}
