// Size as evidence for a class, apart from shape. Sizes are compared by their logarithms.
import { cloudMoments, lengthAt, meanOf, middleOf, quantile } from '../geometry/measure.ts';
import { seededRandom } from '../geometry/random.ts';
import { gatherPoints, indicesWhere, sampleShape } from '../geometry/sample.ts';
import { METRES_PER_UNIT, type Shape, type Unit } from '../geometry/shape.ts';
import { movePoints, translation, type Vector } from '../geometry/transform.ts';

const SAMPLES = 1024;
/** A point this many times as far out as the median one is a stray. */
const STRAY = 8;
const KEPT_SIZES = 64;
/** Two measurements of one object's size differ by about this share. */
const LEAST_BLUR = 0.03;
/** The density that any size has in any class, so that a size unlike them all leaves the choice to shape. */
const SURPRISE = 0.01;
/** A class reaches past its known sizes by its own spread, and at least by this factor. */
const LEAST_REACH = 1.5;

/** A root mean square radius. */
export interface Size {
  radius: number;
  unit?: Unit;
}

export interface Sizes {
  /** That of the first training shape that states one. */
  unit?: Unit;
  classes: { logs: number[]; spread: number }[];
}

export function sizeOf(shape: Shape): Size {
  const { points } = sampleShape(shape, SAMPLES, seededRandom());
  const centred = movePoints(points, translation(middleOf(points).map((part) => -part) as Vector));
  const distances = new Float32Array(points.length / 3).map((_, i) => lengthAt(centred, i));
  const limit = STRAY * quantile(distances, 0.5) || Infinity;
  const near = indicesWhere(distances.length, (i) => distances[i] <= limit);
  return { radius: cloudMoments(gatherPoints(centred, near)).radius, unit: shape.unit };
}

/** Sizes are bare numbers unless both sides have a unit. */
export const radiusIn = (wanted: Unit | undefined, { radius, unit }: Size): number =>
  radius * (unit && wanted ? METRES_PER_UNIT[unit] / METRES_PER_UNIT[wanted] : 1);

/** `groups` holds the sizes of each class. */
export function fitSizes(groups: Size[][]): Sizes {
  const unit = groups.flat().find((size) => size.unit)?.unit;
  const classes = groups.map((group) => {
    const all = group.map((size) => Math.log(radiusIn(unit, size))).sort((a, b) => a - b);
    const [mean, length] = [meanOf(all), Math.min(KEPT_SIZES, all.length)];
    const logs = Array.from({ length }, (_, i) => all[Math.round((i * (all.length - 1)) / Math.max(1, length - 1))]);
    return { logs, spread: Math.sqrt(meanOf(all.map((log) => (log - mean) ** 2))) };
  });
  return { unit, classes };
}

/** How common a size is in each class: a sum of bells round the known ones, as wide as Scott's rule makes them. */
export function sizeLikelihoods({ unit, classes }: Sizes, size: Size): number[] {
  const own = Math.log(radiusIn(unit, size));
  return classes.map(({ logs, spread }) => {
    const blur = Math.max(LEAST_BLUR, spread * logs.length ** -0.2);
    return (
      SURPRISE + meanOf(logs.map((log) => Math.exp(-(((own - log) / blur) ** 2) / 2))) / (blur * Math.sqrt(2 * Math.PI))
    );
  });
}

/** `novelty` is above 1 for a size that a class does not have. `scale` would make it the class's usual one. */
export function sizeAgainst({ unit, classes }: Sizes, size: Size, label: number) {
  const [own, { logs, spread }] = [Math.log(radiusIn(unit, size)), classes[label]];
  const gap = Math.min(...logs.map((log) => Math.abs(own - log)));
  return { novelty: gap / Math.max(spread, Math.log(LEAST_REACH)), scale: Math.exp(logs[logs.length >> 1] - own) };
}
