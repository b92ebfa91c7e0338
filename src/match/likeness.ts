import { createDescriber, methodSettings } from '../describe/methods.js';
import type { Surface } from './surface.js';

// Likeness of shape, whatever the pose and size. It compares descriptors, since two chairs share no surface to align.

const SETTINGS = methodSettings();
const describer = createDescriber(SETTINGS);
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
}

function distance(a: Int16Array, b: Int16Array): number {
  let square = 0;
  for (let i = 0; i < a.length; i++) square += (a[i] - b[i]) ** 2;
  return Math.sqrt(square) / STEPS;
}

/** The `top` ids most like `vector`, each by its nearest scan. Ties keep the order of `entries`. */
export function mostAlike(vector: Int16Array, entries: Described[], top: number): Neighbour[] {
  const distances = new Map<string, number>();
  for (const { id, vector: other } of entries) {
    distances.set(id, Math.min(distances.get(id) ?? Infinity, distance(vector, other)));
  }
  return [...distances]
    .sort(([, a], [, b]) => a - b)
    .slice(0, top)
    .map(([id, gap]) => ({ id, score: Math.max(0, 1 - gap) }));
}
