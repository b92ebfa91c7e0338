import { indicesWhere } from '../geometry/sample.ts';
import {
  equalPoses,
  furtherPoses,
  isBackwards,
  mendPose,
  type Pair,
  type Pose,
  posesByRegion,
  reversed,
  reversedMotion,
  settlePose,
} from '../register/align.ts';
import { perSurface } from '../surface/derived.ts';
import { coarsen } from '../surface/surface.ts';
import { best, type Decision, decide, type Judge, rigidity } from './decide.ts';
import { CLUTTER, CONFLICTS, FITS, type Measurement, measure, UNSEEN } from './measure.ts';

/** A pair's measurement in one pose, and the decision on it. It depends on nothing but the pair. */
export interface Verdict extends Measurement, Decision {}

/** No other pose is sought after odds below these. */
export const CONVINCING_ODDS = 0.1;
/** A soft object that fails by less is aligned again, region by region. */
const BORDERLINE_ODDS = 1.5;
/** With less of the probe on the reference, a pose is not a near miss but plainly wrong. */
const NEAR_MISS_SHARE = 0.6;
/** A view that leaves out a share between these of what it should show may belong on another side of the reference. */
const OUTLINE = { clean: 0.02, hopeless: 0.5 };

/** Most pairs of sheets, such as faces, are plainly different, and a few of the probe's discs show that. */
const GLANCE = { discs: 1000, hopeless: 1.2 };

const coarseOf = perSurface((surface) => coarsen(surface, GLANCE.discs));

/** Settles the best of some rough poses, measures what is left, and decides. */
export function verdictOn(pair: Pair, poses: Pose[], judge?: Judge): Verdict {
  if (isBackwards(pair)) return backwardsVerdict(pair, poses);
  const verdictAfter = (each: Pair, starts: Pose[]): Verdict => {
    const measurement = measure(each, settlePose(each, starts).motion);
    return { ...measurement, ...decide(measurement, judge?.(measurement)), pair };
  };
  if (!pair.reference.open || pair.probe.cover.length < 2 * GLANCE.discs) return verdictAfter(pair, poses);
  const glance = verdictAfter({ ...pair, probe: coarseOf(pair.probe) }, poses);
  // So few discs cannot tell a rigid object from a soft one, so only a soft one's failure is final.
  const isHopeless = glance.odds > GLANCE.hopeless && rigidity(glance) < 0.1;
  return isHopeless ? glance : verdictAfter(pair, [{ motion: glance.motion, score: 1 }]);
}

/** A verdict's measurement of every disc, which a glance leaves out. */
export const inFull = (verdict: Verdict): Measurement =>
  verdict.gaps.length < verdict.pair.probe.cover.length ? measure(verdict.pair, verdict.motion) : verdict;

/** A view is judged on a solid, whichever of them is the probe. */
function backwardsVerdict(pair: Pair, poses: Pose[]): Verdict {
  const back = reversed(pair);
  const starts = poses.map((pose) => ({ ...pose, motion: reversedMotion(pair, pose.motion) }));
  const { motion, odds, doubt } = inBestPose(verdictOn(back, starts));
  const measurement = measure(pair, reversedMotion(back, motion));
  // The far side of the solid says nothing.
  return {
    ...measurement,
    states: measurement.states.map((state) => (state === CLUTTER ? UNSEEN : state)),
    odds,
    doubt,
  };
}

export interface Circumstances {
  judge?: Judge;
  /** The pose came from a template, so a longer search would find no better. */
  isPlaced?: boolean;
}

/** Tries the other poses that could remove what is wrong with a verdict. Gives it back if none does. */
export function inBestPose(first: Verdict, { judge, isPlaced }: Circumstances = {}): Verdict {
  const { pair } = first;
  let verdict = first;
  const attempt = (poses: Pose[]): void => {
    if (poses.length > 0) verdict = best([verdict, verdictOn(pair, poses, judge)]);
  };
  const isInDoubt = (): boolean => verdict.odds > (rigidity(verdict) > 0.5 ? CONVINCING_ODDS : 1) && !isBackwards(pair);
  if (isInDoubt() && pair.probe.open && !isPlaced) attempt(furtherPoses(pair, verdict.motion));
  if (isInDoubt() && isBorderlineSoft(verdict)) attempt(posesByRegion(pair, verdict.motion));
  if (isInDoubt() && isNearMiss(verdict)) attempt(mendPose(pair, verdict.motion, misfitsOf(verdict)));
  for (const pose of isInDoubt() && leavesOut(verdict) ? equalPoses(pair, verdict) : []) {
    if (leavesOut(verdict)) attempt([pose]);
  }
  return verdict;
}

const isBorderlineSoft = (verdict: Verdict): boolean => rigidity(verdict) <= 0.5 && verdict.odds < BORDERLINE_ODDS;

/** It fits nearly everywhere, but not quite: its pose may be a near-symmetry away from the right one. */
const isNearMiss = (verdict: Verdict): boolean =>
  rigidity(verdict) > 0.5 && verdict.shares[FITS] > NEAR_MISS_SHARE && verdict.shares[CONFLICTS] > 0;

const misfitsOf = ({ states }: Verdict): Uint32Array => indicesWhere(states.length, (i) => states[i] === CONFLICTS);

/** It fits, but in a pose that should have shown more of the reference. */
const leavesOut = ({ pair, doubt, missing }: Verdict): boolean =>
  !pair.reference.open && doubt === 'too-little-seen' && missing > OUTLINE.clean && missing < OUTLINE.hopeless;
