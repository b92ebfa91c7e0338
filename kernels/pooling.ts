// A wide layer followed by a maximum over the points, without ever storing its outputs.
// Weights have a row for each channel. The depth is a multiple of 16, and the width of 8.
import { activateRows, CACHED_ROWS, columnMeans, gateSlopes } from './layers';
import { addProduct } from './matrix';

/** The length that vectors are scaled to for the search: entries fit 16 bits, and any product of two fits 31. */
const SEARCH_LENGTH: f32 = 32000;
/** Points searched at once. A point's place replaces the low bits of its score, which hold only rounding error. */
const SEARCHED = 1024;
const STRIP = 16;

function rowProduct(a: usize, b: usize, depth: i32): f32 {
  let low = f32x4.splat(0);
  let high = low;
  for (let k = 0; k < 4 * depth; k += 32) {
    low = f32x4.add(low, f32x4.mul(v128.load(a + k), v128.load(b + k)));
    high = f32x4.add(high, f32x4.mul(v128.load(a + k, 16), v128.load(b + k, 16)));
  }
  low = f32x4.add(low, high);
  return (
    f32x4.extract_lane(low, 0) + f32x4.extract_lane(low, 1) + f32x4.extract_lane(low, 2) + f32x4.extract_lane(low, 3)
  );
}

function searchScale(square: f32): f32 {
  return square > 1e-30 ? SEARCH_LENGTH / Mathf.sqrt(square) : 0;
}

/** Eight numbers, scaled and rounded to 16 bits. Adding 1.5 × 2²³ leaves the rounded value in a float's low bits. */
function rounded(from: usize, scale: f32): v128 {
  const magic = f32x4.splat(12582912);
  const low = f32x4.add(f32x4.mul(v128.load(from), f32x4.splat(scale)), magic);
  const high = f32x4.add(f32x4.mul(v128.load(from, 16), f32x4.splat(scale)), magic);
  return i16x8.narrow_i32x4_s(i32x4.sub(low, magic), i32x4.sub(high, magic));
}

/** Rounds the weights for the search, in panels of eight channels. A channel with a negative gain seeks its minimum. */
export function packSearchWeights(weights: usize, gains: usize, depth: i32, width: i32, packed: usize): void {
  for (let channel = 0; channel < width; channel++) {
    const row = weights + 4 * channel * depth;
    const scale = searchScale(rowProduct(row, row, depth)) * (load<f32>(gains + 4 * channel) < 0 ? -1 : 1);
    const to = packed + 2 * (channel & ~7) * depth + 4 * (channel & 7);
    for (let k = 0; k < depth; k += 8) {
      const pairs = rounded(row + 4 * k, scale);
      v128.store32_lane(to + 16 * k, pairs, 0);
      v128.store32_lane(to + 16 * k + 32, pairs, 1);
      v128.store32_lane(to + 16 * k + 64, pairs, 2);
      v128.store32_lane(to + 16 * k + 96, pairs, 3);
    }
  }
}

/** Rounds `count` rows, and repeats the last up to a multiple of four. */
function roundRows(rows: usize, count: i32, depth: i32, to: usize): void {
  let longest: f32 = 0;
  for (let row = rows; row < rows + 4 * count * depth; row += 4 * depth) {
    longest = max(longest, rowProduct(row, row, depth));
  }
  const scale = searchScale(longest);
  for (let i = 0; i < ((count + 3) & ~3); i++) {
    const row = rows + 4 * min(i, count - 1) * depth;
    for (let k = 0; k < depth; k += 8) v128.store(to + 2 * (i * depth + k), rounded(row + 4 * k, scale));
  }
}

function withPlace(scores: v128, place: i32): v128 {
  return v128.or(v128.and(scores, i32x4.splat(-SEARCHED)), i32x4.splat(place));
}

