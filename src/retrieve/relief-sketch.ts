import { nearest, treeInOrder } from '../geometry/neighbours.ts';
import { gatherPoints } from '../geometry/sample.ts';
import { farthestPoints } from '../kernels/cloud.ts';
import { perSurface, treeOf } from '../surface/derived.ts';
import { compareReliefs, type Variation } from './compare-reliefs.ts';
import type { Relief } from './relief.ts';
import { asSketch, SKETCH_LENGTH } from './sketch.ts';
import { type Template, variationOf } from './template.ts';

// A relief made short: how far each of a few hundred places stands out from those round it. A change of pose or of
// expression moves neighbours together, and so leaves most of that as it is.

/** A place is the mean of this many discs, and is held against this many places, itself among them. */
const [DISCS, AROUND] = [9, 13];
/** In spreads: a place that stands out further says no more, as it may be a hand or an open mouth. */
const TELLING = 0.3;

const placesOn = perSurface((surface) => {
  const count = Math.min(SKETCH_LENGTH, surface.cover.length);
  const centres = gatherPoints(surface.points, farthestPoints(surface.points, count));
  return {
    discs: nearest(treeOf(surface), centres, DISCS).indices,
    around: nearest(treeInOrder(centres), centres, AROUND).indices,
  };
});

/** In spreads: what is left of the heights after the best fit of a variation. */
function unexplained(heights: Float32Array, variation: Variation): Float32Array {
  const { amounts } = compareReliefs(heights, [new Float32Array(heights.length)], variation);
  const left = heights.map((height, i) => height / variation.spreads[i]);
  for (const [mode, amount] of amounts.values.entries()) {
    for (let i = 0; i < left.length; i++) left[i] -= amount * variation.modes.values[mode * left.length + i];
  }
  return left;
}

/** The mean of each group of `size` members; NaN unless over a third of them were seen. */
function meansOf(values: ArrayLike<number>, members: Int32Array, size: number): Float64Array {
  return new Float64Array(members.length / size).map((_, group) => {
    let [sum, seen] = [0, 0];
    for (const member of members.subarray(size * group, size * (group + 1))) {
      if (Number.isNaN(values[member])) continue;
      sum += values[member];
      seen++;
    }
    return 3 * seen > size ? sum / seen : Number.NaN;
  });
}

export function reliefSketch({ heights }: Relief, template: Template): Int8Array {
  const { discs, around } = placesOn(template.surface);
  const places = meansOf(unexplained(heights, variationOf(template)), discs, DISCS);
  const levels = meansOf(places, around, AROUND);
  return asSketch(places.map((height, i) => Math.tanh((height - levels[i]) / TELLING) || 0));
}
