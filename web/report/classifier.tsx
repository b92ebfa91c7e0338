import { barX, cell, line, text } from '@observablehq/plot';
import { shapesUsed } from '../../src/evaluate/classifier.ts';
import type { ClassifierReport } from '../../src/evaluate/report.ts';
import { counted, percent } from '../format.ts';
import { Facts } from '../parts/facts.tsx';
import { Heading } from '../parts/states.tsx';
import { BLUE, Chart, ORANGE } from './chart.tsx';
import { Table } from './table.tsx';

const LABEL_LETTERS = 20;
const LETTER_WIDTH = 7;
/** With more classes than this, a plot takes the page's whole width. */
const FEW_CLASSES = 12;
const ROW = { few: 300, each: 24 };

const shortened = (label: string): string => {
  const letters = [...label];
  return letters.length > LABEL_LETTERS ? `${letters.slice(0, LABEL_LETTERS - 1).join('')}…` : label;
};
const wholePercent = (share: number): string => percent(share, 0);

function Classes({ measures: { classes, confusion } }: ClassifierReport) {
  const { labels, counts } = confusion;
  const margin = 36 + LETTER_WIDTH * Math.max(...labels.map((label) => shortened(label).length));
  const side = Math.max(ROW.few, ROW.each * labels.length);
  const cells = counts.flatMap((row, i) => {
    const total = row.reduce((sum, count) => sum + count);
    return row.flatMap((count, j) =>
      count ? [{ truth: labels[i], taken: labels[j], count, share: count / total }] : [],
    );
  });
  const axis = { type: 'band' as const, domain: labels, tickFormat: shortened, tickSize: 0 };
  const frame = { width: Math.max(500, side + margin + 24), marginLeft: margin };
  const [place, bars] = [
    { x: 'taken', y: 'truth' },
    { x: 'right', y: 'label' },
  ];
  return (
    <div class={labels.length > FEW_CLASSES ? 'stack' : 'charts'}>
      <Chart
        title="Confusion matrix"
        about="How many shapes of each class, by row, had each class as their likeliest, withheld or not."
        options={{
          ...frame,
          height: side + margin,
          marginTop: 4,
          marginBottom: margin,
          x: { ...axis, label: 'Taken for', tickRotate: -45 },
          y: { ...axis, label: 'True class' },

          marks: [
            cell(cells, {
              ...place,
              fill: (at) => (at.truth === at.taken ? BLUE : ORANGE),
              fillOpacity: ({ share }) => 0.15 + 0.7 * Math.sqrt(share),
              rx: 3,
            }),
            text(cells, { ...place, text: 'count' }),
          ],
        }}
      />
      <Chart
        title="Right by class"
        about="The weakest first, with the number of shapes. A withheld answer is not right."
        options={{
          ...frame,
          height: side + margin,
          marginTop: 4,
          marginRight: 100,
          grid: false,
          x: { label: 'Right', domain: [0, 1], tickFormat: wholePercent, ticks: 5, grid: true },
          y: {
            ...axis,
            label: null,
            domain: classes.toSorted((a, b) => a.right - b.right).map(({ label }) => label),
            padding: 0.3,
          },
          marks: [
            barX(classes, { ...bars, fill: BLUE }),
            text(classes, {
              ...bars,
              text: (at) => `${percent(at.right)} of ${at.samples}`,
              textAnchor: 'start',
              dx: 6,
            }),
          ],
        }}
      />
    </div>
  );
}

function Training({ history }: ClassifierReport) {
  const epochs = history.flatMap((curve, network) => curve.map((epoch, i) => ({ ...epoch, network, epoch: i + 1 })));
  const curve = (y: string, stroke: string) => line(epochs, { x: 'epoch', y, z: 'network', stroke, strokeWidth: 1.5 });
  const about = history.length > 1 ? `A line for each of the model's ${history.length} networks.` : 'After each epoch.';
  const x = { label: 'Epoch' };
  return (
    <div class="charts">
      <Chart
        title="Training loss"
        about={about}
        legend={{ training: BLUE, validation: ORANGE }}
        options={{ x, y: { label: 'Loss', zero: true }, marks: [curve('loss', BLUE), curve('validationLoss', ORANGE)] }}
      />
      <Chart
        title="Validation accuracy"
        about="On shapes held out from the training set."
        options={{
          x,
          y: { label: 'Accuracy', domain: [0, 1], tickFormat: wholePercent },
          marks: [curve('validationAccuracy', ORANGE)],
        }}
      />
    </div>
  );
}

export function Classifier(report: ClassifierReport) {
  const { samples, classes, accuracy, interval, balancedAccuracy, right, wrong, withheld, calibrationError, mistakes } =
    report.measures;
  return (
    <>
      <Heading
        title="Classifier evaluation"
        about={`${counted(samples, 'shape')} in ${counted(classes.length, 'class', 'classes')}: ${shapesUsed(report.measures)}.`}
      />
      <div class="card headline">
        <Facts
          facts={{
            Right: percent(right),
            Wrong: percent(wrong),
            Withheld: percent(withheld),
            'Accuracy of the likeliest class': percent(accuracy),
            '95% interval': interval.map((end) => percent(end)).join(' to '),
            'Mean of the classes': percent(balancedAccuracy),
            'Calibration error': percent(calibrationError),
          }}
        />
      </div>
      <Classes {...report} />
      <Training {...report} />
      <Table
        title="Worst mistakes"
        about="The surest wrong answers first."
        rows={mistakes}
        columns={{
          File: ({ file }) => file,
          Is: ({ label }) => label,
          'Taken for': ({ predicted, withheld }) => (withheld ? `${predicted} (withheld)` : predicted),
          Probability: ({ probability }) => percent(probability),
        }}
      />
    </>
  );
}
