import { ShapeprintError } from '../errors.ts';
import { keepPoints } from '../geometry/clean.ts';
import { quantile } from '../geometry/measure.ts';
import { gaussian, type Random, randomIndices } from '../geometry/random.ts';
import { gatherPoints, MIN_POINTS, sampleShape } from '../geometry/sample.ts';
import type { Positions, Shape } from '../geometry/shape.ts';
import { compose, invert, movePoints, randomRotation, translation, type Vector } from '../geometry/transform.ts';

/** A mesh has no points to halve. This is the size of the report's subsets. */
const MESH_POINTS = 25_000;
/** A partial view keeps from this share of a scan up to all of it. */
const LEAST_KEPT = 0.55;

/** The IIT Indore report's two ways to share out subsets: Type I for each identity, Type II for each scan. */
export type AugmentationType = 1 | 2;

/** How many subsets scan `place` of an identity's `scans` gives. Type I takes the scans in turn. */
export const subsetsOfScan = (type: AugmentationType, subsamples: number, place: number, scans: number): number =>
  type === 2 ? subsamples : Math.max(0, Math.ceil((subsamples - place) / scans));

/** `wanted` of a shape's points, or half of them. */
export function randomSubset(shape: Shape, wanted: number | undefined, random: Random): Positions {
  if (shape.triangles?.length) return sampleShape(shape, wanted ?? MESH_POINTS, random).points;
  const total = shape.positions.length / 3;
  const count = wanted ?? Math.max(MIN_POINTS, Math.ceil(total / 2));
  if (count >= total) {
    throw new ShapeprintError('too-few-points', `it has ${total} points, so subsets of ${count} would not differ.`);
  }
  return gatherPoints(shape.positions, randomIndices(total, count, random).sort(), shape.positions.slice(0, 3 * count));
}

/** A simulated partial view of a cloud: one side of it is lost, and `noise` is added to the rest. */
export function partialView(cloud: Shape, noise: number, random: Random): Shape {
  const anchor = translation(Array.from(cloud.positions.subarray(0, 3)) as Vector);
  const depths = movePoints(cloud.positions, compose(randomRotation(random), invert(anchor))).filter(
    (_, i) => i % 3 === 0,
  );
  const limit = quantile(depths, LEAST_KEPT + (1 - LEAST_KEPT) * random());
  const view = keepPoints(cloud, (i) => depths[i] <= limit);
  return { ...view, positions: Float64Array.from(view.positions, (part) => part + noise * gaussian(random)) };
}
