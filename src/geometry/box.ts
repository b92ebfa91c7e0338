import { compose, scaling, type Transform, translation, type Vector } from './transform.ts';

/** Added to each side, in root mean square radii, so that the noise of a flat shape is not stretched to fill the box. */
const PADDING = 0.05;

/** The sides of the box that leaves a share of unit-sized points outside each face, and the map from it to the unit cube. */
export function trimmedBox(points: Float32Array, share: number): { sides: Vector; stretch: Transform } {
  const ranges = [0, 1, 2].map((axis) => [-trimmedEnd(points, axis, -1, share), trimmedEnd(points, axis, 1, share)]);
  const sides = ranges.map(([low, high]) => high - low + PADDING) as Vector;
  const middle = translation(ranges.map(([low, high]) => -(low + high) / 2) as Vector);
  return {
    sides,
    stretch: compose(translation([0.5, 0.5, 0.5]), scaling(1 / sides[0], 1 / sides[1], 1 / sides[2]), middle),
  };
}

/** The largest of `sign` × coordinate, after the trimmed share. */
function trimmedEnd(points: Float32Array, axis: number, sign: number, share: number): number {
  const last = Math.floor((share * points.length) / 3);
  const largest = new Float32Array(last + 1).fill(-Infinity);
  for (let i = axis; i < points.length; i += 3) {
    const value = sign * points[i];
    if (value <= largest[last]) continue;
    let at = last;
    for (; at > 0 && largest[at - 1] < value; at--) largest[at] = largest[at - 1];
    largest[at] = value;
  }
  return largest[last];
}
