import type { DeviationMap } from '../../compare/fit.ts';
import { encodePly } from '../../formats/encode.ts';
import { writeAtomically } from './write.ts';

const NEAR = [40, 80, 220];
const AT_LIMIT = [250, 220, 40];
const PAST_LIMIT = [220, 20, 20];
const UNMEASURED = [160, 160, 160];

/** Colours points from blue at no deviation to yellow at the tolerance, or at the largest deviation if none is given. */
export function writeDeviationMap(path: string, map: DeviationMap, tolerance = map.max): Promise<void> {
  const colourOf = (deviation: number): number[] => {
    if (Number.isNaN(deviation)) return UNMEASURED;
    if (deviation > tolerance) return PAST_LIMIT;
    return NEAR.map((near, k) => near + (AT_LIMIT[k] - near) * (deviation / tolerance || 0));
  };
  const colours = new Uint8Array(3 * map.deviations.length);
  for (const [i, deviation] of map.deviations.entries()) colours.set(colourOf(deviation), 3 * i);
  return writeAtomically(path, encodePly(map, { colours, origin: 'verify' }));
}
