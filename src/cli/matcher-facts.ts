import type { Estimate } from '../evaluate/intervals.js';
import type { MatcherMeasures, Measure } from '../evaluate/matcher.js';
import type { Cell } from './table.js';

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
    threshold,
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
