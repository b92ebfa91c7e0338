import { type Bounds, bounds } from '../geometry/measure.ts';
import { firstEquals } from '../geometry/repeats.ts';
import { gatherPoints } from '../geometry/sample.ts';
import { DisjointSets } from '../geometry/sets.ts';
import type { Positions, Shape } from '../geometry/shape.ts';
import { movePoints, translation, type Vector } from '../geometry/transform.ts';
import { LARGE_MESH } from './proportions.ts';

// The parts on a build plate: a mesh's connected shells, joined where their boxes touch, as the bodies of one part do.

/** A mesh with more shells is a soup of triangles, and one with more pieces is no build plate. */
const MOST = { shells: 2000, pieces: 200 };
/** As a share of the mesh's size: boxes that are nearer than this touch. */
const TOUCHING = 1e-4;
const SLICES = 512;

/** Whether some slice across an axis holds no vertex. That rules out most large meshes at little cost. */
function hasEmptySlice(positions: Positions, { min, max }: Bounds): boolean {
  return [0, 1, 2].some((k) => {
    const [held, perLength] = [new Uint8Array(SLICES + 1), SLICES / (max[k] - min[k])];
    for (let i = k; i < positions.length; i += 3) held[((positions[i] - min[k]) * perLength) | 0] = 1;
    return perLength < Infinity && held.subarray(0, SLICES).includes(0);
  });
}

function shellsOf(points: Float32Array, triangles: Uint32Array): number[][] | undefined {
  const joined = new DisjointSets(firstEquals(new Uint32Array(points.buffer)));
  for (let t = 0; t < triangles.length; t += 3) {
    for (let k = 1; k < 3; k++) joined.join(triangles[t + k], triangles[t]);
  }
  const shells = new Map<number, number[]>();
  for (let t = 0; t < triangles.length; t += 3) {
    shells
      .getOrInsertComputed(joined.rootOf(triangles[t]), () => [])
      .push(triangles[t], triangles[t + 1], triangles[t + 2]);
    if (shells.size > MOST.shells) return undefined;
  }
  return [...shells.values()];
}

/** The mesh's separate pieces, in the file's coordinates; none unless it has several. */
export function piecesOf({ positions, triangles, unit }: Shape): Shape[] {
  if (!triangles?.length) return [];
  const whole = bounds(positions);
  if (triangles.length > 3 * LARGE_MESH && !hasEmptySlice(positions, whole)) return [];
  const points = movePoints(positions, translation(whole.min.map((low) => -low) as Vector));
  const shells = shellsOf(points, triangles) ?? [];
  if (shells.length < 2) return [];
  const slack = TOUCHING * Math.hypot(...whole.max.map((high, k) => high - whole.min[k]));
  const touch = (a: Bounds, b: Bounds) =>
    a.min.every((low, k) => low <= b.max[k] + slack && b.min[k] <= a.max[k] + slack);
  let pieces: { box: Bounds; corners: number[] }[][] = [];
  for (const corners of shells) {
    const shell = { box: bounds(gatherPoints(points, corners)), corners };
    const { near = [], far = [] } = Object.groupBy(pieces, (piece) =>
      piece.some(({ box }) => touch(box, shell.box)) ? 'near' : 'far',
    );
    pieces = [...far, [...near.flat(), shell]];
  }
  if (pieces.length < 2 || pieces.length > MOST.pieces) return [];
  return pieces.map((piece) => {
    const corners = piece.flatMap((shell) => shell.corners);
    const own =
      positions instanceof Float32Array ? new Float32Array(3 * corners.length) : new Float64Array(3 * corners.length);
    return {
      positions: gatherPoints(positions, corners, own),
      triangles: new Uint32Array(corners.length).map((_, i) => i),
      unit,
    };
  });
}
