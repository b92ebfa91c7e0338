// The IIT Indore report's baseline: the landmarks that come with each Bosphorus scan.

import type { Method } from '../describe/method.ts';
import { ShapeprintError } from '../errors.ts';
import { gaussian, seededRandom } from '../geometry/random.ts';
import { METRES_PER_UNIT, type Shape } from '../geometry/shape.ts';

const sides = (...names: string[]): string[] =>
  names.flatMap((name) => ['left', 'right'].map((side) => name.replace('*', side)));

/** A file's other landmarks are passed over. */
const NAMES = [
  ...sides('outer * eyebrow', 'middle * eyebrow', 'inner * eyebrow', 'outer * eye corner', 'inner * eye corner'),
  ...sides('nose saddle *', '* nose peak', '* mouth corner'),
  ...['upper lip outer middle', 'upper lip inner middle', 'lower lip inner middle', 'lower lip outer middle'],
  ...['nose tip', 'chin middle'],
];
const PAIRS = NAMES.flatMap((_, a) => NAMES.slice(0, a).map((_, b) => [a, b]));
const FEWEST_LANDMARKS = 6;
/** A copy for training moves each coordinate by this many millimetres, and hides this share of the landmarks. */
const DISTURBANCE = { noise: 0.7, hidden: 0.05 };
const SUBSAMPLES = 16;
/** Long distances dwarf the short ones, and the copies bring noise of their own. */
const FOR_CLASSIFIERS = { whitening: 0.5, noise: 0.2 };

/** Each landmark's place in millimetres, if the shape has it. */
function placesOf({ positions, names, unit = 'millimeter' }: Shape & { names?: string[] }): (number[] | undefined)[] {
  if (!names) throw new ShapeprintError('unsupported', 'the landmarks method takes only Bosphorus .lm3 files.');
  const given = names.map((name) => name.toLowerCase().replace(/\s+/g, ' '));
  const scale = METRES_PER_UNIT[unit] / METRES_PER_UNIT.millimeter;
  const places = NAMES.map((name) => given.indexOf(name)).map((at) =>
    at < 0 ? undefined : Array.from(positions.subarray(3 * at, 3 * at + 3), (value) => value * scale),
  );
  const count = places.filter(Boolean).length;
  if (count >= FEWEST_LANDMARKS) return places;
  throw new ShapeprintError('too-few-points', `it has ${count} known landmarks, and ${FEWEST_LANDMARKS} are needed.`);
}

/** The distance between each two landmarks, which no pose changes. It is 0 where one of them is missing. */
function distances(shape: Shape, variant = 0): Float32Array {
  const random = seededRandom(Math.round(1000 * shape.positions[0]) * 1024 + variant);
  const disturb = (place?: number[]) =>
    random() < DISTURBANCE.hidden ? undefined : place?.map((value) => value + DISTURBANCE.noise * gaussian(random));
  const places = variant ? placesOf(shape).map(disturb) : placesOf(shape);
  return Float32Array.from(PAIRS, ([a, b]) => {
    const [from, to] = [places[a], places[b]];
    return from && to ? Math.hypot(...from.map((value, axis) => value - to[axis])) : 0;
  });
}

export const landmarks: Method = {
  name: 'landmarks',
  version: 1,
  isPublished: true,
  only: '.lm3',
  defaults: {},
  subsamples: () => SUBSAMPLES,
  create: () => ({
    vector: (shape) => distances(shape),
    features: distances,
    arrangement: {
      blocks: [{ length: PAIRS.length, kept: PAIRS.length, oddAxes: 0 }],
      orders: [Uint32Array.from(PAIRS.keys())],
      ...FOR_CLASSIFIERS,
    },
  }),
};
