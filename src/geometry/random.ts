export const DEFAULT_SEED = 1;

/** Draws a number from 0 up to, but not including, 1. */
export type Random = () => number;

/** A repeatable stream: a Weyl sequence through an integer hash, so that neighbouring seeds are unrelated. */
export function seededRandom(seed: number = DEFAULT_SEED): Random {
  let state = scramble(seed);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    return (scramble(state) >>> 0) / 2 ** 32;
  };
}

function scramble(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
  return twice ^ (twice >>> 15);
}

/** A draw from the standard normal distribution. */
export const gaussian = (random: Random): number =>
  Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

/** `count` distinct indices below `total`, in random order; all of them if `count` is larger. */
export function randomIndices(total: number, count: number, random: Random): Uint32Array {
  const indices = new Uint32Array(total);
  for (let i = 0; i < total; i++) indices[i] = i;
  const kept = Math.min(total, count);
  for (let i = 0; i < kept; i++) {
    const j = i + Math.floor(random() * (total - i));
    const chosen = indices[j];
    indices[j] = indices[i];
    indices[i] = chosen;
  }
  return indices.slice(0, kept);
}

export const shuffled = <Item>(items: Item[], random: Random): Item[] =>
  Array.from(randomIndices(items.length, Infinity, random), (i) => items[i]);
