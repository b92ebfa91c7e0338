import { seededRandom } from '../geometry/random.ts';
import { ErrorCurve } from './error-curve.ts';
import { bootstrapIdentities, type Estimate, type Interval, type Rate, rate } from './intervals.ts';
import { type Pairs, pairUp, type Trial } from './trials.ts';

const ROC_FARS = [1e-5, 1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1];
const THRESHOLDS = Array.from({ length: 51 }, (_, i) => i / 50);

const MEASURES = [
  'rank1',
  'eer',
  'auc',
  'frrAtFar1Percent',
  'frrAtFarTenthPercent',
  'far',
  'frr',
  'precision',
  'recall',
  'f1',
  'named',
  'misnamed',
  'ambiguous',
  'unknown',
  'strangersNamed',
] as const;

export type Measure = (typeof MEASURES)[number];

/** Each measure runs from 0 to 1, and is null where the probes cannot give it. docs/evaluate.md defines them. */
export interface MatcherMeasures extends Record<Measure, number | null> {
  intervals: Record<Measure, Interval | null>;
  threshold: number;
  probes: number;
  strangers: number;
  identities: number;
  genuinePairs: number;
  impostorPairs: number;
  /** The pairs that reached the shortlist. The others count with a score of 0. */
  comparedPairs: number;
  cmc: ({ rank: number } & Estimate)[];
  /** The share of genuine pairs accepted at each FAR that there are enough pairs for. */
  roc: ({ far: number } & Estimate)[];
  byThreshold: { threshold: number; far: Estimate; frr: Estimate }[];
}

export interface Protocol {
  threshold: number;
  /** How many candidates each probe was given, and so the last rank of the CMC curve. */
  top: number;
  seed?: number;
}

export function measureMatcher(trials: Trial[], ids: string[], { threshold, top, seed }: Protocol): MatcherMeasures {
  const pairs = pairUp(trials, ids);
  const { genuine, impostors } = new ErrorCurve(pairs);
  const fars = ROC_FARS.filter((far) => far * impostors >= 1);
  const ranks = Array.from({ length: Math.min(top, ids.length) }, (_, i) => i + 1);
  const estimates = bootstrapIdentities(
    pairs.identities,
    (weights) => ({
      ...probeRates(trials, pairs, ranks, weights),
      ...pairRates(new ErrorCurve(pairs, weights), threshold, fars),
    }),
    seededRandom(seed),
  );
  const each = <Key extends keyof Estimate>(key: Key) =>
    Object.fromEntries(MEASURES.map((name) => [name, estimates[name][key]])) as Record<Measure, Estimate[Key]>;
  return {
    ...each('value'),
    intervals: each('interval'),
    threshold,
    probes: trials.length,
    strangers: trials.length - genuine,
    identities: ids.length,
    genuinePairs: genuine,
    impostorPairs: impostors,
    comparedPairs: trials.reduce((sum, { candidates }) => sum + candidates.length, 0),
    cmc: ranks.map((rank) => ({ rank, ...estimates[`rank${rank}`] })),
    roc: fars.map((far) => ({ far, ...estimates[`roc${far}`] })),
    byThreshold: THRESHOLDS.map((at) => ({ threshold: at, far: estimates[`far${at}`], frr: estimates[`frr${at}`] })),
  };
}

/** Identification: what became of each probe. */
function probeRates(trials: Trial[], pairs: Pairs, ranks: number[], weights: Float64Array): Record<string, Rate> {
  const counts = { named: 0, misnamed: 0, ambiguous: 0, unknown: 0 };
  const atRank = new Float64Array(ranks.length);
  let [members, strangers, strangersNamed] = [0, 0, 0];
  trials.forEach(({ truth, named, ambiguous, candidates }, i) => {
    const weight = weights[pairs.truths[i]];
    if (pairs.truths[i] >= pairs.enrolled) {
      strangers += weight;
      if (named !== null) strangersNamed += weight;
      return;
    }
    members += weight;
    if (named === null) counts[ambiguous ? 'ambiguous' : 'unknown'] += weight;
    else counts[named === truth ? 'named' : 'misnamed'] += weight;
    const place = candidates.findIndex(({ id }) => id === truth);
    if (place >= 0) for (let later = place; later < atRank.length; later++) atRank[later] += weight;
  });
  return Object.fromEntries([
    ...Object.entries(counts).map(([name, count]) => [name, rate(count, members)]),
    ...ranks.map((rank) => [`rank${rank}`, rate(atRank[rank - 1], members)]),
    ['strangersNamed', rate(strangersNamed, strangers)],
  ]);
}

/** Verification: what became of each pair of a probe and an enrolled id. */
function pairRates(curve: ErrorCurve, threshold: number, fars: number[]): Record<string, Rate> {
  const ofGenuine = (value: number): Rate => ({ value, trials: curve.genuine });
  const far = (at: number): Rate => ({ value: curve.far(curve.stepAt(at)), trials: curve.impostors });
  const frr = (at: number): Rate => ofGenuine(curve.frr(curve.stepAt(at)));
  const frrAtFar = (at: number): Rate => ofGenuine(fars.includes(at) ? curve.frrAtFar(at) : Number.NaN);
  const hits = curve.genuineAccepted[curve.stepAt(threshold)];
  const accepted = hits + curve.impostorsAccepted[curve.stepAt(threshold)];
  return {
    eer: ofGenuine(curve.equalErrorRate()),
    auc: ofGenuine(curve.area()),
    frrAtFar1Percent: frrAtFar(0.01),
    frrAtFarTenthPercent: frrAtFar(0.001),
    far: far(threshold),
    frr: frr(threshold),
    precision: rate(hits, accepted),
    recall: rate(hits, curve.genuine),
    f1: rate(hits, (accepted + curve.genuine) / 2),
    ...Object.fromEntries(fars.map((at) => [`roc${at}`, ofGenuine(1 - curve.frrAtFar(at))])),
    ...Object.fromEntries(THRESHOLDS.map((at) => [`far${at}`, far(at)])),
    ...Object.fromEntries(THRESHOLDS.map((at) => [`frr${at}`, frr(at)])),
  };
}
