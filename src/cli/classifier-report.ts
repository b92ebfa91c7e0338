import type { ClassifierMeasures, Mistake } from '../evaluate/classifier.ts';
import { type Cell, type Columns, percent, Table } from './table.ts';

/** A wider matrix would not fit a terminal. The JSON always has it. */
const MOST_COLUMNS = 40;

export const classifierFacts = (measures: ClassifierMeasures): Record<string, Cell> => ({
  shapes: measures.samples,
  accuracy: `${percent(measures.accuracy)} (95% interval: ${measures.interval.map(percent).join(' to ')})`,
  'mean of the classes': percent(measures.balancedAccuracy),
  'called unknown': percent(measures.unknown),
  'calibration error': percent(measures.calibrationError),
});

/** The accuracy of each class beside the confusion matrix, whose columns go by the classes' numbers, then the mistakes. */
export function classifierTables({ classes, confusion: { labels, counts }, mistakes }: ClassifierMeasures): string {
  const accuracies = new Map(classes.map(({ label, accuracy }) => [label, percent(accuracy)]));
  const columns: Columns<number> = {
    class: (i) => `#${i + 1} ${labels[i]}`,
    accuracy: (i) => accuracies.get(labels[i]),
  };
  if (labels.length <= MOST_COLUMNS) for (const j of labels.keys()) columns[`#${j + 1}`] = (i) => counts[i][j] || '.';
  const worst = new Table<Mistake>({
    'worst mistakes': ({ file }) => file,
    is: ({ label }) => label,
    'taken for': ({ predicted, probability }) => `${predicted} ${percent(probability)}`,
  });
  return `\n${new Table(columns).whole([...labels.keys()])}${mistakes.length > 0 ? '\n' : ''}${worst.whole(mistakes)}`;
}
