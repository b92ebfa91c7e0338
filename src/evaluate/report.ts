import type { Containment, Duplicate, DuplicateGroup, Revision } from '../duplicates/results.ts';
import type { Unit } from '../geometry/shape.ts';
import type { Epoch } from '../learn/trainer.ts';
import type { Verification } from '../recognise/verify.ts';
import type { ClassifierMeasures, ShapesUsed } from './classifier.ts';
import { ErrorCurve } from './error-curve.ts';
import type { MatcherMeasures } from './matcher.ts';
import { matchScore, pairUp, type Trial } from './trials.ts';

const SCORE_BINS = 50;
const WORST_PAIRS = 10;
/** A curve keeps a point wherever a count has grown by this factor, which looks smooth on linear and log axes alike. */
const CURVE_GROWTH = 1.02;

/** A probe and the enrolled id that it was compared with. */
export interface ScoredPair extends Pick<Trial, 'file' | 'truth' | 'named' | 'ambiguous'> {
  id: string;
  score: number;
}

interface BalancedRow {
  pairs: string;
  threshold: number;
  accuracy: number;
  confusion: Record<'genuine' | 'impostor', Record<'accepted' | 'rejected', number>>;
}

export interface MatcherReport {
  kind: 'matcher';
  measures: MatcherMeasures;
  /** Under the published protocol: why its figures flatter the matcher, and its table. The first row is plotted. */
  published?: { caution: string; rows: BalancedRow[] };
  /** How many pairs of each kind scored from `from` up to `to`. */
  bins: { from: number; to: number; genuine: number; impostors: number }[];
  /** By falling threshold. A rate is NaN where there is no pair of its kind. */
  curve: { threshold: number; far: number; frr: number }[];
  lowestGenuine: ScoredPair[];
  highestImpostors: ScoredPair[];
}

export interface ClassifierReport {
  kind: 'classifier';
  measures: ClassifierMeasures & ShapesUsed;
  /** A training curve for each of the model's networks. */
  history: Epoch[][];
}

export interface DuplicatesReport {
  kind: 'duplicates';
  /** `png` is missing for a shape that cannot be drawn. */
  groups: (Omit<DuplicateGroup, 'files'> & { files: (Duplicate & { png?: Uint8Array })[] })[];
  plates: Containment[];
  revisions: (Revision & { png?: Uint8Array })[];
}

export interface InspectionReport {
  kind: 'inspection';
  result: Omit<Verification, 'inspection'>;
  files: { role: string; name: string; checksum?: string }[];
  date: string;
  settings: Record<string, string | number | undefined>;
  unit?: Unit;
  /** The deviation at which the colours end. */
  span: number;
  views: Uint8Array[];
  /** For the worst regions. */
  closeUps: Uint8Array[];
  /** How many of the scan's points deviate from `from` up to `to`. The first and last bins hold all beyond them too. */
  bins: { from: number; to: number; count: number }[];
}

/** Captions and their values, such as `Gallery` and its name. */
export type Origin = Record<string, string | undefined>;

/** All that one HTML report shows. web/report draws it. */
export type Report = (MatcherReport | ClassifierReport | DuplicatesReport | InspectionReport) & {
  /** The messages of the files that could not be used. */
  problems: string[];
  /** What it was made from, and when. An inspection has a record of its own. */
  origin?: Origin;
};

export function matcherReport(trials: Trial[], ids: string[], measures: MatcherMeasures): MatcherReport {
  const curve = new ErrorCurve(pairUp(trials, ids));
  const enrolled = new Set(ids);
  const pairs = trials.flatMap(({ candidates, ...trial }) => {
    const scored = candidates.map((each) => ({ ...trial, id: each.id, score: matchScore(each) }));
    const isMissed = enrolled.has(trial.truth) && !candidates.some(({ id }) => id === trial.truth);
    return isMissed ? [...scored, { ...trial, id: trial.truth, score: 0 }] : scored;
  });
  pairs.sort((a, b) => a.score - b.score);
  const [genuine, impostors] = [true, false].map((is) => pairs.filter(({ id, truth }) => (id === truth) === is));
  return {
    kind: 'matcher',
    measures,
    bins: binsOf(curve),
    curve: pointsOf(curve),
    lowestGenuine: genuine.slice(0, WORST_PAIRS),
    highestImpostors: impostors.slice(-WORST_PAIRS).reverse(),
  };
}

function binsOf(curve: ErrorCurve): MatcherReport['bins'] {
  return Array.from({ length: SCORE_BINS }, (_, bin) => {
    const [from, to] = [bin / SCORE_BINS, (bin + 1) / SCORE_BINS];
    const between = (accepted: number[]) => accepted[curve.stepAt(from)] - accepted[to === 1 ? 0 : curve.stepAt(to)];
    return { from, to, genuine: between(curve.genuineAccepted), impostors: between(curve.impostorsAccepted) };
  });
}

function pointsOf(curve: ErrorCurve): MatcherReport['curve'] {
  const level = (count: number) => Math.floor(Math.log1p(count) / Math.log(CURVE_GROWTH));
  const placeOf = (step: number) =>
    [curve.impostorsAccepted[step], curve.genuine - curve.genuineAccepted[step]].map(level).join();
  return [...curve.thresholds.keys()]
    .filter((step) => placeOf(step) !== placeOf(step - 1) || step === curve.thresholds.length - 1)
    .map((step) => ({ threshold: Math.min(1, curve.thresholds[step]), far: curve.far(step), frr: curve.frr(step) }));
}
