import { quantile } from '../geometry/measure.js';
import type { Unit } from '../geometry/shape.js';
import { compose, invert, scaleOf, type Transform } from '../geometry/transform.js';
import { deviationsFrom, isPastEdge, moveDiscs } from '../match/deviation.js';
import { type Surface, toUnitSize } from '../match/surface.js';
import { type Picture, pictureOf, presentation } from './discs.js';

/** A scan on a reference, both posed for viewing and in units of `radius`. */
export interface Overlay {
  scan: Picture;
  reference: Picture;
  /** Each scan disc's distance from the reference, in the reference's units; NaN past the edge of a partial one. */
  deviations: Float32Array;
  /** The reference's root mean square radius, in its units. */
  radius: number;
  unit?: Unit;
}

/** Places a scan by the `transform` of a fit. Of several scans of one object, takes the one that it lies closest on. */
export function overlayOf(scan: Surface, references: Surface[], transform: Transform): Overlay {
  const trials = references.map((reference) => {
    const onto = compose(toUnitSize(reference), transform, invert(toUnitSize(scan)));
    const found = deviationsFrom(reference, moveDiscs(scan, onto), 0);
    return { reference, onto, found, gap: reference.radius * quantile(found.gaps, 0.5) };
  });
  const { reference, onto, found } = trials.reduce((a, b) => (b.gap < a.gap ? b : a));
  const turn = presentation(reference);
  return {
    scan: pictureOf(scan, compose(turn, onto), scaleOf(onto)),
    reference: pictureOf(reference, turn),
    deviations: found.gaps.map((gap, i) => (isPastEdge(reference, found, i) ? Number.NaN : gap * reference.radius)),
    radius: reference.radius,
    unit: reference.unit ?? (Math.abs(scaleOf(transform) - 1) < 1e-3 ? scan.unit : undefined),
  };
}
