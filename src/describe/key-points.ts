// Evenly spread points of a shape, each with what surrounds it. They keep the detail that a grid's cells blur.
// A key point's numbers come in threes, one for each axis, so every pose is a rearrangement of them too.

import type { Box } from './box-fields.ts';
import { SPREAD_POINTS } from './cloud.ts';

/** Nodes along each side of the three pictures that look through the box. */
const NODES = 12;
/** Numbers from −1 to 1 are kept in a byte. */
const LEVELS = 127;

/** Whose mirroring negates a number: no axis's, its own, or either other one's. */
const [EVEN, ODD, CROSSED] = [0, 1, 2];
/** In the order that `keyPointsOf` writes them. */
const PARITIES = [ODD, ODD, EVEN, EVEN, EVEN, EVEN, ODD, EVEN, ODD, EVEN, CROSSED, ODD, EVEN, CROSSED];

export const KEY_POINTS = SPREAD_POINTS;
export const POINT_WIDTH = 3 * PARITIES.length;
export const KEY_POINT_BYTES = KEY_POINTS * POINT_WIDTH;

/** A row of `POINT_WIDTH` numbers for each. A cloud with too few points repeats them. */
export function keyPointsOf({ stretched, sides, facing, balls, centres }: Box): Int8Array {
  const rows = new Int8Array(KEY_POINT_BYTES);
  let at = 0;
  function write(value: number): void {
    rows[at] = Math.round(LEVELS * Math.max(-1, Math.min(1, value)));
    at += 3;
  }
  for (let axis = 0; axis < 3; axis++) {
    const [across, up] = [(axis + 1) % 3, (axis + 2) % 3];
    const { nearest, farthest, shares } = lookAlong(stretched, axis);
    const [proportion, side] = [sides[axis] / Math.max(...sides), Math.log(sides[axis]) / 3];
    for (let row = 0; row < KEY_POINTS; row++) {
      const i = row % (centres.length / 3);
      const place = 2 * stretched[3 * i + axis] - 1;
      const node = NODES * nodeAt(stretched[3 * i + across], 0.5) + nodeAt(stretched[3 * i + up], 0.5);
      at = row * POINT_WIDTH + axis;
      write(place);
      write(place * proportion);
      write(Math.abs(place));
      write(side);
      write(facing[4 * i + axis] / facing[4 * i + 3]);
      // The line through the point: how much of the box the shape spans there, to which side, and how densely.
      write(farthest[node] - nearest[node]);
      write(farthest[node] + nearest[node] - 1 - place);
      write(Math.sqrt(shares[node]));
      for (const { radius, moments } of balls) {
        const offset = moments[9 * i + axis];
        write(offset / radius);
        write(Math.sqrt(Math.max(0, moments[9 * i + 3 + axis] - offset ** 2)) / radius);
        write((4 * (moments[9 * i + 6 + axis] - moments[9 * i + across] * moments[9 * i + up])) / radius ** 2);
      }
    }
  }
  return rows;
}

const nodeAt = (place: number, rounding: number): number =>
  Math.max(0, Math.min(NODES - 1, Math.floor(place * (NODES - 1) + rounding)));

/** Pictures along an axis of points in the unit cube. Each point counts at the four nodes round it. */
function lookAlong(points: Float32Array, axis: number) {
  const [nearest, farthest, shares] = [Infinity, -Infinity, 0].map((start) => new Float32Array(NODES ** 2).fill(start));
  for (let i = 0; i < points.length; i += 3) {
    const depth = points[i + axis];
    for (let corner = 0; corner < 4; corner++) {
      const node =
        NODES * nodeAt(points[i + ((axis + 1) % 3)], corner >> 1) + nodeAt(points[i + ((axis + 2) % 3)], corner & 1);
      nearest[node] = Math.min(nearest[node], depth);
      farthest[node] = Math.max(farthest[node], depth);
      shares[node] += 3 / points.length;
    }
  }
  return { nearest, farthest, shares };
}

/** Where the key points lie on average along each axis, from −1 at one face of the box to 1 at the other. */
export function leaningOf(keyPoints: Int8Array): number[] {
  const sums = [0, 0, 0];
  for (let at = 0; at < keyPoints.length; at += POINT_WIDTH) for (let k = 0; k < 3; k++) sums[k] += keyPoints[at + k];
  return sums.map((sum) => sum / KEY_POINTS / LEVELS);
}

/** Where each number of a key point comes from, and its factor, once the axes in `mirror` are mirrored and then put in `order`. */
export function posedColumns(order: number[], mirror: number) {
  const signs = [1, 2, 4].map((bit) => (mirror & bit ? -1 : 1));
  const [sources, factors] = [new Int32Array(POINT_WIDTH), new Float32Array(POINT_WIDTH)];
  for (let column = 0; column < POINT_WIDTH; column++) {
    const [parity, axis] = [PARITIES[Math.floor(column / 3)], order[column % 3]];
    const sign = parity === EVEN ? 1 : parity === ODD ? signs[axis] : signs[(axis + 1) % 3] * signs[(axis + 2) % 3];
    sources[column] = column - (column % 3) + axis;
    factors[column] = sign / LEVELS;
  }
  return { sources, factors };
}
