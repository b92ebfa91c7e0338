import { line } from '@observablehq/plot';
import { shapesUsed } from '../../src/evaluate/classifier.ts';
import type { ClassifierReport } from '../../src/evaluate/report.ts';
import { counted, percent } from '../format.ts';
import { Facts } from '../parts/facts.tsx';
import { Heading } from '../parts/states.tsx';
import { BLUE, Chart, ORANGE, wholePercent } from './chart.tsx';
import { Classes } from './classes.tsx';
import { Table } from './table.tsx';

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
