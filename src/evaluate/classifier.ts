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
}

/** Shares are from 0 to 1. A shape counts as right when `top[0]` is its label, even if it was called unknown. */
export interface ClassifierMeasures {
  samples: number;
  accuracy: number;
  /** Wilson's 95% interval for the accuracy. */
  interval: Interval;
  /** The mean of the classes' accuracies. */
  balancedAccuracy: number;
  classes: { label: string; samples: number; accuracy: number }[];
  /** `counts[i][j]` shapes of `labels[i]` were taken for `labels[j]`. */
  confusion: { labels: string[]; counts: number[][] };
  /** The surest wrong answers first. */
  mistakes: Mistake[];
  /** The share of shapes called unknown. */
  unknown: number;
  /** The mean gap between the top probability and the accuracy, over ten bins of that probability. */
  calibrationError: number;
}

const isRight = ({ top, truth }: Answer): boolean => top[0].label === truth;

/** `known` are the model's labels. Shapes of other labels count as wrong. */
export function measureClassifier(answers: Answer[], known: string[]): ClassifierMeasures {
  const labels = [...new Set([...known, ...answers.map(({ truth }) => truth)])];
  const place = new Map(labels.map((label, i) => [label, i]));
  const counts = labels.map(() => labels.map(() => 0));
  const gaps = new Array<number>(CALIBRATION_BINS + 1).fill(0);
  for (const answer of answers) {
    const [{ label, probability }] = answer.top;
    counts[place.get(answer.truth) as number][place.get(label) as number]++;
    gaps[Math.floor(probability * CALIBRATION_BINS)] += probability - Number(isRight(answer));
  }
  const classes = labels
    .map((label, i) => ({ label, samples: sumOf(counts[i]), accuracy: counts[i][i] / sumOf(counts[i]) }))
    .filter(({ samples }) => samples > 0);
  const mistakes = answers
    .filter((answer) => !isRight(answer))
    .map(({ file, truth, top: [best] }) => ({
      file,
      label: truth,
      predicted: best.label,
      probability: best.probability,
    }));
  const [samples, right] = [answers.length, answers.length - mistakes.length];
  return {
    samples,
    accuracy: right / samples,
    interval: wilsonInterval(right, samples),
    balancedAccuracy: sumOf(classes.map(({ accuracy }) => accuracy)) / classes.length,
    classes,
    confusion: { labels, counts },
    mistakes: mistakes.sort((a, b) => b.probability - a.probability).slice(0, WORST_MISTAKES),
    unknown: answers.filter(({ label }) => label === null).length / samples,
    calibrationError: sumOf(gaps.map(Math.abs)) / samples,
  };
}
