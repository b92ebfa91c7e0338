// A network can be sure of itself far from its training data, so strangers are told mainly by distance.
import { innerProduct } from '../describe/orthogonal.js';
import { quantile } from '../geometry/measure.js';
import type { Random } from '../geometry/random.js';
import { type Matrix, multiply, rowOf, zeros } from '../kernels/matrix.js';
import { byClass, type Examples, variantOf } from './examples.js';

/** Of each class, this many shapes are remembered, each as it is and in its first variants. */
export const REMEMBERED_SHAPES = 128;
const REMEMBERED_VARIANTS = 3;
/** The power of the networks' doubt in the score. Doubt alone also marks known shapes that lie between two classes. */
const DOUBT_POWER = 0.1;
/** The share of known shapes that should pass, and the same in standard deviations of a normal distribution. */
const PASSING = { share: 0.98, deviations: 2.05 };
/** A floor for spacings and doubts. Inputs have a mean square of one, and resampling a shape moves them further. */
const LEAST = { distance: 0.2, doubt: 1e-4 };

export interface Novelty {
  /** The coordinates that are compared: those that no mirroring changes. */
  columns: number[];
  classes: KnownClass[];
}

interface KnownClass {
  /** A column for each remembered shape. */
  exemplars: Matrix;
  squares: Float32Array;
  /** The score at which a shape stops counting as one of this class. */
  limit: number;
}

/** What the networks made of a shape that they did not train on. */
export interface Guess {
  shape: number;
  label: number;
  probability: number;
}

/** `even` marks the coordinates to compare. */
export function fitNovelty(examples: Examples, even: Float32Array, guesses: Guess[], random: Random): Novelty {
  const columns = [...even.keys()].filter((i) => even[i]);
  const variants = Math.min(REMEMBERED_VARIANTS, examples.variants);
  const groups = byClass(examples, random).map((group) => group.slice(0, REMEMBERED_SHAPES));
  const classes = groups.map((group): KnownClass => {
    const count = group.length * variants;
    const [exemplars, squares] = [zeros(columns.length, count), new Float32Array(count)];
    for (let j = 0; j < count; j++) {
      const { values } = variantOf(examples, group[Math.floor(j / variants)], j % variants);
      for (const [i, column] of columns.entries()) {
        exemplars.values[i * count + j] = values[column];
        squares[j] += values[column] ** 2;
      }
    }
    return { exemplars, squares, limit: 1 };
  });
  const fromOthers = (shape: number, label: number): number => {
    const isItself = (j: number): boolean => groups[label][Math.floor(j / variants)] === shape;
    return distanceTo(classes[label], columns, variantOf(examples, shape), isItself);
  };
  // A class is judged half by its own spacing, which few shapes measure poorly, and half by that of all classes.
  const spacings = groups.map((group, label) => mean(group.map((shape) => fromOthers(shape, label))));
  const scales = spacings.map((spacing) => (spacing + mean(spacings)) / 2);
  const limit = passingLimit(
    guesses.map(({ shape, label, probability }) => score(fromOthers(shape, label), probability) / scales[label]),
  );
  return { columns, classes: classes.map((known, label) => ({ ...known, limit: limit * scales[label] })) };
}

/** Above 1 for a shape that does not belong to the class it most resembles. */
export function noveltyOf(
  { columns, classes }: Novelty,
  projected: Matrix,
  label: number,
  probability: number,
): number {
  return score(distanceTo(classes[label], columns, projected), probability) / classes[label].limit;
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length;

const score = (distance: number, probability: number): number =>
  distance * (1 - probability + LEAST.doubt) ** DOUBT_POWER;

/** The root mean square difference from the nearest exemplar, in the order of the axes that suits it best. */
function distanceTo(
  { exemplars, squares }: KnownClass,
  columns: number[],
  projected: Matrix,
  skips?: (j: number) => boolean,
): number {
  const rows = zeros(projected.rows, columns.length);
  for (let i = 0; i < rows.values.length; i++) {
    rows.values[i] = projected.values[Math.floor(i / columns.length) * projected.columns + columns[i % columns.length]];
  }
  const products = multiply(rows, exemplars);
  let least = Infinity;
  for (let order = 0; order < rows.rows; order++) {
    const [row, own] = [rowOf(products, order), innerProduct(rowOf(rows, order), rowOf(rows, order))];
    for (let j = 0; j < row.length; j++) if (!skips?.(j)) least = Math.min(least, own + squares[j] - 2 * row[j]);
  }
  return Math.sqrt(Math.max(LEAST.distance ** 2, least / columns.length));
}

/** A few scores say little about their own tail, so a log-normal prediction bound stands in when it is higher. */
function passingLimit(scores: number[]): number {
  const logs = scores.map(Math.log);
  const centre = mean(logs);
  const deviation = Math.sqrt(mean(logs.map((value) => (value - centre) ** 2)));
  const widening = 1 + 5 / scores.length;
  return Math.max(quantile(scores, PASSING.share), Math.exp(centre + PASSING.deviations * widening * deviation));
}
