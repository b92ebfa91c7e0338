// A network can be sure of itself far from its training data, so strangers are told mainly by distance.
import { innerProduct } from '../describe/orthogonal.ts';
import { meanOf, quantile } from '../geometry/measure.ts';
import type { Random } from '../geometry/random.ts';
import { type Matrix, multiply, rowOf, zeros } from '../kernels/matrix.ts';
import { byClass, type Examples, variantOf } from './examples.ts';

/** Of each class, this many shapes are remembered, each as it is and in its first variants. */
export const REMEMBERED_SHAPES = 128;
const REMEMBERED_VARIANTS = 3;
/** The power of the networks' doubt in the score. Doubt alone also marks known shapes that lie between two classes. */
const DOUBT_POWER = 0.1;
/** The limit pairs these quantiles of known shapes' distances and doubts. About 2% of new ones then exceed it. */
const PASSING = { distance: 0.97, doubt: 0.9 };
/** The quantile of n distances falls short of the true one, by about this much over n. */
const SMALL_SET_MARGIN = 2;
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

/** `even` marks the coordinates to compare. `confidences` are the top probabilities of held-out shapes. */
export function fitNovelty(examples: Examples, even: Float32Array, confidences: number[], random: Random): Novelty {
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
  const distances = groups.map((group, label) => group.map((shape) => fromOthers(shape, label)));
  // A class is judged half by its own spacing, which few shapes measure poorly, and half by that of all classes.
  const spacings = distances.map(meanOf);
  const usual = meanOf(spacings);
  const scales = spacings.map((spacing) => (spacing + usual) / 2);
  const scaled = distances.flatMap((group, label) => group.map((distance) => distance / scales[label]));
  const farthest = quantile(scaled, PASSING.distance) * (1 + SMALL_SET_MARGIN / scaled.length);
  const limit = score(farthest, quantile(confidences, 1 - PASSING.doubt));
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

/** Past the limit, the networks' opinion soon counts for nothing. */
const FADING_POWER = 10;

/** Draws the probabilities of a stranger towards an even share each, keeping their order and their sum. */
export function tempered(probability: number, classCount: number, novelty: number): number {
  const trust = 1 / (1 + novelty ** FADING_POWER);
  return trust * probability + (1 - trust) / classCount;
}
