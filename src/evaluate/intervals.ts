import { quantile } from '../geometry/measure.ts';
import type { Random } from '../geometry/random.ts';

/** The ends of a 95% confidence interval. */
export type Interval = [low: number, high: number];

const Z_95 = 1.959964;
const TAIL = 0.025;

/** Puts ten resamples in each tail. */
const RESAMPLES = 400;

/** Wilson's score interval for a share of independent trials. Unlike the normal one, it holds near 0 and 1. */
export function wilsonInterval(hits: number, total: number): Interval {
  if (total === 0) return [0, 1];
  const centre = (hits + Z_95 ** 2 / 2) / (total + Z_95 ** 2);
  const half = (Z_95 * Math.sqrt((hits * (total - hits)) / total + Z_95 ** 2 / 4)) / (total + Z_95 ** 2);
  return [hits === 0 ? 0 : centre - half, hits === total ? 1 : centre + half];
}

/** How many trials without a hit bring the top of that interval down to `share`. */
export const trialsToBound = (share: number): number => Math.ceil(Z_95 ** 2 * (1 / share - 1));

/** A share from 0 to 1, NaN where it is undefined, and the number of trials that it rests on. */
export interface Rate {
  value: number;
  trials: number;
}

export const rate = (hits: number, trials: number): Rate => ({ value: hits / trials, trials });

/** Both are null where the data cannot give the measure. */
export interface Estimate {
  value: number | null;
  interval: Interval | null;
}

/**
 * Estimates rates whose trials are not independent, because they share identities. `measure` computes them with each
 * identity counted `weights[identity]` times, and is rerun on identities drawn with replacement. Resampling sees no
 * doubt where it sees no errors, so each interval is widened to Wilson's.
 */
export function bootstrapIdentities(
  identities: number,
  measure: (weights: Float64Array) => Record<string, Rate>,
  random: Random,
): Record<string, Estimate> {
  const resampled = Array.from({ length: RESAMPLES }, () => {
    const weights = new Float64Array(identities);
    for (let i = 0; i < identities; i++) weights[Math.floor(random() * identities)]++;
    return measure(weights);
  });
  const estimate = (name: string, { value, trials }: Rate): Estimate => {
    if (Number.isNaN(value)) return { value: null, interval: null };
    const values = resampled.map((rates) => rates[name].value).filter((each) => !Number.isNaN(each));
    const [low, high] = wilsonInterval(value * trials, trials);
    return { value, interval: [Math.min(low, quantile(values, TAIL)), Math.max(high, quantile(values, 1 - TAIL))] };
  };
  const observed = Object.entries(measure(new Float64Array(identities).fill(1)));
  return Object.fromEntries(observed.map(([name, seen]) => [name, estimate(name, seen)]));
}
