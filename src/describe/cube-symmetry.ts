// Grids over a box in a form where all 48 choices of axis order and sign are cheap: each grid is split into the eight
// parts that are even or odd along each axis. Mirroring then only negates parts, and reordering only moves numbers.
import type { Block } from './method.ts';

/** The orders of three axes, the given one first. */
export const AXIS_ORDERS = [
  [0, 1, 2],
  [1, 0, 2],
  [0, 2, 1],
  [2, 1, 0],
  [1, 2, 0],
  [2, 0, 1],
];

/** Each has a bit for each mirrored axis. */
export const ALL_MIRRORS = [0, 1, 2, 3, 4, 5, 6, 7];

export interface GridShape {
  /** Nodes along each axis: an even number. */
  size: number;
  /** One, or three that belong to the x, y and z axes. */
  channels: 1 | 3;
}

const partLength = ({ size, channels }: GridShape): number => channels * (size / 2) ** 3;

export const blockLength = (shapes: GridShape[]): number => shapes.reduce((sum, shape) => sum + partLength(shape), 0);

/** Splits grids (channel, x, y, z; z fastest) into eight blocks. Bit k of a block's number says it is odd along axis k. */
export function splitByParity(shapes: GridShape[], grids: Float32Array[], blocks: Float32Array): void {
  const length = blockLength(shapes);
  const corners = new Float32Array(8);
  let at = 0;
  for (const [g, { size, channels }] of shapes.entries()) {
    const [grid, half, last] = [grids[g], size / 2, size - 1];
    for (let i = 0; i < channels * half ** 3; i++, at++) {
      const z = i % half;
      const y = ((i / half) | 0) % half;
      const x = ((i / half / half) | 0) % half;
      const channel = (i / half / half / half) | 0;
      for (let c = 0; c < 8; c++) {
        corners[c] =
          grid[
            ((channel * size + (c & 1 ? last - x : x)) * size + (c & 2 ? last - y : y)) * size + (c & 4 ? last - z : z)
          ];
      }
      for (let bit = 1; bit < 8; bit *= 2) {
        for (let c = 0; c < 8; c++) {
          if (c & bit) continue;
          const other = corners[c + bit];
          corners[c + bit] = corners[c] - other;
          corners[c] += other;
        }
      }
      for (let c = 0; c < 8; c++) blocks[c * length + at] = corners[c] / Math.sqrt(8);
    }
  }
}

/** Where each number of the eight blocks comes from once new axis k is old axis `order[k]`. */
export function reordering(shapes: GridShape[], order: number[]): number[] {
  const length = blockLength(shapes);
  const sources: number[] = [];
  for (let parity = 0; parity < 8; parity++) {
    let start = length * order.reduce((bits, axis, k) => bits | (((parity >> k) & 1) << axis), 0);
    for (const shape of shapes) {
      const half = shape.size / 2;
      for (let i = 0; i < partLength(shape); i++) {
        const channel = shape.channels === 3 ? order[Math.floor(i / half ** 3)] : 0;
        const place = (k: number): number => Math.floor(i / half ** (2 - k)) % half;
        sources.push(order.reduce((sum, axis, k) => sum + place(k) * half ** (2 - axis), start + channel * half ** 3));
      }
      start += partLength(shape);
    }
  }
  return sources;
}

/** −1 where mirroring along the axes in the bits of `mirror` negates a block, else 1. */
export const mirrorSign = ({ oddAxes }: Pick<Block, 'oddAxes'>, mirror: number): number =>
  [1, 2, 4].reduce((sign, bit) => (oddAxes & mirror & bit ? -sign : sign), 1);
