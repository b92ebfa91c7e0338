import { sumOf, triangleAreas } from '../geometry/measure.ts';
import { gatherPoints, gatherTriangles, indicesWhere } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import { movePoints, type Transform } from '../geometry/transform.ts';
import { buildTriangleTree, type TriangleTree, windingsAt, withTriangles } from '../geometry/triangle-tree.ts';
import { evenMarks, featureMarks, lifted, type Marks, type Mesh } from './marks.ts';

/** A mesh that is ready for exact distances. */
export interface Solid extends Mesh {
  tree: TriangleTree;
  area: number;
  /** It has an inside, and its triangles face out of that. Only then have distances a sign. */
  isClosed: boolean;
}

/** In radii: a step that leaves a face, and passes no other. */
const HAIR = 2e-5;
/** In squared radii. A smaller triangle is a collapsed one, which rounding has opened. */
const MIN_AREA = 1e-13;
const LINES = 600;
/** The share of lines through a mesh that may leak, as through a crack, if it is to have an inside. */
const MAX_LEAKS = 0.05;
/** A larger share of lines that cross evenly but do not cancel is put down to triangles that face the wrong way. */
const MAX_CONTRARY = 0.01;

/** The triangles that have an area, after a move to about unit radius. */
export function meshOf({ positions, triangles }: Shape, toUnit: Transform): Mesh & { area: number } {
  const points = movePoints(positions, toUnit);
  const areas = triangleAreas(points, triangles as Uint32Array);
  const kept = indicesWhere(areas.length, (t) => areas[t] > MIN_AREA);
  return { positions: points, triangles: gatherTriangles(triangles as Uint32Array, kept), area: sumOf(areas) };
}

export const openSolid = (mesh: Mesh & { area: number }): Solid => ({
  ...mesh,
  tree: buildTriangleTree(mesh.positions, mesh.triangles),
  isClosed: false,
});

/** Tells by lines through the mesh whether it has an inside. Files may face some or all of their triangles inwards. */
export function solidOf(mesh: Mesh & { area: number }): Solid {
  const solid = openSolid(mesh);
  const marks = evenMarks(mesh, LINES);
  const [outer, inner] = [lifted(marks, HAIR), lifted(marks, -HAIR)];
  const [ahead, back, behind] = withTriangles(solid.tree, () => [
    windingsAt(solid.tree, outer),
    windingsAt(solid.tree, outer, -1),
    windingsAt(solid.tree, inner),
  ]);
  const share = (holds: (i: number) => boolean): number => indicesWhere(LINES, holds).length / LINES;
  // A sheet that is drawn from both sides leaks nowhere, but has nothing behind it.
  const leaks = share((i) => (ahead[i] - back[i]) % 2 !== 0);
  if (leaks > MAX_LEAKS || share((i) => behind[i] === ahead[i]) > 0.5) return solid;
  const isContrary = share((i) => ahead[i] !== back[i]) > leaks + MAX_CONTRARY;
  if (!isContrary && share((i) => ahead[i] < 0 && back[i] < 0) === 0) return { ...solid, isClosed: true };
  const triangles = mesh.triangles.slice();
  for (const [t, winding] of windingsAt(solid.tree, lifted(featureMarks(mesh, false), HAIR)).entries()) {
    if (isContrary ? winding % 2 !== 0 : winding < 0) triangles.subarray(3 * t, 3 * t + 3).reverse();
  }
  return { ...openSolid({ ...mesh, triangles }), isClosed: true };
}

/** 1 for each mark that lies inside the solid, as where two of a model's bodies are pushed into each other. */
export function buriedMarks({ tree, isClosed }: Solid, marks: Marks, clearance = HAIR): Uint8Array {
  const buried = new Uint8Array(marks.points.length / 3);
  if (isClosed)
    for (const [i, winding] of windingsAt(tree, lifted(marks, clearance)).entries()) buried[i] = +(winding > 0);
  return buried;
}

/** Gives the chosen distances the sign of their points' windings, which holds beside a buried face too. */
export function resign({ tree, isClosed }: Solid, points: Float32Array, distances: Float32Array, chosen: Uint32Array) {
  if (!isClosed) return;
  const windings = windingsAt(tree, gatherPoints(points, chosen));
  for (const [n, i] of chosen.entries()) distances[i] = Math.abs(distances[i]) * (windings[n] > 0 ? -1 : 1);
}