/** Merges four channels' scores of four points into the best at `leaders`, and the second best 32 bytes on. */
function keepLeaders(a: v128, b: v128, c: v128, d: v128, leaders: usize): void {
  const firstPair = i32x4.max_s(a, b);
  const secondPair = i32x4.max_s(c, d);
  const best = i32x4.max_s(firstPair, secondPair);
  const next = i32x4.max_s(i32x4.min_s(firstPair, secondPair), i32x4.max_s(i32x4.min_s(a, b), i32x4.min_s(c, d)));
  const held = v128.load(leaders);
  v128.store(leaders, i32x4.max_s(held, best));
  v128.store(leaders, i32x4.max_s(i32x4.min_s(held, best), i32x4.max_s(next, v128.load(leaders, 32))), 32);
}

/** The two best points for each of a panel's eight channels. */
function searchPanel(points: usize, count: i32, depth: i32, panel: usize, leaders: usize): void {
  for (let at = 0; at < 64; at += 16) v128.store(leaders + at, i32x4.splat(i32.MIN_VALUE));
  const step = 2 * depth;
  const end = panel + 16 * depth;
  for (let i = 0; i < count; i += 4) {
    let a0 = i32x4.splat(0);
    let a1 = a0;
    let b0 = a0;
    let b1 = a0;
    let c0 = a0;
    let c1 = a0;
    let d0 = a0;
    let d1 = a0;
    let from = points + i * step;
    let pair = panel;
    do {
      const w0 = v128.load(pair);
      const w1 = v128.load(pair, 16);
      let x = v128.load32_splat(from);
      a0 = i32x4.add(a0, i32x4.dot_i16x8_s(x, w0));
      a1 = i32x4.add(a1, i32x4.dot_i16x8_s(x, w1));
      x = v128.load32_splat(from + step);
      b0 = i32x4.add(b0, i32x4.dot_i16x8_s(x, w0));
      b1 = i32x4.add(b1, i32x4.dot_i16x8_s(x, w1));
      x = v128.load32_splat(from + 2 * step);
      c0 = i32x4.add(c0, i32x4.dot_i16x8_s(x, w0));
      c1 = i32x4.add(c1, i32x4.dot_i16x8_s(x, w1));
      x = v128.load32_splat(from + 3 * step);
      d0 = i32x4.add(d0, i32x4.dot_i16x8_s(x, w0));
      d1 = i32x4.add(d1, i32x4.dot_i16x8_s(x, w1));
      from += 4;
      pair += 32;
    } while (pair < end);
    keepLeaders(withPlace(a0, i), withPlace(b0, i + 1), withPlace(c0, i + 2), withPlace(d0, i + 3), leaders);
    keepLeaders(withPlace(a1, i), withPlace(b1, i + 1), withPlace(c1, i + 2), withPlace(d1, i + 3), leaders + 16);
  }
}

function subtractRow(values: usize, rows: i32, depth: i32, means: usize): void {
  for (let row = values; row < values + 4 * rows * depth; row += 4 * depth) {
    for (let k = 0; k < 4 * depth; k += 16) v128.store(row + k, f32x4.sub(v128.load(row + k), v128.load(means + k)));
  }
}

/** The rows' mean, then the sums of their centred products. Only the strips on and below the diagonal are multiplied. */
function scatterMatrix(values: usize, rows: i32, depth: i32, moments: usize, strips: usize, work: usize): void {
  columnMeans(values, rows, depth, moments);
  subtractRow(values, rows, depth, moments);
  memory.fill(strips, 0, 4 * depth * depth);
  for (let first = 0; first < rows; first += CACHED_ROWS) {
    const count = min(CACHED_ROWS, rows - first);
    for (let j = 0; j < depth; j += STRIP) {
      const from = values + 4 * (first * depth + j);
      addProduct(from, 1, depth, from, depth, 1, depth - j, count, STRIP, strips + 4 * j * depth, work);
    }
  }
  const matrix = moments + 4 * depth;
  for (let j = 0; j < depth; j++) {
    const strip = j & -STRIP;
    for (let i = j; i < depth; i++) {
      const value = load<f32>(strips + 4 * (strip * depth + (i - strip) * STRIP + j - strip));
      store<f32>(matrix + 4 * (i * depth + j), value);
      store<f32>(matrix + 4 * (j * depth + i), value);
    }
  }
}

