import { keepPoints } from '../geometry/clean.ts';
import { quantile } from '../geometry/measure.ts';
import { buildTree, nearest, thin, treeInOrder } from '../geometry/neighbours.ts';
import { gatherPoints, indicesWhere } from '../geometry/sample.ts';
import { DisjointSets } from '../geometry/sets.ts';
import type { Shape } from '../geometry/shape.ts';
import { movePoints } from '../geometry/transform.ts';
import { findPlanes, heightOver, markPlane, type Plane } from './background.ts';
import { type Image, imagesOf } from './image.ts';

/** In thicknesses of the floor. A scanner blurs it a little way up what stands on it. */
const CLEARANCE = 2;
/** In pixels: things that are closer, seen from above, are one object. */
const GAP = 5;
const NEIGHBOURS = 12;
/** An object has at least this many points, and this share of the scene's. */
const SMALLEST = { points: 100, share: 0.001 };
const FLOOR_SHARE = 0.08;
/** A plane is a wall if it is this wide for the floor's width. */
const WALL = 0.6;

/** The plane with things in front of it that holds most of the scene, from whichever side shows them. */
function floorOf(scene: Shape): { image: Image; floor: Plane; planes: Plane[] } | undefined {
  const sides = imagesOf(scene).flatMap((image) => {
    const planes = findPlanes(image);
    const floor = planes.find(({ share, standing }) => share > FLOOR_SHARE && standing > SMALLEST.share);
    return floor ? [{ image, floor, planes }] : [];
  });
  return sides.sort((a, b) => b.floor.share * b.floor.standing - a.floor.share * a.floor.standing)[0];
}

/** The objects that stand apart on a floor or table, the largest first, in the scene's coordinates. */
export function splitScene(scene: Shape): Shape[] {
  const found = floorOf(scene);
  if (!found) return [];
  const { image, floor, planes } = found;
  const least = WALL * markPlane(image, floor, 0);
  const walls = planes.filter((plane) => plane !== floor && markPlane(image, plane, least) > least);
  const points = movePoints(scene.positions, image.toCamera);
  const clearanceOver = (plane: Plane, i: number): number =>
    heightOver(plane, points, 3 * i) / (plane.thickness * points[3 * i + 2]);
  const standing = indicesWhere(
    points.length / 3,
    (i) =>
      points[3 * i + 2] > 0 &&
      clearanceOver(floor, i) > CLEARANCE &&
      walls.every((wall) => Math.abs(clearanceOver(wall, i)) > CLEARANCE),
  );
  if (standing.length < SMALLEST.points) return [];

  const plan = gatherPoints(points, standing);
  const gap =
    (GAP *
      quantile(
        plan.filter((_, i) => i % 3 === 2),
        0.5,
      )) /
    image.focalLength;
  for (let at = 0; at < plan.length; at += 3) {
    const height = heightOver(floor, plan, at);
    for (let k = 0; k < 3; k++) plan[at + k] -= height * floor.normal[k];
  }
  const objectOf = new Int32Array(points.length / 3).fill(-1);
  const { sets, places } = clustersOf(plan, gap);
  for (let at = 0; at < standing.length; at++) objectOf[standing[at]] = places[at];
  // A mesh's triangles may be far longer than the gap.
  const { triangles = [] } = scene;
  for (let at = 0; at < triangles.length; at++) {
    const [a, b] = [objectOf[triangles[at]], objectOf[triangles[at % 3 === 2 ? at - 2 : at + 1]]];
    if (a >= 0 && b >= 0) sets.join(a, b);
  }
  const sizes = new Map<number, number>();
  for (const i of standing) {
    objectOf[i] = sets.rootOf(objectOf[i]);
    sizes.set(objectOf[i], (sizes.get(objectOf[i]) ?? 0) + 1);
  }
  return [...sizes]
    .filter(([, size]) => size >= Math.max(scene.triangles ? 4 : SMALLEST.points, SMALLEST.share * objectOf.length))
    .sort((a, b) => b[1] - a[1])
    .map(([object]) => keepPoints(scene, (i) => objectOf[i] === object));
}

/** Joins points that are within `gap` of each other, through a few that stand for the rest. */
function clustersOf(points: Float32Array, gap: number): { sets: DisjointSets; places: Int32Array } {
  const all = buildTree(points);
  const few = treeInOrder(gatherPoints(all.points, thin(all, gap / 2)));
  const sets = new DisjointSets(few.points.length / 3);
  sets.joinNeighbours(nearest(few, few.points, NEIGHBOURS, 1.5 * gap).indices);
  return { sets, places: nearest(few, points).indices };
}
