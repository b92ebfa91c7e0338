import { areaY, dot, line, rectY, ruleX } from '@observablehq/plot';
import type { Measure } from '../../src/evaluate/matcher.ts';
import type { MatcherReport, ScoredPair } from '../../src/evaluate/report.ts';
import { brief, counted, fineScore, percent } from '../format.ts';
import { Facts } from '../parts/facts.tsx';
import { Heading } from '../parts/states.tsx';
import { BLUE, Chart, ORANGE } from './chart.tsx';
import { Table } from './table.tsx';

const MEANINGS: Record<Measure, [name: string, meaning: string]> = {
  rank1: ['Rank-1', 'Probes whose own id is the best candidate'],
  eer: ['EER', 'Where the two error rates are equal'],
  auc: ['AUC', 'The chance that a genuine pair outscores an impostor pair'],
  frrAtFar1Percent: ['FRR at FAR 1%', 'Genuine pairs refused where 1 impostor pair in 100 is accepted'],
  frrAtFarTenthPercent: ['FRR at FAR 0.1%', 'The same, at 1 in 1,000'],
  far: ['FAR', 'Impostor pairs accepted at the threshold'],
  frr: ['FRR', 'Genuine pairs refused at the threshold'],
  precision: ['Precision', 'Accepted pairs that are genuine'],
  recall: ['Recall', 'Genuine pairs that are accepted'],
  f1: ['F1', 'The harmonic mean of those two'],
  named: ['Named', 'Probes given their own id'],
  misnamed: ['Misnamed', 'Probes given another id'],
  ambiguous: ['Ambiguous', 'Probes that fitted several ids equally'],
  unknown: ['Unknown', 'Probes of enrolled ids that fitted none'],
  strangersNamed: ['Strangers named', 'Probes of ids that are not enrolled, yet given one'],
};
const HEADLINE: Measure[] = ['rank1', 'eer', 'auc', 'far', 'frr'];
/** These go by the matcher's own threshold, and the published protocol sets another. */
const NAMING: Measure[] = ['named', 'misnamed', 'ambiguous', 'unknown', 'strangersNamed'];

const asPercent = (share: number): string => `${brief(100 * share, 3)}%`;
const acceptedOf = ({ accepted, rejected }: Record<string, number>): string => `${accepted} of ${accepted + rejected}`;
const rateAxis = (label: string) => ({ label, domain: [0, 1], tickFormat: asPercent });

/** From the power of ten below one error in `trials`, where a rate of none is drawn. */
function logAxis(label: string, trials: number) {
  const decades = Math.max(1, Math.ceil(Math.log10(2 * trials)));
  const ticks = Array.from({ length: decades + 1 }, (_, i) => 10 ** (i - decades));
  const tickFormat = (share: number) => (share === ticks[0] ? '0' : asPercent(share));
  return {
    label,
    type: 'log' as const,
    domain: [ticks[0], 1],
    ticks,
    tickFormat,
    transform: (share: number) => Math.max(share, ticks[0]),
  };
}

function Scores({ measures, bins, curve }: MatcherReport) {
  const { threshold, genuinePairs, impostorPairs } = measures;
  const mark = ruleX([threshold], { strokeDasharray: '4 3' });
  const bars = (height: (count: number, total: number) => number, base: number) =>
    (
      [
        ['impostors', impostorPairs, ORANGE],
        ['genuine', genuinePairs, BLUE],
      ] as const
    ).map(([kind, total, fill]) =>
      rectY(
        bins.filter((bin) => bin[kind] > 0),
        {
          x1: 'from',
          x2: 'to',
          y1: base,
          y2: (bin) => height(bin[kind], total),
          fill,
          fillOpacity: 0.75,
          insetRight: 1,
        },
      ),
    );
  const legend = { genuine: BLUE, impostor: ORANGE };
  const x = { label: 'Score', domain: [0, 1] };
  const rate = (y: string, stroke: string) =>
    line(curve, { x: 'threshold', y, stroke, strokeWidth: 2, curve: 'step-after' });
  return (
    <>
      <Chart
        title="Scores"
        about={`The dashed line is the threshold, ${fineScore(threshold)}. Pairs that missed the shortlist score 0.`}
        legend={legend}
        options={{
          x,
          y: { label: 'Share of pairs', tickFormat: asPercent },
          marks: [bars((count, total) => count / total, 0), mark],
        }}
      />
      <Chart
        title="Scores, log scale"
        about="The same pairs, counted so that single ones in the tails show."
        legend={legend}
        options={{
          x,
          y: {
            label: 'Pairs',
            type: 'log',
            domain: [0.5, Math.max(10, genuinePairs, impostorPairs)],
            ticks: [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8].filter(
              (tick) => tick <= Math.max(10, genuinePairs, impostorPairs),
            ),
            tickFormat: '~s',
          },
          marks: [bars((count) => count, 0.5), mark],
        }}
      />
      <Chart
        title="FAR and FRR"
        about="A higher threshold accepts fewer impostors, and refuses more genuine pairs."
        legend={{ FRR: BLUE, FAR: ORANGE }}
        options={{
          x: { ...x, label: 'Threshold' },
          y: rateAxis('Error rate'),
          marks: [rate('far', ORANGE), rate('frr', BLUE), mark],
        }}
      />
    </>
  );
}

