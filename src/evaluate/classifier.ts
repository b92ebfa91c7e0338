import { sumOf } from '../geometry/measure.ts';
import type { Classification } from '../learn/classifier.ts';
import { type Interval, wilsonInterval } from './intervals.ts';

const WORST_MISTAKES = 20;
const CALIBRATION_BINS = 10;

/** One test shape and what the classifier said of it. */
export interface Answer extends Classification {
  file: string;
  truth: string;
}

export interface Mistake {
  file: string;
  label: string;
  predicted: string;
  probability: number;
  /** Whether it was called unknown, so that the wrong class was only a guess. */
  withheld: boolean;
}

/** What became of some shapes, as shares that add up to 1: given their own label, another, or none. */
type Outcomes = Record<'right' | 'wrong' | 'withheld', number>;

/** Shares are from 0 to 1. */
export interface ClassifierMeasures extends Outcomes {
  samples: number;
  /** The share whose likeliest class is their own, even if they were called unknown. */
  accuracy: number;
  /** Wilson's 95% interval for the accuracy. */
  interval: Interval;
  /** The mean of the classes' accuracies. */
  balancedAccuracy: number;
  classes: ({ label: string; samples: number; accuracy: number } & Outcomes)[];
  /** `counts[i][j]` shapes of `labels[i]` were taken for `labels[j]`. */
  confusion: { labels: string[]; counts: number[][] };
  /** The shapes whose likeliest class is wrong, the surest first. */
  mistakes: Mistake[];
  /** The same as `withheld`. */
  unknown: number;
  /** The mean gap between the top probability and the accuracy, over ten bins of that probability. */
  calibrationError: number;
}

const isLikeliest = ({ top, truth }: Answer): boolean => top[0].label === truth;

function outcomesOf(answers: Answer[]): Outcomes {
  const share = (holds: (answer: Answer) => boolean) => answers.filter(holds).length / answers.length;
  return {
    right: share(({ label, truth }) => label === truth),
    wrong: share(({ label, truth }) => label !== truth && label !== null),
    withheld: share(({ label }) => label === null),
  };
}

/** `known` are the model's labels. Shapes of other labels can only be wrong or withheld. */
export function measureClassifier(answers: Answer[], known: string[]): ClassifierMeasures {
  const labels = [...new Set([...known, ...answers.map(({ truth }) => truth)])];
  const place = new Map(labels.map((label, i) => [label, i]));
  const counts = labels.map(() => labels.map(() => 0));
  const gaps = new Array<number>(CALIBRATION_BINS + 1).fill(0);
  for (const answer of answers) {
    const [{ label, probability }] = answer.top;
    counts[place.get(answer.truth) as number][place.get(label) as number]++;
    gaps[Math.floor(probability * CALIBRATION_BINS)] += probability - Number(isLikeliest(answer));
  }
  const byTruth = Map.groupBy(answers, ({ truth }) => truth);
  const classes = labels.flatMap((label, i) => {
    const own = byTruth.get(label);
    return own ? { label, samples: own.length, accuracy: counts[i][i] / own.length, ...outcomesOf(own) } : [];
  });
  const mistakes = answers
    .filter((answer) => !isLikeliest(answer))
    .map(({ file, truth, label, top: [best] }) => ({
      file,
      label: truth,
      predicted: best.label,
      probability: best.probability,
      withheld: label === null,
    }));
  const [samples, hits, outcomes] = [answers.length, answers.length - mistakes.length, outcomesOf(answers)];
  return {
    samples,
    ...outcomes,
    accuracy: hits / samples,
    interval: wilsonInterval(hits, samples),
    balancedAccuracy: sumOf(classes.map(({ accuracy }) => accuracy)) / classes.length,
    classes,
    confusion: { labels, counts },
    mistakes: mistakes.sort((a, b) => b.probability - a.probability).slice(0, WORST_MISTAKES),
    unknown: outcomes.withheld,
    calibrationError: sumOf(gaps.map(Math.abs)) / samples,
  };
}

/** Which shapes a classifier was measured on. */
export interface ShapesUsed {
  /** `test` for a data set's test side, and `all` where some or all of the shapes lie on no side. */
  split: 'test' | 'all';
  /** How many of them the model was trained on; null for a model of 0.2.0, which does not say. */
  trainedOn: number | null;
}

export function shapesUsed({ split, trainedOn }: ShapesUsed): string {
  const side = split === 'test' ? 'the test side' : 'all that were given';
  return trainedOn === null ? side : `${side}; the model was trained on ${trainedOn || 'none'} of them`;
}
