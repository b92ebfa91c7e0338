import { ALL_MIRRORS } from '../describe/cube-symmetry.ts';
import { KEY_POINT_BYTES } from '../describe/key-points.ts';
import { type Random, randomIndices } from '../geometry/random.ts';
import { asMatrix, type Matrix, rowOf } from '../kernels/matrix.ts';
import { type Basis, mirrorSigns } from './basis.ts';

/** Training shapes in the learned basis. */
export interface Examples {
  /** A row for each shape, variant and order of the axes, nested in that order. Variant 0 is the shape itself. */
  rows: Matrix;
  variants: number;
  orders: number;
  /** Each shape's class, counted from 0. */
  classes: number[];
  classCount: number;
  /** Where the method has them: those of each shape's first `variants`. */
  keyPoints?: { values: Int8Array; variants: number };
}

export function keyPointsAt({ keyPoints }: Examples, shape: number, variant = 0): Int8Array | undefined {
  if (!keyPoints) return undefined;
  const start = (shape * keyPoints.variants + variant) * KEY_POINT_BYTES;
  return keyPoints.values.subarray(start, start + KEY_POINT_BYTES);
}

/** One variant of one shape: a row for each order of its axes. */
export function variantOf({ rows, variants, orders }: Examples, shape: number, variant = 0): Matrix {
  const size = orders * rows.columns;
  const start = (shape * variants + variant) * size;
  return asMatrix(rows.values.subarray(start, start + size), rows.columns);
}

/** The shapes of each class, shuffled. */
export function byClass({ classes, classCount }: Pick<Examples, 'classes' | 'classCount'>, random: Random): number[][] {
  const groups = Array.from({ length: classCount }, (): number[] => []);
  for (const shape of randomIndices(classes.length, classes.length, random)) groups[classes[shape]].push(shape);
  return groups;
}

/** Pairs of classmates that are enough to see how a data set is posed. */
const SURVEYED_PAIRS = 1000;
/** By chance, the given order of the axes suits a sixth of the pairs best. */
const UPRIGHT_SHARE = 1 / 3;
/** A mirroring that is as good as none brings half of the pairs closer. */
const SYMMETRIC_SHARE = 0.4;

function classmates(examples: Examples, random: Random): [Matrix, Matrix][] {
  const pairs = byClass(examples, random).flatMap((group) => group.slice(1).map((shape, i) => [shape, group[i]]));
  return Array.from(randomIndices(pairs.length, SURVEYED_PAIRS, random), (i) => [
    variantOf(examples, pairs[i][0]),
    variantOf(examples, pairs[i][1]),
  ]);
}

function agreement(a: Float32Array, b: Float32Array, weights: Float32Array): number {
  return a.reduce((sum, value, i) => sum + value * b[i] * weights[i], 0);
}

/** One for each coordinate that no mirroring changes, zero for the others. */
export function evenCoordinates(basis: Basis): Float32Array {
  const signs = [1, 2, 4].map((mirror) => mirrorSigns(basis, mirror));
  return signs[0].map((_, i) => Number(signs.every((sign) => sign[i] > 0)));
}

/** Whether classmates tend to come with their axes in the same order, as in a set of models that all stand upright. */
export function standsUpright(examples: Examples, basis: Basis, random: Random): boolean {
  const even = evenCoordinates(basis);
  const pairs = classmates(examples, random);
  const agreeing = pairs.filter(([a, b]) => {
    const scores = Array.from({ length: a.rows }, (_, order) => agreement(rowOf(a, order), rowOf(b, 0), even));
    return scores[0] === Math.max(...scores);
  });
  return agreeing.length > UPRIGHT_SHARE * pairs.length;
}

/** The mirrorings, none included, that leave every class of aligned shapes looking like itself. */
export function harmlessMirrors(examples: Examples, basis: Basis, random: Random): number[] {
  const pairs = classmates(examples, random);
  const unchanged = mirrorSigns(basis, 0);
  const harmlessAxes = [1, 2, 4].filter((axis) => {
    const signs = mirrorSigns(basis, axis);
    const closer = pairs.filter(
      ([a, b]) => agreement(a.values, b.values, signs) > agreement(a.values, b.values, unchanged),
    );
    return closer.length > SYMMETRIC_SHARE * pairs.length;
  });
  const allowed = harmlessAxes.reduce((bits, axis) => bits | axis, 0);
  return ALL_MIRRORS.filter((mirror) => (mirror & ~allowed) === 0);
}
