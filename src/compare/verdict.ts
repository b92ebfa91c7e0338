import { indicesWhere } from '../geometry/sample.js';
import {
  equalPoses,
  isBackwards,
  mendPose,
  type Pair,
  type Pose,
  reversed,
  reversedMotion,
  settlePose,
} from '../register/align.js';
import { CLEAN_OUTLINE } from './absence.js';
import { CLUTTER, CONFLICTS, type Evidence, FITS, gatherEvidence, UNSEEN } from './evidence.js';

// Each kind of evidence against a match adds to a cost. A cost of 1, from any mix of kinds, is the default limit.

export const DEFAULT_THRESHOLD = 0.5;

export const scoreOf = (cost: number): number => 1 / (1 + cost);

/** In radii: the general gap that costs 1. Two scans of one soft object stay below it, and look-alikes do not. */
const GENERAL_GAP = 0.009;
/** The share of the noise that is left in a cleaned surface's general gap. */
const NOISE_LEFT = 0.42;
/** The same two for the sine of the angle between the surfaces. Slopes tell soft look-alikes apart better than gaps. */
const GENERAL_TILT = 0.18;
const TILT_LEFT = 0.08;
/** In radii. However noisy a scan is, no more than this is put down to its noise. */
const MAX_NOISE = 0.025;
/** Two scans of a rigid object drift apart by less than this much, and this share of their noise. */
const RIGID_DRIFT = { radii: 0.0004, ofNoise: 0.055 };
/** The share of a rigid probe in conflict that costs about 0.7; a stud on a large plate is twice this. */
const CONFLICT_SHARE = 0.0012;
/** A scanner's errors tail off: for each disc that is slightly off, this many may be well off. A feature has no such tail. */
const ERROR_TAIL = 0.15;
/** Hollows make this share of a reference seem absent from a true scan of it. */
const SHADOWED = { whole: 0.011, view: 0.04 };
const CLUTTER_SHARE = 0.5;
/** With less of the probe on the reference, or more of the reference missing, too little has been compared. */
const MIN_OVERLAP = 0.35;
const MAX_MISSING = 0.85;
/** What a scan that stops short of the reference's outline costs. Scans are often cropped, so it never decides alone. */
const CROP_COST = 0.4;

export interface Verdict extends Evidence {
  cost: number;
  /** The part of the cost that comes from differing all over. */
  unlikeness: number;
}

/** The value that would give the same Cauchy loss if every disc had it: it heeds the best-fitting parts most. */
function typical(values: Float32Array, states: Uint8Array, width: number): number {
  let [closeness, count] = [1e-3, 1e-2];
  for (let i = 0; i < values.length; i++) {
    if (states[i] === UNSEEN || states[i] === CLUTTER) continue;
    closeness += 1 / (1 + (values[i] / width) ** 2);
    count++;
  }
  return width * Math.sqrt(count / closeness - 1);
}

/** From 1 for a rigid object, down to 0 for one whose scans differ all over, where a local difference says little. */
function rigidity({ pair, drift, noise }: Evidence): number {
  return pair.reference.open ? 1 / (1 + (drift / Math.hypot(RIGID_DRIFT.radii, RIGID_DRIFT.ofNoise * noise)) ** 4) : 1;
}

/** The share of the two surfaces that contradicts the other. */
function conflictShare({ shares, strained, missing, lacking, buried }: Evidence): number {
  const standsOff = Math.max(0, shares[CONFLICTS] - ERROR_TAIL * strained);
  const isAbsent = Math.max(0, lacking - SHADOWED.whole);
  // The probe shows surface that the reference covers, and not what covers it.
  const isBare = Math.max(Math.min(buried, lacking), Math.min(buried, missing) - SHADOWED.view);
  return standsOff + isAbsent + isBare;
}

export function costsOf(evidence: Evidence): Record<string, number> {
  const { gaps, tilts, states, shares, missing, noise, pair } = evidence;
  const excused = NOISE_LEFT * Math.min(noise, MAX_NOISE);
  const gap = typical(gaps, states, Math.hypot(0.006, 0.7 * noise));
  const tilt = typical(tilts, states, 0.1);
  return {
    general: (Math.max(0, gap ** 2 - excused ** 2) + 0.02 * gap ** 2) / GENERAL_GAP ** 2,
    slope: ((1 - rigidity(evidence)) * Math.max(0, tilt ** 2 - TILT_LEFT ** 2)) / GENERAL_TILT ** 2,
    local: rigidity(evidence) * Math.log1p(conflictShare(evidence) / CONFLICT_SHARE),
    clutter: (shares[CLUTTER] / CLUTTER_SHARE) ** 4 + (pair.reference.open ? 0 : 2 * shares[CLUTTER]),
    overlap: (MIN_OVERLAP / Math.max(shares[FITS] + shares[CONFLICTS], 0.05)) ** 6,
    missing: (missing / MAX_MISSING) ** 6 + (pair.reference.open ? 0 : CROP_COST * (1 - Math.exp(-missing / 0.06))),
  };
}

