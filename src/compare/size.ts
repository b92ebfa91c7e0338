import { dotAt } from '../geometry/measure.ts';
import { movePoints } from '../geometry/transform.ts';
import { type Pair, placement, posesNear } from '../register/align.ts';
import { FITS } from './measure.ts';
import { inBestPose, inFull, type Verdict, verdictOn } from './verdict.ts';

const STEPS = 5;
/** A scale that a step changes by less than this share has settled. */
const SETTLED = 2e-4;

/** The factor on the probe's size that best closes its gaps. */
function scaleStep(verdict: Verdict): number {
  const { pair, motion, states, heights, discs } = inFull(verdict);
  const placed = movePoints(pair.probe.points, placement(pair, motion));
  let [moment, inertia] = [0, 1e-9];
  for (let i = 0; i < states.length; i++) {
    if (states[i] !== FITS) continue;
    const lever = dotAt(placed, i, pair.reference.normals, discs[i]);
    moment += lever * heights[i];
    inertia += lever * lever;
  }
  return 1 - moment / (inertia + 0.01 * states.length);
}

/** The verdict with the probe at the size, near its present one, at which it fits best. */
export function atBestSize(first: Verdict): Verdict {
  let verdict = first;
  for (let step = 0; step < STEPS; step++) {
    const factor = scaleStep(verdict);
    if (Math.abs(factor - 1) < SETTLED) break;
    const resized: Pair = { ...verdict.pair, ratio: verdict.pair.ratio * factor };
    verdict = verdictOn(resized, posesNear(resized, verdict.motion));
  }
  return inBestPose(verdict);
}
