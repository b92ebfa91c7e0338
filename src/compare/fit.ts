import { quantile } from '../geometry/measure.ts';
import { gatherValues, indicesWhere } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import { compose, IDENTITY, invert, movePoints } from '../geometry/transform.ts';
import { placement } from '../register/align.ts';
import { MIRROR, toUnitSize } from '../surface/surface.ts';
import { resolutionOf, scoreOf } from './decide.ts';
import type { Measurement } from './measure.ts';
import { FITS, UNSEEN } from './measure.ts';
import type { Verdict } from './verdict.ts';

/** How a probe lies on a reference. */
export interface Fit {
  /** From 0 to 1; higher is more alike. A mirror image keeps the score of its best proper pose. */
  score: number;
  /** A row-major 4×4 from the probe's file coordinates onto the reference's, any scale or reflection included. */
  transform: number[];
  /** The factor in `transform`. */
  scale: number;
  /** The probe fits only as a mirror image, which is not a match. */
  mirrored: boolean;
  /** The distance left over the overlap, in the reference's units. */
  rms: number;
  /** The share of the probe that lies on the reference. */
  overlap: number;
  /** The share of the reference's surface that the probe shows. */
  coverage: number;
  /** The smallest difference in shape that this scan could have shown, in the reference's units. */
  resolution: number;
}

/** A verdict, with the factor from the probe's units to the reference's under which it was reached. */
export interface Comparison extends Verdict {
  scale: number;
  mirrored: boolean;
}

export function fitOf(comparison: Comparison): Fit {
  const { pair, motion, gaps, states, shares, odds, coverage, scale, mirrored } = comparison;
  const onto = [invert(toUnitSize(pair.reference)), placement(pair, motion), mirrored ? MIRROR : IDENTITY];
  const fitting = indicesWhere(states.length, (i) => states[i] === FITS);
  const left = fitting.length ? gatherValues(gaps, fitting) : gaps;
  return {
    score: scoreOf(odds),
    transform: [...Array.from(compose(...onto, toUnitSize(pair.probe))), 0, 0, 0, 1],
    scale,
    mirrored,
    rms: pair.reference.radius * Math.sqrt(left.reduce((sum, gap) => sum + gap * gap, 0) / left.length),
    overlap: Math.min(1, shares[FITS]),
    coverage,
    resolution: pair.reference.radius * resolutionOf(comparison),
  };
}

/** The cleaned probe on the reference, in the reference's coordinates and units. */
export interface DeviationMap extends Shape {
  /** Each point's distance from the reference; NaN past the edge of a partial one. */
  deviations: Float32Array;
  p95: number;
  max: number;
}

export function deviationMapOf({ pair, motion, gaps, states }: Measurement): DeviationMap {
  const { probe, reference } = pair;
  const onto = compose(invert(toUnitSize(reference)), placement(pair, motion));
  const deviations = gaps.map((gap, i) => (states[i] === UNSEEN ? Number.NaN : gap * reference.radius));
  const measured = deviations.filter(Number.isFinite);
  return {
    positions: movePoints(probe.points, onto, new Float64Array(probe.points.length)),
    unit: reference.unit,
    deviations,
    p95: quantile(measured, 0.95),
    max: quantile(measured, 1),
  };
}
