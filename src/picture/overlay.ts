import { deviationMapOf } from '../compare/fit.ts';
import type { Measurement } from '../compare/measure.ts';
import { centroid } from '../geometry/measure.ts';
import { nearest, spatialOrder, treeInOrder } from '../geometry/neighbours.ts';
import { gatherPoints } from '../geometry/sample.ts';
import type { Unit } from '../geometry/shape.ts';
import { compose, movePoints, rotationAbout, type Transform } from '../geometry/transform.ts';
import type { Inspection } from '../inspect/inspect.ts';
import { type Pair, placement } from '../register/align.ts';
import { type Picture, pictureOf, presentation } from './discs.ts';

/** A scan on a reference, both posed for viewing and in units of `radius`. */
export interface Overlay {
  scan: Picture;
  reference: Picture;
  /** Each scan disc's distance from the reference, in the reference's units; NaN where it is not measured. */
  deviations: Float32Array;
  /** The reference's root mean square radius, in its units. */
  radius: number;
  unit?: Unit;
}

/** Draws what was measured. */
export function overlayOf(evidence: Measurement): Overlay {
  const { pair, motion } = evidence;
  return drawn(pair, placement(pair, motion), deviationMapOf(evidence).deviations);
}

/** Draws what an inspection measured. Each disc of the scan takes the deviation of the point nearest to it. */
export function overlayOfInspection({ pair, pose, scan, max }: Inspection): Overlay {
  const order = spatialOrder(scan.points);
  const { indices } = nearest(treeInOrder(gatherPoints(scan.points, order)), movePoints(pair.probe.points, pose));
  const sizeAt = (place: number) => pair.reference.radius * Math.min(max, Math.abs(scan.deviations[order[place]]));
  return drawn(pair, pose, Float32Array.from(indices, sizeAt));
}

function drawn({ probe, reference, ratio }: Pair, onto: Transform, deviations: Float32Array): Overlay {
  const front = presentation(reference);
  // One view of a solid may cover only the side that its thumbnail hides.
  const isBehind = probe.open && !reference.open && centroid(movePoints(probe.points, compose(front, onto)))[2] < 0;
  const turn = isBehind ? compose(rotationAbout([1, 0, 0], Math.PI), front) : front;
  const scale = (ratio * reference.radius) / probe.radius;
  return {
    scan: pictureOf(probe, compose(turn, onto), ratio),
    reference: pictureOf(reference, turn),
    deviations,
    radius: reference.radius,
    unit: reference.unit ?? (Math.abs(scale - 1) < 1e-3 ? probe.unit : undefined),
  };
}
