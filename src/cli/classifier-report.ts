import { type ClassifierMeasures, type Mistake, type ShapesUsed, shapesUsed } from '../evaluate/classifier.ts';
import { type Cell, type Columns, percent, Table } from './table.ts';

/** A wider matrix would not fit a terminal. The JSON always has it. */
const MOST_COLUMNS = 40;

export const classifierFacts = (measures: ClassifierMeasures & ShapesUsed): Record<string, Cell> => ({
  shapes: `${measures.samples}: ${shapesUsed(measures)}`,
  right: percent(measures.right),
  wrong: percent(measures.wrong),
  withheld: percent(measures.withheld),
  accuracy: `${percent(measures.accuracy)} by the likeliest class, withheld or not (95% interval: ${measures.interval.map(percent).join(' to ')})`,
  'mean of the classes': percent(measures.balancedAccuracy),
  'calibration error': percent(measures.calibrationError),
});

/** What became of each class beside the confusion matrix, whose columns go by the classes' numbers, then the mistakes. */
export function classifierTables({ classes, confusion: { labels, counts }, mistakes }: ClassifierMeasures): string {
  const columns: Columns<number> = { class: (i) => `#${i + 1} ${labels[i]}` };
  const byLabel = new Map(classes.map((each) => [each.label, each]));
  for (const name of ['right', 'wrong', 'withheld', 'accuracy'] as const) {
    columns[name] = (i) => {
      const own = byLabel.get(labels[i]);
      return own && percent(own[name]);
    };
  }
  if (labels.length <= MOST_COLUMNS) for (const j of labels.keys()) columns[`#${j + 1}`] = (i) => counts[i][j] || '.';
  const worst = new Table<Mistake>({
    'worst mistakes': ({ file }) => file,
    is: ({ label }) => label,
    'taken for': ({ predicted, probability, withheld }) =>
      `${predicted} ${percent(probability)}${withheld ? ' (withheld)' : ''}`,
  });
  return `\n${new Table(columns).whole([...labels.keys()])}${mistakes.length > 0 ? '\n' : ''}${worst.whole(mistakes)}`;
}
