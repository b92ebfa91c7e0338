import { dotAt, sumOf, triangleAreas, writeAreaVector } from '../geometry/measure.ts';
import { firstEquals } from '../geometry/repeats.ts';
import { gatherPoints, gatherValues, indicesWhere } from '../geometry/sample.ts';
import { invert, movePoints, type Transform } from '../geometry/transform.ts';
import { nearestTriangles } from '../geometry/triangle-tree.ts';
import { allMarks } from '../inspect/marks.ts';
import { indicesBetween, magnitudeAt } from '../inspect/ranks.ts';
import { openSolid, type Solid } from '../inspect/solid.ts';
import { perSurface } from '../surface/derived.ts';
import type { CentredMesh } from './centred.ts';

// Two meshes of one object agree exactly on its flat faces. On curved ones they differ by the sag of their facets.

/** Facets that meet at a sharper angle than this, in radians, form an edge rather than a curve: twelve sides do. */
const SHARPEST_CURVE = 0.505;
/** In radii. Facets that would sag more are taken for faces of the object itself. */
const MAX_SAG = 0.012;
export const EVEN_MARKS = 4000;

interface Facets {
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
    sags,
    area,
    areas,
    meanSag: areas.reduce((sum, each, t) => sum + each * sags[t], 0) / area,
  };
}

/** A mesh under the triangle tree, with the marks at which it is tried against another. */
export interface Faceted extends Solid {
  /** By place in the tree. */
  sags: Float32Array;
  meanSag: number;
  mostSag: number;
  /** Those that cover it evenly come first. */
  marks: Float32Array;
}

export const facetedOf = perSurface((centred: CentredMesh): Faceted => {
  const { sags, meanSag, area } = facetsOf(centred);
  const solid = openSolid({ positions: centred.points, triangles: centred.triangles, area });
  return {
    ...solid,
    sags: gatherValues(sags, solid.tree.order),
    meanSag,
    mostSag: magnitudeAt(sags, 1),
    marks: allMarks(solid, EVEN_MARKS).points,
  };
});

/** Those of `points` that lie farther from a mesh than `slack` and its sag. */
export function pointsOff(points: Float32Array, { tree, sags }: Faceted, slack: number): Uint32Array {
  const { distances, places } = nearestTriangles(tree, points);
  return indicesWhere(distances.length, (i) => Math.abs(distances[i]) > slack + sags[places[i]]);
}

/** The sag of each of these facets, or 0 if the other mesh has that very facet, which then stands for no curve. */
function openSags(mesh: Faceted, places: Uint32Array, motion: Transform, other: Faceted, slack: number): Float32Array {
  const { positions, triangles, tree } = mesh;
  const tried = new Float32Array(12 * places.length);
  for (const [n, place] of places.entries()) {
    for (let i = 0; i < 9; i++) {
      const part = positions[3 * triangles[3 * tree.order[place] + Math.floor(i / 3)] + (i % 3)];
      tried[12 * n + i] = part;
      tried[12 * n + 9 + (i % 3)] += part / 3;
    }
  }
  const { distances } = nearestTriangles(other.tree, movePoints(tried, motion));
  const isShared = (n: number) => distances.subarray(4 * n, 4 * n + 4).every((gap) => Math.abs(gap) < slack / 2);
  return Float32Array.from(places, (place, n) => (isShared(n) ? 0 : mesh.sags[place]));
}

/** Those of `points`, which lie on `own`, that `motion` leaves farther from `other` than `slack` and the sag of both. */
export function strayed(points: Float32Array, own: Faceted, motion: Transform, other: Faceted, slack: number) {
  const { distances, places } = nearestTriangles(other.tree, movePoints(points, motion));
  const plainly = indicesBetween(distances, slack + own.mostSag + other.mostSag);
  if (plainly.length > 0) return gatherPoints(points, plainly);
  const off = indicesBetween(distances, slack);
  const found = gatherPoints(points, off);
  if (off.length === 0) return found;
  const ownSags = openSags(own, nearestTriangles(own.tree, found).places, motion, other, slack);
  const otherSags = openSags(
    other,
    off.map((i) => places[i]),
    invert(motion),
    own,
    slack,
  );
  return gatherPoints(
    found,
    indicesWhere(off.length, (n) => Math.abs(distances[off[n]]) > slack + ownSags[n] + otherSags[n]),
  );
}
