import { indicesWhere } from '../geometry/sample.js';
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
} from '../register/align.js';
import { perSurface } from '../surface/derived.js';
import { coarsen } from '../surface/surface.js';
import { best, type Decision, decide, type Judge, rigidity } from './decide.js';
import { CLUTTER, CONFLICTS, FITS, type Measurement, measure, UNSEEN } from './measure.js';

/** A pair's measurement in one pose, and the decision on it. It depends on nothing but the pair. */
export interface Verdict extends Measurement, Decision {}

/** No other pose is sought after odds below these. */
export const CONVINCING_ODDS = 0.1;
/** A soft object that fails by less is aligned again, region by region. */
const BORDERLINE_ODDS = 1.5;
/** With less of the probe on the reference, a pose is not a near miss but plainly wrong. */
const NEAR_MISS_SHARE = 0.6;
/** A view that leaves out more of what it should show may belong on another side of the reference. */
const CLEAN_OUTLINE = 0.02;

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

/** Tries the other poses that could remove what is wrong with a verdict. Gives it back if none does. */
export function inBestPose(first: Verdict, judge?: Judge): Verdict {
  const { pair } = first;
  let verdict = first;
  const isOpenToDoubt = (): boolean => verdict.odds > CONVINCING_ODDS && !isBackwards(pair);
  const attempt = (poses: Pose[]): void => {
    if (poses.length > 0) verdict = best([verdict, verdictOn(pair, poses, judge)]);
  };
  if (rigidity(verdict) < 0.5) {
    if (verdict.odds > 1 && verdict.odds < BORDERLINE_ODDS) attempt(posesByRegion(pair, verdict.motion));
    return verdict;
  }
  if (isOpenToDoubt() && pair.probe.open) attempt(furtherPoses(pair, verdict.motion));
  if (isOpenToDoubt() && verdict.shares[FITS] > NEAR_MISS_SHARE && verdict.shares[CONFLICTS] > 0) {
    const { states, motion } = inFull(verdict);
    attempt(
      mendPose(
        pair,
        motion,
        indicesWhere(states.length, (i) => states[i] === CONFLICTS),
      ),
    );
  }
  const leavesOut = (): boolean =>
    !pair.reference.open &&
    verdict.missing > CLEAN_OUTLINE &&
    verdict.doubt === 'too-little-seen' &&
    verdict.missing < 0.5;
  for (const pose of isOpenToDoubt() && leavesOut() ? equalPoses(pair, verdict) : []) if (leavesOut()) attempt([pose]);
  return verdict;
}
