import { ErrorCurve } from '../../evaluate/error-curve.ts';
import { pairUp, type Trial } from '../../evaluate/trials.ts';

/** Verification as the IIT Indore report measures it: where FAR equals FRR, with both kinds of pair counting alike. */
export interface BalancedPairs {
  threshold: number;
  accuracy: number;
  /** Counts of pairs. Weigh the two rows equally to get `accuracy`. */
  confusion: Record<'genuine' | 'impostor', { accepted: number; rejected: number }>;
}

export function balancedPairs(trials: Trial[], ids: string[]): BalancedPairs {
  const curve = new ErrorCurve(pairUp(trials, ids));
  const before = curve.lastStep((step) => curve.far(step) < curve.frr(step));
  const gap = (step: number): number => Math.abs(curve.far(step) - curve.frr(step));
  const step = before > 0 && gap(before) < gap(before + 1) ? before : before + 1;
  const row = (accepted: number, total: number) => ({ accepted, rejected: total - accepted });
  return {
    threshold: curve.thresholds[step],
    accuracy: 1 - (curve.far(step) + curve.frr(step)) / 2,
    confusion: {
      genuine: row(curve.genuineAccepted[step], curve.genuine),
      impostor: row(curve.impostorsAccepted[step], curve.impostors),
    },
  };
}
