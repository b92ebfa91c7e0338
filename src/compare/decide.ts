import { LIMITS } from './limits.ts';
import { allowanceOf, CLUTTER, CONFLICTS, FITS, type Measurement, UNSEEN } from './measure.ts';
import type { Softness } from './softness.ts';

// The decision weighs "it is this object" against each way in which it might not be, and the odds of those add up.
// Each is even at its limit. A ratio of gaps counts by its fourth or sixth power, and a share of the surface by its square.

export const DEFAULT_THRESHOLD = 0.5;

export const scoreOf = (odds: number): number => 1 / (1 + odds);

export type Limits = typeof LIMITS;

/** What a decision reads of a measurement. */
export type Summary = Omit<Measurement, 'pair' | 'motion' | 'states' | 'discs' | 'gaps' | 'heights'>;

export interface Decision {
  /** Against the probe showing the reference. */
  odds: number;
  /** Why it may not. */
  doubt: 'different' | 'too-little-seen';
}

/** A trained matcher's odds against two scans being of one soft object. */
export type Judge = (measurement: Measurement) => number;

/** In scanner errors: the median gap of a scan that has no fault but that error. */
const LEAST_MEDIAN = 0.7;

/** A rigid object differs all over, over much of it, over a whole face, or in one place. */
const rigidOdds = ({ error, median, bulk, tail, peak }: Summary, limits: Limits): number =>
  (median / error / limits.median) ** 4 +
  (bulk / Math.hypot(median, LEAST_MEDIAN * error) / limits.bulk) ** 6 +
  (tail / bulk / limits.tail) ** 6 +
  (peak / tail / limits.peak) ** 4;

/** Gaps that are a large share of the scan's size leave room for many objects. */
const coarseOdds = ({ coarseness }: Summary, limits: Limits): number => (coarseness / limits.coarseness) ** 4;

/** Noise explains part of the gap and of the tilt between two scans of a soft object. */
function softOdds({ gap, tilt }: Softness, noise: number, limits: Limits): number {
  const beyond = (value: number, excused: number): number => Math.max(value ** 2 - excused ** 2, (value / 7) ** 2);
  return (
    beyond(gap, limits.gapOfNoise * noise) / limits.softGap ** 2 +
    beyond(tilt, limits.tiltOfNoise) / limits.softTilt ** 2
  );
}

/** From 1 for a rigid object, down to 0 for one whose scans drift apart all over, where a local difference says little. */
export const rigidity = ({ softness, noise }: Summary, limits: Limits = LIMITS): number =>
  softness ? 1 / (1 + (softness.drift / Math.hypot(limits.drift, limits.driftOfNoise * noise)) ** 4) : 1;

type Doubts = [different: number, unseen: number];

function doubtsOnSolid(summary: Summary, limits: Limits): Doubts {
  const { missing, pierced, bare, grip, isOneView, coarseness } = summary;
  // Part of a view may have been hidden. But if the rest could slide, only its outline tells it from a smaller object.
  const mayBeHidden = isOneView ? (limits.hidden * grip) / (grip + limits.grip) : 0;
  // A coarse scanner smooths small bosses away.
  const bareOdds = (bare / limits.bare) ** 2 / coarseness;
  return [
    rigidOdds(summary, limits) + (pierced / limits.pierced) ** 2 + bareOdds,
    coarseOdds(summary, limits) + (missing / (limits.missing + mayBeHidden)) ** 2,
  ];
}

/** A sheet may be a scan of a rigid object or of a soft one, and the probe need cover only part of it. */
function doubtsOnSheet(summary: Summary, softness: Softness, trained: number, limits: Limits): Doubts {
  const { shares, missing, noise } = summary;
  const soft = Math.min(softOdds(softness, noise, limits), trained) ** 2;
  const weight = rigidity(summary, limits);
  // A depth camera's errors drift as soft tissue does, and are far larger. Its views must agree in outline too.
  const coarse =
    rigidOdds({ ...summary, error: limits.errorOnSheet * summary.error }, limits) +
    coarseOdds(summary, limits) +
    ((missing + shares[UNSEEN]) / limits.hidden) ** 2;
  const overlap = Math.max(shares[FITS] + shares[CONFLICTS], 0.05);
  return [
    Math.min(
      // Where that reading plainly fails, it must not reorder the candidates for a noisy scan of a soft object.
      Math.max(coarse, coarse ** 6 / 6),
      weight * Math.log2(1 + rigidOdds(summary, limits) + coarseOdds(summary, limits)) + (1 - weight) * soft,
    ),
    (limits.overlap / overlap) ** 6 + (missing / limits.missingFromSheet) ** 6,
  ];
}

/** `trained` is what a trained matcher makes of the pair. It can speak for a soft object, and never against one. */
export function decide(summary: Summary, trained = Infinity, limits: Limits = LIMITS): Decision {
  const { softness, shares } = summary;
  const [shape, unseen] = softness ? doubtsOnSheet(summary, softness, trained, limits) : doubtsOnSolid(summary, limits);
  const different = shape + (shares[CLUTTER] / limits.clutter) ** 4;
  return { odds: different + unseen, doubt: different >= Math.min(1, unseen) ? 'different' : 'too-little-seen' };
}

/** In the reference's radii: the height of the smallest feature that would have spoilt a match with this scan. */
export function resolutionOf(summary: Summary): number {
  const rigid = LIMITS.peak * Math.min(summary.tail, LIMITS.tail * allowanceOf(summary));
  return Math.max(rigid, (1 - rigidity(summary)) * LIMITS.softGap);
}

export const best = <T extends { odds: number }>(verdicts: T[]): T =>
  verdicts.reduce((a, b) => (b.odds < a.odds ? b : a));
