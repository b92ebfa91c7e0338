import type { Estimate } from '../evaluate/intervals.ts';
import type { MatcherMeasures, Measure } from '../evaluate/matcher.ts';
import { fineScore } from '../figures.ts';
import type { BalancedPairs } from '../published/node/pairs.ts';
import type { PublishedEvaluation } from '../published/node/protocol.ts';
import type { Cell } from './table.ts';

const CAPTIONS: Record<Measure, string> = {
  rank1: 'rank-1',
  eer: 'EER',
  auc: 'AUC',
  frrAtFar1Percent: 'FRR at FAR 1%',
  frrAtFarTenthPercent: 'FRR at FAR 0.1%',
  far: 'FAR',
  frr: 'FRR',
  precision: 'precision',
  recall: 'recall',
  f1: 'F1',
  named: 'given their own name',
  misnamed: 'given a wrong name',
  ambiguous: 'ambiguous',
  unknown: 'unknown',
  strangersNamed: 'strangers named',
};

const hundredths = (share: number): string => `${(100 * share).toFixed(2)}%`;

const withInterval = ({ value, interval }: Estimate): Cell =>
  value === null ? null : `${hundredths(value).padStart(7)}  (${interval?.map(hundredths).join(' to ')})`;

/** A matcher's measures for people, each with its 95% confidence interval. */
export function matcherFacts(measures: MatcherMeasures): Record<string, Cell> {
  const { probes, strangers, identities, genuinePairs, impostorPairs, comparedPairs, threshold, intervals } = measures;
  const names = Object.keys(CAPTIONS) as Measure[];
  return {
    probes: `${probes}, of which ${strangers} are strangers, against ${identities} identities`,
    pairs: `${genuinePairs} genuine and ${impostorPairs} impostor, of which ${comparedPairs} were shortlisted`,
    threshold: fineScore(threshold),
    ...Object.fromEntries(
      names.map((name) => [CAPTIONS[name], withInterval({ value: measures[name], interval: intervals[name] })]),
    ),
    ...Object.fromEntries(
      measures.cmc
        .slice(1)
        .slice(-1)
        .map((last) => [`rank-${last.rank}`, withInterval(last)]),
    ),
  };
}

function balancedFacts(kind: string, { accuracy, threshold, confusion }: BalancedPairs): Record<string, Cell> {
  const row = (side: keyof typeof confusion): string =>
    `${confusion[side].accepted} accepted, ${confusion[side].rejected} rejected`;
  return {
    [`${kind} accuracy`]: `${hundredths(accuracy)} on balanced pairs, at a threshold of ${fineScore(threshold)}`,
    [`${kind} genuine`]: row('genuine'),
    [`${kind} impostors`]: row('impostor'),
  };
}

export function publishedFacts(result: PublishedEvaluation): Record<string, Cell> {
  const { method, type, split, samples, plainAccuracy, siblingScores: siblings, intervals } = result;
  return {
    protocol: `published: ${method}, Type ${'I'.repeat(type)}, ${split}-${100 - split}`,
    caution: result.caution,
    samples: `${samples.training} to train and ${samples.test} to test, of ${result.identities} identities`,
    'plain PointNet': plainAccuracy === undefined ? undefined : hundredths(plainAccuracy),
    ...Object.fromEntries(
      (['rank1', 'eer', 'auc'] as const).map((name) => [
        CAPTIONS[name],
        withInterval({ value: result[name], interval: intervals[name] }),
      ]),
    ),
    ...balancedFacts('test-train', result.pairs),
    ...balancedFacts('test-test', result.testTest.pairs),
    'subsets of one scan': siblings && `median score ${siblings.median.toFixed(3)}, least ${siblings.least.toFixed(3)}`,
  };
}
