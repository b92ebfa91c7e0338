// What every classifier's training does before and after its networks.
import { ShapeprintError } from '../../errors.ts';
import type { Random } from '../../geometry/random.ts';
import { MARK_LENGTH } from '../../learn/classifier.ts';
import { accuracyOf, balancedAccuracyOf, fitTemperature, type HeldOut, lossOf } from '../../learn/scores.ts';
import { fitSizes, type Size, sizeLikelihoods } from '../../learn/size.ts';
import { foldsOf, objectsOf } from '../../learn/split.ts';
import { type Failure, orThrow } from '../../results.ts';
import type { LearnOptions } from './options.ts';
import type { Scan } from './scans.ts';

/** One to learn from while the other validates. */
const FEWEST_IN_CLASS = 2;
/** Advice needs this many held-out shapes behind it. */
export const ENOUGH_TO_ADVISE = 20;
/** Size is worth a word if by itself it takes this share of the way from guessing to naming every shape. */
const TELLING_SIZE = 1 / 3;

/** A shape that a classifier learns from. */
export type Member = Scan & { size: Size };

export type DataSet = ReturnType<typeof dataSetOf>;

/** The labels in order, and each shape's place among them. */
export function dataSetOf(members: Member[], failures: Failure[], mayBeAlone = false) {
  if (members.length === 0) failures.forEach(orThrow);
  const counts = Map.groupBy(members, ({ id }) => id);
  const unread =
    failures.length > 0 ? ` ${failures.length} could not be used, such as ${failures[0].error.message}` : '';
  const scarce = [...counts].find(([, { length }]) => length < FEWEST_IN_CLASS && !mayBeAlone);
  if (counts.size < 2 || scarce) {
    const found = scarce
      ? `the class "${scarce[0]}" has only one shape`
      : `there is ${counts.size ? 'only one' : 'no'} class`;
    const advice =
      'Training needs two or more classes of two or more shapes: give each class a folder, or use --labels. With --views, one shape is enough for a class.';
    throw new ShapeprintError('bad-data-set', `${found}. ${advice}${unread}`);
  }
  const labels = [...counts.keys()].sort();
  return { members, failures, labels, classes: members.map(({ id }) => labels.indexOf(id)), classCount: labels.length };
}

/** `count` folds, in which the files of one object and its near `copies` stay together. */
export function splitByObject(
  set: DataSet,
  count: number,
  { onWarning }: LearnOptions,
  random: Random,
  copies?: Iterable<[number, number]>,
) {
  const names = set.members.map(({ key, input }) => (input.object ? [key, `object ${input.object}`] : [key]));
  const objects = objectsOf(names, copies);
  const folds = foldsOf(set, objects, count, random);
  if (folds.every(({ validation }) => validation.length > 0)) return { objects, folds };
  onWarning?.('These classes have too few different objects to hold any out, so validation flatters the model.');
  return { objects, folds: foldsOf(set, [...objects.keys()], count, random) };
}

/** What held-out shapes say of a classifier: the fields that its model keeps, and the facts that training reports. */
export function calibrate(
  { members, labels, classes, failures }: DataSet,
  heldOut: (HeldOut & { shape: number })[],
  options: LearnOptions,
) {
  const temperature = fitTemperature(heldOut);
  const sizesBut = (skipped: Set<number>) => {
    const groups = labels.map((): Size[] => []);
    for (const [shape, { size }] of members.entries()) if (!skipped.has(shape)) groups[classes[shape]].push(size);
    return groups;
  };
  const [all, rest] = [new Set<number>(), new Set(heldOut.map(({ shape }) => shape))].map(sizesBut);
  const learned = fitSizes(rest.map((group, label) => (group.length > 0 ? group : all[label])));
  const bySize = heldOut.map(({ shape, label }) => ({
    label,
    scores: sizeLikelihoods(learned, members[shape].size).map(Math.log),
  }));
  const byShape = heldOut.map(({ label, scores }) => ({ label, scores: scores.map((score) => score / temperature) }));
  const byBoth = byShape.map(({ label, scores }, i) => ({
    label,
    scores: scores.map((score, k) => score + bySize[i].scores[k]),
  }));

  const told = (balancedAccuracyOf(bySize) * labels.length - 1) / (labels.length - 1);
  if (!options.size && heldOut.length >= ENOUGH_TO_ADVISE && told > TELLING_SIZE && lossOf(byBoth) < lossOf(byShape)) {
    options.onWarning?.('These classes differ in size. If new shapes come at their true size too, train with --size.');
  }
  const judged = options.size ? byBoth : byShape;
  const validation = {
    samples: judged.length,
    accuracy: accuracyOf(judged),
    balancedAccuracy: balancedAccuracyOf(judged),
    loss: lossOf(judged),
  };
  const trainedOn = [...new Set(members.map(({ key }) => key.slice(0, MARK_LENGTH)))];
  return {
    kept: {
      task: 'classify' as const,
      labels,
      temperature,
      sizes: options.size ? fitSizes(all) : undefined,
      trainedOn,
    },
    facts: { labels, samples: members.length, validation, failures },
  };
}
