import { meanOf, sumOf } from '../geometry/measure.ts';
import { asMatrix, type Matrix, rowOf, zeros } from '../kernels/matrix.ts';

export function logSumExp(values: ArrayLike<number>, start = 0, end = values.length, step = 1): number {
  let [largest, sum] = [-Infinity, 0];
  for (let i = start; i < end; i += step) largest = Math.max(largest, values[i]);
  for (let i = start; i < end; i += step) sum += Math.exp(values[i] - largest);
  return largest + Math.log(sum);
}

/** Each class's score over all the poses in the rows of `logits`. The pose that suits a class best speaks for it. */
export const classScores = ({ values, columns }: Matrix): number[] =>
  Array.from({ length: columns }, (_, label) => logSumExp(values, label, values.length, columns));

export function softmax(scores: number[], temperature = 1): number[] {
  const cooled = scores.map((score) => score / temperature);
  const total = logSumExp(cooled);
  return cooled.map((score) => Math.exp(score - total));
}

/** The class that scores best beside `label`. */
export function rivalOf(scores: number[], label: number): number {
  const others = scores.with(label, -Infinity);
  return others.indexOf(Math.max(...others));
}

/** A network's class scores for a shape that it did not train on. */
export interface HeldOut {
  scores: number[];
  label: number;
}

export const accuracyOf = (heldOut: HeldOut[]): number =>
  heldOut.filter(({ scores, label }) => scores.indexOf(Math.max(...scores)) === label).length / heldOut.length;

/** The mean of the classes' accuracies. */
export const balancedAccuracyOf = (heldOut: HeldOut[]): number =>
  meanOf([...Map.groupBy(heldOut, ({ label }) => label).values()].map(accuracyOf));

/** Mean cross-entropy, with `doubt` of each label's weight spread over all classes. */
export function lossOf(heldOut: HeldOut[], temperature = 1, doubt = 0): number {
  const losses = heldOut.map(({ scores, label }) => {
    const cooled = scores.map((score) => score / temperature);
    return logSumExp(cooled) - (1 - doubt) * cooled[label] - doubt * meanOf(cooled);
  });
  return meanOf(losses);
}

/** How single networks did on what they did not train on. */
export interface Validation {
  samples: number;
  accuracy: number;
  /** Of a classifier: the mean of the classes' accuracies. */
  balancedAccuracy?: number;
  loss: number;
}

/** From the chance that each answer was given of being right. */
export const validationOf = (chances: number[]): Validation => ({
  samples: chances.length,
  accuracy: chances.filter((chance) => chance > 0.5).length / chances.length,
  loss: meanOf(chances.map((chance) => -Math.log(chance + Number.EPSILON))),
});

export const sigmoid = (odds: number): number => 1 / (1 + Math.exp(-odds));

/** The cross-entropy of log-odds that are genuine and impostor in turn, and its slopes. */
export function pairLoss(odds: Matrix): [number, Matrix] {
  const slopes = odds.values.map((value, i) => (sigmoid(value) - (i % 2 ? 0 : 1)) / odds.rows);
  const { loss } = validationOf(Array.from(odds.values, (value, i) => sigmoid(i % 2 ? -value : value)));
  return [loss, { ...odds, values: slopes }];
}

/** The cross-entropy over the poses of each shape, and its slopes. `upright` is the weight of asking for its first pose. */
export function poseLoss(logits: Matrix, targets: Matrix, upright: number): [number, Matrix] {
  const { rows, columns } = targets;
  const slopes = zeros(logits.rows, columns);
  let loss = 0;
  for (let shape = 0; shape < rows; shape++) {
    const [own, into] = [logits, slopes].map(({ values }) => rowOf(asMatrix(values, values.length / rows), shape));
    const [wanted, total, scores] = [rowOf(targets, shape), logSumExp(own), classScores(asMatrix(own, columns))];
    const weight = sumOf(wanted);
    for (let i = 0; i < own.length; i++) {
      const share = (1 - upright) * Math.exp(own[i] - scores[i % columns]) + (i < columns ? upright : 0);
      into[i] = weight * Math.exp(own[i] - total) - wanted[i % columns] * share;
    }
    loss += sumOf(wanted.map((target, i) => target * (total - (1 - upright) * scores[i] - upright * own[i])));
  }
  return [loss, slopes];
}

/** From a quarter to eight, in steps of 4%. */
const TEMPERATURES = Array.from({ length: 81 }, (_, i) => 2 ** (i / 16 - 2));

/** The temperature that makes the probabilities truest. As in Platt scaling, a few right answers earn no certainty. */
export function fitTemperature(heldOut: HeldOut[]): number {
  const losses = TEMPERATURES.map((temperature) => lossOf(heldOut, temperature, 1 / (heldOut.length + 2)));
  return TEMPERATURES[losses.indexOf(Math.min(...losses))];
}
