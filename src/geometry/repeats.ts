import { gatherPoints, indicesWhere } from './sample.ts';

/** For each triple of words, the index of the first that equals it. */
export function firstEquals(words: Uint32Array): Uint32Array {
  const count = words.length / 3;
  const bits = 33 - Math.clz32(count);
  const slots = new Int32Array(2 ** bits).fill(-1);
  const firsts = new Uint32Array(count);
  const mix = (hash: number, word: number): number => Math.imul(hash ^ (hash >>> 15) ^ word, 0x9e3779b1);
  for (let i = 0; i < count; i++) {
    const x = words[3 * i];
    const y = words[3 * i + 1];
    const z = words[3 * i + 2];
    let slot = mix(mix(mix(mix(0, x), y), z), 0) >>> (32 - bits);
    for (let at = 3 * slots[slot]; at >= 0; at = 3 * slots[slot]) {
      if (words[at] === x && words[at + 1] === y && words[at + 2] === z) break;
      slot = (slot + 1) & (slots.length - 1);
    }
    if (slots[slot] < 0) slots[slot] = i;
    firsts[i] = slots[slot];
  }
  return firsts;
}

/** Each point once. */
export function distinctPoints(points: Float32Array): Float32Array {
  const firsts = firstEquals(new Uint32Array(points.buffer, points.byteOffset, points.length));
  return gatherPoints(
    points,
    indicesWhere(firsts.length, (i) => firsts[i] === i),
  );
}