function TradeOffs({ measures, curve }: MatcherReport) {
  const x = logAxis('FAR', measures.impostorPairs);
  const marks = (y: (point: { frr: number }) => number) => [
    line(curve, { x: 'far', y, stroke: BLUE, strokeWidth: 2 }),
    dot([measures], { x: 'far', y, fill: ORANGE, r: 4.5 }),
  ];
  return (
    <>
      <Chart
        title="ROC"
        about="Better is toward the top left. The dot is the threshold."
        options={{ x, y: rateAxis('Genuine pairs accepted'), marks: marks(({ frr }) => 1 - frr) }}
      />
      <Chart
        title="DET"
        about="Both errors on log scales. Better is toward the bottom left."
        options={{ x, y: logAxis('FRR', measures.genuinePairs), marks: marks(({ frr }) => frr) }}
      />
    </>
  );
}

const Cmc = ({ measures: { cmc } }: MatcherReport) => (
  <Chart
    title="CMC"
    about="Probes whose own id is among the first candidates, with the 95% interval."
    options={{
      x: { label: 'Rank', ticks: cmc.length <= 20 ? cmc.map(({ rank }) => rank) : undefined, tickFormat: 'd' },
      y: rateAxis('Probes'),
      marks: [
        areaY(cmc, {
          x: 'rank',
          y1: (at) => at.interval[0],
          y2: (at) => at.interval[1],
          fill: BLUE,
          fillOpacity: 0.15,
        }),
        line(cmc, { x: 'rank', y: 'value', stroke: BLUE, strokeWidth: 2, marker: 'dot' }),
      ],
    }}
  />
);

export function Matcher(report: MatcherReport) {
  const { measures, lowestGenuine, highestImpostors, published } = report;
  const { probes, strangers, identities, genuinePairs, impostorPairs, threshold, intervals } = measures;
  const valueFor = (name: Measure) =>
    measures[name] === null || (published && NAMING.includes(name)) ? undefined : percent(measures[name], 2);
  const columns = (isError: (accepted: boolean) => boolean) => ({
    Probe: ({ file }: ScoredPair) => file,
    Is: ({ truth }: ScoredPair) => truth,
    'Compared with': ({ id }: ScoredPair) => id,
    Score: (pair: ScoredPair) => fineScore(pair.score),
    'At the threshold': (pair: ScoredPair) => {
      const accepted = pair.score >= threshold;
      return <span class={`pill ${isError(accepted) ? 'bad' : 'good'}`}>{accepted ? 'accepted' : 'refused'}</span>;
    },
    ...(!published && {
      'Identified as': ({ named, ambiguous }: ScoredPair) => named ?? (ambiguous ? '(ambiguous)' : '(unknown)'),
    }),
  });
  const about = `${counted(probes, 'probe')}, with ${counted(strangers, 'stranger')}, against ${counted(identities, 'identity', 'identities')}: ${counted(genuinePairs, 'genuine pair')} and ${counted(impostorPairs, 'impostor pair')}.`;
  return (
    <>
      <Heading title="Matcher evaluation" about={[about, published?.caution].filter(Boolean).join(' ')} />
      <div class="card headline">
        <Facts
          facts={{
            ...Object.fromEntries(HEADLINE.map((name) => [MEANINGS[name][0], valueFor(name)])),
            Threshold: fineScore(threshold),
          }}
        />
      </div>
      <Table
        title="Balanced pairs"
        about="The protocol sets its threshold where FAR equals FRR. The rest of this report is of the first row."
        rows={published?.rows ?? []}
        columns={{
          Pairs: ({ pairs }) => pairs,
          Accuracy: ({ accuracy }) => percent(accuracy, 2),
          Threshold: (row) => fineScore(row.threshold),
          'Genuine accepted': ({ confusion }) => acceptedOf(confusion.genuine),
          'Impostors accepted': ({ confusion }) => acceptedOf(confusion.impostor),
        }}
      />
      <div class="charts">
        <Scores {...report} />
        {genuinePairs > 0 && impostorPairs > 0 && <TradeOffs {...report} />}
        {genuinePairs > 0 && <Cmc {...report} />}
      </div>
      <Table
        title="Worst genuine pairs"
        about="The probes that scored lowest against their own id."
        rows={lowestGenuine}
        columns={columns((accepted) => !accepted)}
      />
      <Table
        title="Worst impostor pairs"
        about="The probes that scored highest against another id."
        rows={highestImpostors}
        columns={columns((accepted) => accepted)}
      />
      <Table
        title="All measures"
        about="The intervals come from resampling identities."
        rows={(Object.keys(MEANINGS) as Measure[]).filter(valueFor)}
        columns={{
          Measure: (name) => MEANINGS[name][0],
          Value: valueFor,
          '95% interval': (name) => intervals[name]?.map((end) => percent(end, 2)).join(' to '),
          Meaning: (name) => MEANINGS[name][1],
        }}
      />
    </>
  );
}
