import { ShapeprintError } from '../errors.js';
import { ErrorCurve } from './error-curve.js';
import { trialsToBound, wilsonInterval } from './intervals.js';
import { pairUp, type Trial } from './trials.js';

/** How a threshold does on the scans that set it. */
export interface Calibration {
  threshold: number;
  far: number;
  /** Null if no scan is of an enrolled id. */
  frr: number | null;
  genuinePairs: number;
  impostorPairs: number;
}

/** The lowest threshold whose FAR is at most `far` even at the top of its confidence interval. */
export function thresholdForFar(trials: Trial[], ids: string[], far: number): Calibration {
  const curve = new ErrorCurve(pairUp(trials, ids));
  const needed = trialsToBound(far);
  if (curve.impostors < needed) {
    throw new ShapeprintError(
      'bad-data-set',
      `too few pairs: a false accept rate of ${far} needs at least ${needed} impostor pairs, and these scans give ${curve.impostors}. Add scans, or ask for a higher rate.`,
    );
  }
  const step = curve.lastStep((each) => wilsonInterval(curve.impostorsAccepted[each], curve.impostors)[1] <= far);
  // The next step lets in one impostor too many. Halfway to it leaves a margin on both sides.
  const threshold = (Math.min(1, curve.thresholds[step]) + curve.thresholds[step + 1]) / 2;
  if (threshold === curve.thresholds[step + 1]) {
    throw new ShapeprintError('bad-data-set', 'no threshold gives that rate: scans of different ids match perfectly.');
  }
  return {
    threshold,
    far: curve.far(step),
    frr: curve.genuine > 0 ? curve.frr(step) : null,
    genuinePairs: curve.genuine,
    impostorPairs: curve.impostors,
  };
}
