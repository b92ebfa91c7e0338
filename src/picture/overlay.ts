import { deviationMapOf } from '../compare/fit.ts';
import type { Measurement } from '../compare/measure.ts';
import { centroid } from '../geometry/measure.ts';
import type { Unit } from '../geometry/shape.ts';
import { compose, movePoints, rotationAbout } from '../geometry/transform.ts';
import { placement } from '../register/align.ts';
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
  const { probe, reference, ratio } = evidence.pair;
  const onto = placement(evidence.pair, evidence.motion);
  const front = presentation(reference);
  // One view of a solid may cover only the side that its thumbnail hides.
  const isBehind = probe.open && !reference.open && centroid(movePoints(probe.points, compose(front, onto)))[2] < 0;
  const turn = isBehind ? compose(rotationAbout([1, 0, 0], Math.PI), front) : front;
  const scale = (ratio * reference.radius) / probe.radius;
  return {
    scan: pictureOf(probe, compose(turn, onto), ratio),
    reference: pictureOf(reference, turn),
    deviations: deviationMapOf(evidence).deviations,
    radius: reference.radius,
    unit: reference.unit ?? (Math.abs(scale - 1) < 1e-3 ? probe.unit : undefined),
  };
}
