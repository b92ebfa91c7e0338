import { ShapeprintError } from '../errors.ts';
import { ErrorCurve } from './error-curve.ts';
import { trialsToBound, wilsonInterval } from './intervals.ts';
import { type Pairs, pairUp, type Trial } from './trials.ts';

/** How a threshold does on the scans that set it. */
export interface Calibration {
  threshold: number;
  far: number;
  /** Null if no scan is of an enrolled id. */
  frr: number | null;
  genuinePairs: number;
  impostorPairs: number;
  /** Why the threshold is the default, though the pairs alone would allow a lower one. Otherwise null. */
  reason: string | null;
}

type Choice = Pick<Calibration, 'threshold' | 'reason'>;

/** A threshold that holds false accepts to `far`. Going below `usual`, the default, takes more evidence than going above. */
export function thresholdForFar(trials: Trial[], ids: string[], far: number, usual: number): Calibration {
  const pairs = pairUp(trials, ids);
  const curve = new ErrorCurve(pairs);
  const { threshold: byPairs, refused } = boundPairs(curve, far);
  const { threshold, reason } =
    byPairs > usual ? { threshold: byPairs, reason: null } : loosen(pairs, far, usual, refused);
  const step = curve.stepAt(threshold);
  return {
    threshold,
    far: curve.far(step),
    frr: curve.genuine > 0 ? curve.frr(step) : null,
    genuinePairs: curve.genuine,
    impostorPairs: curve.impostors,
    reason,
  };
}

/** The lowest threshold whose FAR is at most `far` even at the top of its interval, and the best score that it refuses. */
function boundPairs(curve: ErrorCurve, far: number): { threshold: number; refused: number } {
  const needed = trialsToBound(far);
  if (curve.impostors < needed) {
    throw new ShapeprintError(
      'bad-data-set',
      `too few pairs: a false accept rate of ${far} needs at least ${needed} impostor pairs, and these scans give ${curve.impostors}. Add scans, or ask for a higher rate.`,
    );
  }
  const step = curve.lastStep((each) => wilsonInterval(curve.impostorsAccepted[each], curve.impostors)[1] <= far);
  // The next step lets in one impostor too many. Halfway to it leaves a margin on both sides.
  const refused = curve.thresholds[step + 1];
  const threshold = (Math.min(1, curve.thresholds[step]) + refused) / 2;
  if (threshold === refused) {
    throw new ShapeprintError('bad-data-set', 'no threshold gives that rate: scans of different ids match perfectly.');
  }
  return { threshold, refused };
}

/**
 * Pairs that share an object are not independent, and easy impostors say nothing of near misses. So below the default
 * each scanned identity is one trial, judged by its hardest impostor. The threshold stays above `refused`.
 */
function loosen(pairs: Pairs, far: number, usual: number, refused: number): Choice {
  const hardest = hardestImpostors(pairs);
  const needed = trialsToBound(far);
  if (hardest.length < needed) {
    const reason = `The default stays: a lower threshold at this rate needs scans of at least ${needed} identities, and these show ${hardest.length}.`;
    return { threshold: usual, reason };
  }
  const oneTooMany = hardest.find((_, i) => wilsonInterval(i + 1, hardest.length)[1] > far) as number;
  const floor = Math.max(refused, oneTooMany);
  // Any lower than the weakest match that it gains would add risk for nothing.
  const weakest = pairs.scored.findLast(({ score, truth, claim }) => truth === claim && score > floor);
  return weakest && weakest.score < usual
    ? { threshold: weakest.score, reason: null }
    : {
        threshold: usual,
        reason: 'The default stays: no lower threshold that holds this rate matches more of these scans.',
      };
}

/** The best score of a wrong id for each scanned identity that has one to be mistaken for, highest first. */
function hardestImpostors({ enrolled, truths, scored }: Pairs): number[] {
  const hardest = new Map(truths.filter((truth) => enrolled > 1 || truth >= enrolled).map((truth) => [truth, 0]));
  for (const { score, truth, claim } of scored) {
    if (truth !== claim && hardest.get(truth) === 0) hardest.set(truth, score);
  }
  return [...hardest.values()].sort((a, b) => b - a);
}
