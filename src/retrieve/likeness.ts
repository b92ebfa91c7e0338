import { field } from '../describe/field.ts';
import { settingsOf } from '../describe/settings.ts';
import { type Size, scaleBetween } from '../surface/scale.ts';
import type { Surface } from '../surface/surface.ts';

// Likeness of shape, whatever the pose and size. It compares descriptors, since two chairs share no surface to align.

const SETTINGS = settingsOf(field);
const describer = field.create(SETTINGS);
const STEPS = 32767;

/** Names how vectors are made, so that stored ones are not compared with those of another release. */
export const VECTOR_RECIPE = JSON.stringify(SETTINGS);

/** A surface's descriptor, of unit length, in two bytes a number. */
export const packedVector = ({ points }: Surface): Uint8Array =>
  new Uint8Array(Int16Array.from(describer.vector({ positions: points }), (part) => Math.round(part * STEPS)).buffer);

export const unpackVector = (bytes: Uint8Array): Int16Array => new Int16Array(new Uint8Array(bytes).buffer);

export interface Neighbour {
  id: string;
  /** From 0 to 1: one less the distance between the descriptors. */
  score: number;
}

export interface Described {
  id: string;
  vector: Int16Array;
  size?: Size;
}

/** A tenth more or less in radius costs as much as the distance to a near neighbour. */
const SIZE_WEIGHT = 2;

const sizeSquare = (own: Size, other: Size): number =>
  (STEPS * SIZE_WEIGHT * Math.log(((scaleBetween(own, other, 1) as number) * own.radius) / other.radius)) ** 2;

/** A squared distance is summed this many numbers at a time, until it is plainly too large. */
const SUMMED = 64;

/** The squared distance, added to `from`, or some part of that which reaches `limit`. */
function squareUpTo(a: Int16Array, b: Int16Array, limit: number, from: number): number {
  let square = from;
  for (let start = 0; start < a.length && square < limit; start += SUMMED) {
    const end = Math.min(a.length, start + SUMMED);
    for (let i = start; i < end; i++) square += (a[i] - b[i]) * (a[i] - b[i]);
  }
  return square;
}

/** The `top` ids most like `vector`, each by its nearest scan. Ties keep the order of `entries`, which is by id. */
export function mostAlike(vector: Int16Array, entries: Described[], top: number, size?: Size): Neighbour[] {
  let squares = new Map<string, number>();
  let limit = Infinity;
  const leaders = () => [...squares].sort(([, a], [, b]) => a - b).slice(0, top);
  for (const { id, vector: other, size: otherSize } of entries) {
    const square = squareUpTo(vector, other, limit, size && otherSize ? sizeSquare(size, otherSize) : 0);
    if (square >= limit) continue;
    squares.set(id, Math.min(squares.get(id) ?? Infinity, square));
    if (squares.size <= 2 * top) continue;
    const kept = leaders();
    [squares, limit] = [new Map(kept), kept[top - 1][1]];
  }
  return leaders().map(([id, square]) => ({ id, score: Math.max(0, 1 - Math.sqrt(square) / STEPS) }));
}
