import { indicesWhere } from '../geometry/sample.ts';
import type { Transform } from '../geometry/transform.ts';
import { type Pair, placement } from '../register/align.ts';
import { type Deviations, deviationsFrom, isPastEdge, moveDiscs } from '../surface/deviation.ts';
import { bulkOf, evenGaps, piecesOf, type Spread, sharedGaps, spreadOf } from './gaps.ts';
import { measureSight, type Sight } from './sight.ts';
import { measureSoftness, type Softness } from './softness.ts';

/** What each disc of the probe says about a pose. */
export const FITS = 0;
/** Past the edge of a partial reference, or a lone spike: it says nothing. */
export const UNSEEN = 1;
/** Plainly not on the reference. */
export const CONFLICTS = 2;
/** Far off, and perhaps something else, such as a hand or a bit of the background. */
export const CLUTTER = 3;

/** How a probe lies on a reference, both ways. Lengths are in the reference's radii. */
export interface Measurement extends Deviations, Spread, Sight {
  pair: Pair;
  motion: Transform;
  /** FITS, UNSEEN, CONFLICTS or CLUTTER for each disc of the probe. */
  states: Uint8Array;
  /** The shares of the probe's discs in each state. */
  shares: number[];
  /** The bulk of the gaps as they are, in radii of the probe. */
  coarseness: number;
  isOneView: boolean;
  /** How far the worse of the two scanners errs, going by the scans alone. */
  error: number;
  /** The noise of both surfaces together. */
  noise: number;
  /** Only a sheet is tried as a soft object. */
  softness?: Softness;
}

/** In radii: no scanner's scale, and no made part, is truer to the design than this. */
const LEAST_ERROR = 0.0004;
/** In radii. A disc that is farther off need not belong to the object. */
const CLUTTER_GAP = 0.12;
/** In radii. However noisy a scan is, no more than this is put down to its noise. */
const MAX_NOISE = 0.025;
/** In errors. The bulk of a true scan's gaps is smaller, so a larger one is no measure of the scanner. */
const MAX_BULK = 5;
/** In allowances: a disc that is farther from the other surface is not on it. */
const REACH = 3;

/** The gap that most of this scan would be within if it showed the reference. */
export const allowanceOf = ({ bulk, error }: Pick<Measurement, 'bulk' | 'error'>): number =>
  Math.min(bulk, MAX_BULK * error);

/** The discs of a very sparse cloud are so wide that they close any gap. Its error still shows how little it can tell. */
const coarsenessOf = (bulk: number, error: number): number => Math.max(bulk, Math.min(2 * error, 4 * bulk));

/** Measures the probe against the reference, and the reference against the probe. */
export function measure(pair: Pair, motion: Transform): Measurement {
  const { probe, reference, ratio } = pair;
  const error = Math.hypot(Math.max(ratio * probe.scannerError, reference.scannerError), LEAST_ERROR);
  const noise = Math.min(Math.hypot(ratio * probe.noise, reference.noise), MAX_NOISE);
  const onto = placement(pair, motion);
  const placed = moveDiscs(probe, onto);
  const deviations = deviationsFrom(reference, placed, Math.max(1.5 * noise, error));

  const states = setAside(pair, deviations);
  const compared = indicesWhere(states.length, (i) => states[i] === FITS);
  const gaps = evenGaps(pair, deviations, compared);
  const spread = spreadOf(probe, gaps, compared);
  const reach = REACH * allowanceOf({ ...spread, error });
  for (const i of reference.open ? compared : []) {
    if (deviations.gaps[i] > reach && reference.boundary[deviations.discs[i]]) states[i] = UNSEEN;
  }
  const far = compared.filter((i) => gaps[i] > reach);
  for (const [at, shared] of sharedGaps(probe, gaps, far).entries())
    states[far[at]] = shared > reach ? CONFLICTS : UNSEEN;
  const shares = [0, 0, 0, 0];
  for (let i = 0; i < states.length; i++) shares[states[i]] += 1 / states.length;

  const sight = measureSight(pair, onto, deviations.discs, reach);
  const softness = reference.open ? measureSoftness(placed, reference, deviations, compared, noise) : undefined;
  const scan = {
    coarseness: coarsenessOf(bulkOf(deviations.gaps, compared), error) / ratio,
    isOneView: probe.viewpoint !== undefined,
    error,
    noise,
  };
  return { pair, motion, ...scan, ...deviations, ...spread, ...sight, states, shares, softness };
}

/** Marks the discs that say nothing of the object's shape: those past the reference's edge, and clutter. */
function setAside({ probe, reference }: Pair, deviations: Deviations): Uint8Array {
  const { discs, gaps } = deviations;
  const states = new Uint8Array(gaps.length);
  const far = indicesWhere(gaps.length, (i) => gaps[i] > CLUTTER_GAP);
  if (reference.open) {
    for (const i of far) states[i] = reference.boundary[discs[i]] ? UNSEEN : CLUTTER;
    for (let i = 0; i < gaps.length; i++) if (isPastEdge(reference, deviations, i)) states[i] = UNSEEN;
  } else if (far.length > 0) {
    // On a solid, whatever is joined to the object is part of it.
    const pieces = piecesOf(probe);
    const isObject = new Uint8Array(gaps.length);
    for (let i = 0; i < gaps.length; i++) if (gaps[i] <= CLUTTER_GAP) isObject[pieces[i]] = 1;
    for (const i of far) if (!isObject[pieces[i]]) states[i] = CLUTTER;
  }
  return states;
}