/** One cloud's winners. The search is in 16-bit integers, and its two best points are compared again in float32. */
function findWinners(
  inputs: usize,
  rows: i32,
  depth: i32,
  weights: usize,
  gains: usize,
  packed: usize,
  width: i32,
  sums: usize,
  winners: usize,
  space: usize,
): void {
  const points = space + 64;
  for (let first = 0; first < rows; first += SEARCHED) {
    const count = min(SEARCHED, rows - first);
    roundRows(inputs + 4 * first * depth, count, depth, points);
    for (let panel = 0; panel < width; panel += 8) {
      searchPanel(points, count, depth, packed + 2 * panel * depth, space);
      for (let leader = 0; leader < 16; leader++) {
        const at = 4 * (panel + (leader & 7));
        const point = first + min(count - 1, load<i32>(space + 4 * leader) & (SEARCHED - 1));
        const sum = rowProduct(inputs + 4 * point * depth, weights + at * depth, depth);
        const held = load<f32>(sums + at);
        if ((first === 0 && leader < 8) || (load<f32>(gains + at) < 0 ? sum < held : sum > held)) {
          store<f32>(sums + at, sum);
          store<i32>(winners + at, point);
        }
      }
    }
  }
}

/** Each cloud's winning point and its sum, by channel. `moments` may be 0. `space` holds 64 + 2 × SEARCHED × depth bytes. */
export function poolForward(
  inputs: usize,
  norm: usize,
  rows: i32,
  depth: i32,
  clouds: i32,
  weights: usize,
  gains: usize,
  packed: usize,
  width: i32,
  sums: usize,
  winners: usize,
  moments: usize,
  space: usize,
  work: usize,
): void {
  const points = rows / clouds;
  activateRows(inputs, norm, rows, depth, inputs);
  for (let cloud = 0; cloud < clouds; cloud++) {
    const at = 4 * cloud * width;
    findWinners(
      inputs + 4 * cloud * points * depth,
      points,
      depth,
      weights,
      gains,
      packed,
      width,
      sums + at,
      winners + at,
      space,
    );
  }
  if (moments) scatterMatrix(inputs, rows, depth, moments, space, work);
}

function addMultiple(to: usize, factor: f32, from: usize, count: i32): void {
  for (let k = 0; k < 4 * count; k += 16) {
    v128.store(to + k, f32x4.add(v128.load(to + k), f32x4.mul(f32x4.splat(factor), v128.load(from + k))));
  }
}

/**
 * Sends each channel's slope to its winner, and the statistics' slope to every point. `spread` holds the inputs' mean,
 * then the offset and the matrix that take a centred input to its slope. `active` is as large as the inputs.
 */
export function poolBackward(
  inputs: usize,
  norm: usize,
  rows: i32,
  depth: i32,
  clouds: i32,
  weights: usize,
  width: i32,
  winners: usize,
  slopes: usize,
  scales: usize,
  spread: usize,
  weightSlopes: usize,
  inputSlopes: usize,
  totals: usize,
  active: usize,
  work: usize,
): void {
  const step = 4 * depth;
  activateRows(inputs, norm, rows, depth, active);
  for (let i = 0; i < rows; i++) memory.copy(inputSlopes + i * step, spread + step, step);
  memory.fill(weightSlopes, 0, width * step);
  for (let channel = 0; channel < width; channel++) {
    for (let cloud = 0; cloud < clouds; cloud++) {
      const at = 4 * (cloud * width + channel);
      const slope = load<f32>(slopes + at) * load<f32>(scales + 4 * channel);
      if (slope === 0) continue;
      const point = (cloud * (rows / clouds) + load<i32>(winners + at)) * step;
      addMultiple(weightSlopes + channel * step, slope, active + point, depth);
      addMultiple(inputSlopes + point, slope, weights + channel * step, depth);
    }
  }
  subtractRow(active, rows, depth, spread);
  addProduct(active, depth, 1, spread + 2 * step, depth, 1, rows, depth, depth, inputSlopes, work);
  gateSlopes(inputSlopes, inputs, norm, rows, depth, totals);
}
