// A network can be sure of itself far from its training data, so strangers are told mainly by distance: between
// descriptors, and between what the networks make of them.
import { meanOf, quantile } from '../geometry/measure.ts';
import type { Matrix } from '../kernels/matrix.ts';
import { distanceTo, type Exemplars, exemplarsOf, inColumns } from './exemplars.ts';

/** Of each class, this many shapes are remembered. */
export const REMEMBERED_SHAPES = 128;
const NEIGHBOURS = 16;
/** The share of known shapes that stay within the limit, each judged without its own object. */
const PASSING = 0.965;
/** The quantile of n distances falls short of the true one, by about this much over n. */
const SMALL_SET_MARGIN = 1;
/**
 * If this share of the shapes of a class that is left out lie past the limit, it moves halfway to them. It moves only so
 * far, since a real stranger may lie much nearer to a class than the other classes do.
 */
const ROOM = { caught: 0.98, most: 1.15 };
/** A stranger often falls between classes, so doubt counts at this power. Networks are taught no less doubt than `least`. */
const DOUBT = { power: 0.06, least: 0.05 };
/** Coordinates have a mean square of about one, and resampling a shape moves them further than this. */
const LEAST_DISTANCE = 0.1;

export interface Novelty {
  /** The coordinates of a descriptor that are compared: those that no mirroring changes. */
  columns: number[];
  /** For each class, in each kind of evidence: its remembered shapes, and the distance at which a shape is a stranger. */
  known?: KnownClass[][];
  /** Only in models of format 1. */
  classes?: KnownClass[];
}

type KnownClass = Exemplars & { limit: number };

/** A shape's descriptor, with a row for each order of its axes, and then any other evidence. */
export type Evidence = Matrix[];

export interface Remembered {
  label: number;
  object: number;
  /** The class that it would be taken for, were its own unknown. */
  rival: number;
  /** Of the shape itself, and then of any disturbed copies. */
  evidence: Evidence[];
  /** The chance that the networks give to other classes than their best, where that counts. */
  doubt?: number;
  /** Set where the descriptor was itself learned, so that only shapes that were held out show how far new ones lie. */
  isUnseen?: boolean;
}

const compared = (columns: number[], [descriptor, ...rest]: Evidence): Evidence => [
  inColumns(descriptor, columns),
  ...rest,
];

const distancesTo = (known: Exemplars[], evidence: Evidence, skips?: (j: number) => boolean): number[] =>
  known.map((each, kind) => Math.max(LEAST_DISTANCE, distanceTo(each, evidence[kind], NEIGHBOURS, skips)));

const geometricMean = (values: number[]): number => Math.exp(meanOf(values.map(Math.log)));

const weightOf = (doubt = 1): number => Math.max(DOUBT.least, doubt) ** DOUBT.power;

export function fitNovelty(remembered: Remembered[], columns: number[]): Novelty {
  const shapes = remembered.map((shape) => ({
    ...shape,
    evidence: shape.evidence.map((each) => compared(columns, each)),
  }));
  const groups = [...Map.groupBy(shapes, ({ label }) => label)].sort(([a], [b]) => a - b).map(([, group]) => group);
  const kinds = [...shapes[0].evidence[0].keys()];
  const known = groups.map((group) =>
    kinds.map((kind) => exemplarsOf(group.flatMap(({ evidence }) => evidence.map((each) => each[kind])))),
  );
  const judged = groups.map((group, label) => {
    const isOneObject = group.every(({ object }) => object === group[0].object);
    return group.map((shape) => {
      const isOwn = (other: (typeof group)[0]) => other === shape || (!isOneObject && other.object === shape.object);
      const skips = (j: number) => isOwn(group[Math.floor(j / shape.evidence.length)]);
      return { ...shape, distances: distancesTo(known[label], shape.evidence[0], skips) };
    });
  });
  // A class is judged half by its own spacing, which few shapes measure poorly, and half by that of all classes.
  const own = judged.map((group) => kinds.map((kind) => geometricMean(group.map(({ distances }) => distances[kind]))));
  const usual = kinds.map((kind) => geometricMean(own.map((each) => each[kind])));
  const spacings = own.map((each) => each.map((spacing, kind) => Math.sqrt(spacing * usual[kind])));
  const all = judged.flat().map((shape) => ({
    ...shape,
    ratios: shape.distances.map((distance, kind) => distance / spacings[shape.label][kind]),
  }));
  const limitOf = (scores: number[]) =>
    scores.length && quantile(scores, PASSING) * (1 + SMALL_SET_MARGIN / scores.length);
  const [seen, unseen] = [all, all.filter(({ isUnseen }) => isUnseen)].map((some) =>
    limitOf(some.map(({ ratios, doubt }) => geometricMean(ratios) * weightOf(doubt))),
  );
  // Each class is left out in turn. Only descriptors are heard, as the network was taught to keep these classes apart.
  const asStrangers = all.map(
    ({ rival, evidence }) => distancesTo([known[rival][0]], evidence[0])[0] / spacings[rival][0],
  );
  const room = quantile(asStrangers, 1 - ROOM.caught) / limitOf(all.map(({ ratios }) => ratios[0]));
  const limit = unseen ? Math.max(seen, unseen) : seen * Math.min(ROOM.most, Math.sqrt(Math.max(1, room)));
  return {
    columns,
    known: known.map((each, label) =>
      each.map((exemplars, kind) => ({ ...exemplars, limit: limit * spacings[label][kind] })),
    ),
  };
}

/** Above 1 for a shape that does not belong to the class that it most resembles. */
export function noveltyOf(
  { columns, known, classes = [] }: Novelty,
  { evidence: given, doubt }: { evidence: Evidence; doubt?: number },
  label: number,
  chance: number,
): number {
  const evidence = compared(columns, given);
  if (known)
    return (
      weightOf(doubt) *
      geometricMean(distancesTo(known[label], evidence).map((distance, kind) => distance / known[label][kind].limit))
    );
  // Format 1 set its limits on the distance to the nearest shape, raised a little by the networks' doubt.
  const distance = Math.max(0.2, distanceTo(classes[label], evidence[0], 1));
  return (distance * (1 - chance + 1e-4) ** 0.1) / classes[label].limit;
}

/** Past the limit, the networks' opinion soon counts for nothing. */
const FADING_POWER = 10;

/** Draws the probabilities of a stranger towards an even share each, keeping their order and their sum. */
export function tempered(probability: number, classCount: number, novelty: number): number {
  const trust = 1 / (1 + novelty ** FADING_POWER);
  return trust * probability + (1 - trust) / classCount;
}
