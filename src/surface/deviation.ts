import { gatherPoints } from '../geometry/sample.ts';
import { compose, linearPart, movePoints, scaleOf, scaling, type Transform } from '../geometry/transform.ts';
import { kernels, output } from '../kernels/runtime.ts';
import { treeOf } from './derived.ts';
import type { Surface } from './surface.ts';

export type Oriented = Pick<Surface, 'points' | 'normals'>;

/** Where points lie against a surface, in its units. */
export interface Deviations {
  /** The disc that each point lies closest to. */
  discs: Uint32Array;
  /** Along that disc's normal. */
  heights: Float32Array;
  /** The distance from the disc. */
  gaps: Float32Array;
}

export const gatherDiscs = ({ points, normals }: Oriented, indices: Uint32Array): Oriented => ({
  points: gatherPoints(points, indices),
  normals: gatherPoints(normals, indices),
});

export const moveDiscs = ({ points, normals }: Oriented, transform: Transform): Oriented => ({
  points: movePoints(points, transform),
  normals: movePoints(normals, compose(linearPart(transform), scaling(1 / scaleOf(transform)))),
});

/** A gap up to `goodEnough` is not searched for a closer disc. */
export function deviationsFrom(surface: Surface, { points, normals }: Oriented, goodEnough: number): Deviations {
  const count = points.length / 3;
  const found = { discs: new Uint32Array(count), heights: new Float32Array(count), gaps: new Float32Array(count) };
  const target = [treeOf(surface).nodes, surface.points, surface.normals, surface.cover] as const;
  kernels.measureDeviations(
    ...target,
    points,
    normals,
    count,
    goodEnough,
    Number(surface.open),
    output(found.discs),
    output(found.heights),
    output(found.gaps),
  );
  return found;
}

/** Whether point `i` lies past the edge of a partial surface, which says nothing of what is there. */
export const isPastEdge = ({ boundary }: Surface, { discs, gaps, heights }: Deviations, i: number): boolean =>
  boundary[discs[i]] === 1 && gaps[i] > Math.abs(heights[i]);