function weigh(pair: Pair, { motion }: Pose): Verdict {
  const evidence = gatherEvidence(pair, motion);
  const costs = costsOf(evidence);
  return {
    ...evidence,
    cost: Object.values(costs).reduce((sum, cost) => sum + cost),
    unlikeness: costs.general + costs.slope,
  };
}

/** Settles the best of some rough poses and weighs what is left. */
export function judge(pair: Pair, poses: Pose[]): Verdict {
  if (!isBackwards(pair)) return weigh(pair, settlePose(pair, poses));
  const back = reversed(pair);
  const { motion, cost, unlikeness } = mend(
    judge(
      back,
      poses.map((pose) => ({ ...pose, motion: reversedMotion(pair, pose.motion) })),
    ),
  );
  const evidence = gatherEvidence(pair, reversedMotion(back, motion));
  // The far side of the solid says nothing.
  return {
    ...evidence,
    states: evidence.states.map((state) => (state === CLUTTER ? UNSEEN : state)),
    cost,
    unlikeness,
  };
}

/** Whether a verdict fits nearly everywhere, but not quite: its pose may be a near-symmetry away from the right one. */
function isNearMiss(verdict: Verdict): boolean {
  const { shares, strained, pair } = verdict;
  const misfit = shares[CONFLICTS] + shares[CLUTTER] + strained / 10;
  return shares[FITS] > 0.6 && misfit > CONFLICT_SHARE / 4 && rigidity(verdict) > 0.5 && !isBackwards(pair);
}

/** Whether a verdict on a view fits, but in a pose that should have shown more of the reference. */
const leavesOut = ({ pair, missing, shares }: Verdict): boolean =>
  !pair.reference.open &&
  missing > CLEAN_OUTLINE / 2 &&
  shares[CONFLICTS] + shares[CLUTTER] < CONFLICT_SHARE &&
  shares[FITS] > 0.9;

/** Tries the poses that could remove what is wrong with a verdict that nearly fits. Gives it back if none does. */
export function mend(verdict: Verdict): Verdict {
  const { pair, motion, states, gaps, limit } = verdict;
  let mended = verdict;
  if (isNearMiss(verdict)) {
    const pose = mendPose(
      pair,
      motion,
      indicesWhere(states.length, (i) => states[i] !== UNSEEN && gaps[i] > limit),
    );
    if (pose) mended = best([verdict, judge(pair, [pose])]);
  }
  for (const pose of leavesOut(mended) ? equalPoses(pair, mended) : []) {
    if (leavesOut(mended)) mended = best([mended, judge(pair, [pose])]);
  }
  return mended;
}

export const best = <T extends { cost: number }>(verdicts: T[]): T =>
  verdicts.reduce((a, b) => (b.cost < a.cost ? b : a));

/**
 * Looks only at the discs on which rival verdicts of one probe disagree, where even gaps within the noise limit
 * add up to evidence, and adds to the cost of each verdict that those discs tell against.
 */
export function contrast<T extends Verdict>(rivals: T[]): T[] {
  if (rivals.length < 2) return rivals;
  const losses = rivals.map(({ gaps, states, noise, pair }) => {
    const width = Math.max(1.5 * noise, 0.002);
    return gaps.map((gap, i) =>
      states[i] === UNSEEN && pair.reference.open ? Number.NaN : 1 - 1 / (1 + (gap / width) ** 2),
    );
  });
  const shareAgainst = (own: Float32Array, other: Float32Array): number => {
    let [against, inFavour] = [0, 0];
    for (let i = 0; i < own.length; i++) {
      if (own[i] - other[i] > 0.4) against++;
      else if (other[i] - own[i] > 0.4) inFavour++;
    }
    return Math.max(0, against - 2 * inFavour - 3) / own.length;
  };
  return rivals.map((verdict, i) => {
    const share = Math.max(...losses.map((other) => shareAgainst(losses[i], other)));
    return { ...verdict, cost: verdict.cost + 0.3 * rigidity(verdict) * Math.log1p(share / CONFLICT_SHARE) };
  });
}
