// Validation is honest only if all that shows one object falls on one side of it.
import { meanOf } from '../geometry/measure.ts';
import type { Random } from '../geometry/random.ts';
import { byClass, type Examples, variantOf } from './examples.ts';
import { exemplarsOf, inColumns, squaredDistances } from './exemplars.ts';

/** Each network holds out one object in this many. */
const FOLDS = 10;
/** A near copy of a shape lies within this share of its usual distance from its classmates. */
const NEAR_COPY = 0.25;

export type Fold = Record<'training' | 'validation', number[]>;

/** The pairs of classmates that are near copies, compared by `columns` in any order of their axes. */
export function* nearCopies(examples: Examples, columns: number[]): Generator<[number, number]> {
  const { classes } = examples;
  for (const group of Map.groupBy(classes.keys(), (shape) => classes[shape]).values()) {
    const rows = group.map((shape) => inColumns(variantOf(examples, shape), columns));
    const exemplars = exemplarsOf(rows);
    for (const [i, own] of rows.entries()) {
      const { squares } = squaredDistances(exemplars, own);
      const limit = NEAR_COPY ** 2 * meanOf(squares);
      for (let j = 0; j < group.length; j++) if (squares[j] <= limit) yield [group[i], group[j]];
    }
  }
}

/** Numbers the objects. Shapes show the same one if they share any of their `names`, or are among the `pairs`. */
export function objectsOf(names: string[][], pairs: Iterable<[number, number]> = []): number[] {
  const parents = [...names.keys()];
  function rootOf(shape: number): number {
    for (; parents[shape] !== shape; shape = parents[shape]) parents[shape] = parents[parents[shape]];
    return shape;
  }
  const firsts = new Map<string, number>();
  const named = names.flatMap((own, shape) => own.map((name) => [shape, firsts.getOrInsert(name, shape)]));
  for (const some of [named, pairs]) for (const [a, b] of some) parents[rootOf(a)] = rootOf(b);
  return parents.map((_, shape) => rootOf(shape));
}

/** Objects are dealt out class by class, so that each fold takes its share of every class, and never the whole of one. */
export function foldsOf(
  set: Pick<Examples, 'classes' | 'classCount'>,
  objects: number[],
  count: number,
  random: Random,
): Fold[] {
  const shapes = byClass(set, random).flat();
  const groups = [...Map.groupBy(shapes, (shape) => objects[shape]).values()];
  return Array.from({ length: count }, (_, fold) => {
    const drawn = groups.filter((_, i) => i % FOLDS === fold);
    const learned = new Set(
      groups.flatMap((group, i) => (i % FOLDS === fold ? [] : group.map((shape) => set.classes[shape]))),
    );
    const heldOut = new Set(drawn.filter((group) => group.every((shape) => learned.has(set.classes[shape]))).flat());
    return { training: shapes.filter((shape) => !heldOut.has(shape)), validation: [...heldOut] };
  });
}
