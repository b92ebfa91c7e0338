import { quantile } from '../geometry/measure.ts';
import { buildTree, nearest } from '../geometry/neighbours.ts';
import { fitPatches } from '../geometry/normals.ts';
import { evenIndices, gatherPoints, gatherValues } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import { compose, movePoints, type Transform } from '../geometry/transform.ts';
import type { Reference } from '../surface/readings.ts';
import { toUnitSize } from '../surface/surface.ts';

/** A shape to draw as it is: by its triangles, or else by a dot at each point. */
export interface Body {
  points: Float32Array;
  triangles?: Uint32Array;
  /** A normal of either sign for each dot, 127 long. */
  normals?: Int8Array;
  /** The radius at which the dots close the surface. */
  dot?: number;
  deviations?: Float32Array;
}

/** More points than a screen has pixels show nothing more. */
const MAX_DOTS = 2_000_000;
/** Planes are fitted to an even share of a large cloud, and lend their normals to the points near them. */
const PLANES = { count: 60_000, points: 12 };
/** Dots of this many times their share of the area leave 2% of a random scatter open. */
const COVER = 4;

export function dotsOf(all: Float32Array, values?: Float32Array): Body {
  if (all.length === 0) return { points: all, normals: new Int8Array(), dot: 0, deviations: values };
  const kept = evenIndices(all.length / 3, MAX_DOTS);
  const points = gatherPoints(all, kept);
  const tree = buildTree(gatherPoints(points, evenIndices(kept.length, PLANES.count)));
  const planes = fitPatches(tree, tree.points, { minPoints: PLANES.points });
  const { indices } = nearest(tree, points);
  const normals = new Int8Array(points.length);
  for (let i = 0; i < normals.length; i++) normals[i] = 127 * planes.normals[3 * indices[(i / 3) | 0] + (i % 3)];
  const inPatch = (PLANES.points * points.length) / tree.points.length;
  const dot = quantile(planes.radii, 0.5) * Math.sqrt(COVER / inPatch);
  return { points, normals, dot, deviations: values && gatherValues(values, kept) };
}

export function bodyOf({ positions, triangles }: Shape, placement: Transform): Body {
  const points = movePoints(positions, placement);
  return triangles?.length ? { points, triangles } : dotsOf(points);
}

/** A reference by its own triangles, if they are at hand. `placement` starts from its surface's coordinates. */
export const enrolledBody = (reference: Reference, placement: Transform): Body =>
  reference.mesh
    ? bodyOf(reference.mesh, compose(placement, toUnitSize(reference)))
    : dotsOf(movePoints(reference.points, placement));
