import { field } from '../describe/field.ts';
import { settingsOf } from '../describe/settings.ts';
import { gatherPoints, MIN_POINTS } from '../geometry/sample.ts';
import { type Size, scaleBetween } from '../surface/scale.ts';
import type { Surface } from '../surface/surface.ts';
import { hashOf, NORM, roundedEvenly, SKETCH_LENGTH } from './sketch.ts';

// Likeness of shape, whatever the pose and size. It compares descriptors, since two chairs share no surface to align.

const describer = field.create(settingsOf(field));
const STEPS = 32767;

/** A surface's descriptor, of unit length, in two bytes a number. */
export function descriptorOf({ points, cover: { length } }: Surface): Int16Array {
  // Cleaning may leave a tiny cloud fewer discs than a shape must have.
  const discs = new Uint32Array(Math.max(length, MIN_POINTS)).map((_, i) => i % length);
  const vector = describer.vector({ positions: gatherPoints(points, discs) });
  return new Int16Array(vector.map((part) => Math.round(part * STEPS)));
}

export const decodeDescriptor = (bytes: Uint8Array): Int16Array => new Int16Array(new Uint8Array(bytes).buffer);

/** A tenth more or less in radius costs as much as the distance to a near neighbour. */
const SIZE_WEIGHT = 2;
/** The last parts of a sketch are the hands of this many clocks, which the logarithm of the radius turns. */
const CLOCKS = 16;
const SHAPE_PARTS = SKETCH_LENGTH - 2 * CLOCKS;
/** Each number of a descriptor goes to this many parts, so that none outgrows its byte. */
const SPREAD = 8;

/**
 * A random projection of a descriptor, whose dot products fall as the squared distances rise. Between two that have a
 * radius they fall with the ratio of the radii too, by `SIZE_WEIGHT` while that is near one.
 */
export function likenessSketch(descriptor: Int16Array, radius?: number): Int8Array {
  const shape = new Float64Array(SHAPE_PARTS);
  for (let i = 0; i < SPREAD * descriptor.length; i++) {
    const hash = hashOf(i);
    shape[(hash >>> 1) % SHAPE_PARTS] += (hash & 1 ? 1 : -1) * descriptor[Math.floor(i / SPREAD)];
  }
  const sketch = new Int8Array(SKETCH_LENGTH);
  sketch.set(roundedEvenly(shape, NORM));
  if (radius === undefined) return sketch;
  const hands = new Float64Array(2 * CLOCKS).map((_, i) => {
    // Evenly spaced paces, whose root mean square is the weight.
    const pace = (SIZE_WEIGHT * Math.sqrt(3) * ((i >> 1) + 0.5)) / CLOCKS;
    return (i & 1 ? Math.sin : Math.cos)(pace * Math.log(radius));
  });
  sketch.set(roundedEvenly(hands, NORM), SHAPE_PARTS);
  return sketch;
}

export interface Neighbour {
  id: string;
  /** From 0 to 1: one less the distance between the descriptors. */
  score: number;
}

/** Size counts if both shapes have one. */
export interface Described {
  descriptor: Int16Array;
  size?: Size;
}

function distanceBetween({ descriptor: a, size: own }: Described, { descriptor: b, size: other }: Described): number {
  let square = 0;
  for (let i = 0; i < a.length; i++) square += (a[i] - b[i]) * (a[i] - b[i]);
  const ratio = own && other ? ((scaleBetween(own, other, 1) as number) * own.radius) / other.radius : 1;
  return Math.hypot(Math.sqrt(square) / STEPS, SIZE_WEIGHT * Math.log(ratio));
}

/** The `top` ids most like `probe`, each by its nearest scan. Ties go by id. */
export function mostAlike(probe: Described, entries: (Described & { id: string })[], top: number): Neighbour[] {
  const ids = new Set<string>();
  return entries
    .map((entry) => ({ id: entry.id, distance: distanceBetween(probe, entry) }))
    .sort((a, b) => a.distance - b.distance || (a.id < b.id ? -1 : 1))
    .filter(({ id }) => ids.size < top && !ids.has(id) && ids.add(id))
    .map(({ id, distance }) => ({ id, score: Math.max(0, 1 - distance) }));
}
