// A wide layer followed by a maximum over the points, without ever storing its outputs.
// Weights have a row for each channel. The depth is a multiple of 16 up to 128, and the width a multiple of 64.
import { activateRows, CACHED_ROWS, columnMeans, gateSlopes } from './layers';
import { addProduct } from './matrix';
import { laneTotal } from './vector';

/** The length that vectors are scaled to for the search. Rounding included, a product of two then fits 16 bits. */
const SEARCH_LENGTH: f32 = 170;
/** Points that score within this of the best are compared in float32: about four deviations of the rounding error. */
const MARGIN: i16 = 240;
/** The points and the channels that are searched at once. */
const SEARCHED = 1024;
const PANEL = 64;
const PANEL_BYTES = 2 * PANEL;
const STRIP = 16;

function rowProduct(a: usize, b: usize, depth: i32): f32 {
  let total = f32x4.splat(0);
  for (const end = a + 4 * depth; a < end; a += 64, b += 64) {
    const high = f32x4.add(
      f32x4.mul(v128.load(a, 32), v128.load(b, 32)),
      f32x4.mul(v128.load(a, 48), v128.load(b, 48)),
    );
    const low = f32x4.add(f32x4.mul(v128.load(a), v128.load(b)), f32x4.mul(v128.load(a, 16), v128.load(b, 16)));
    total = f32x4.add(total, f32x4.add(low, high));
  }
  return laneTotal(total);
}

function searchScale(square: f32): f32 {
  return square > 1e-30 ? SEARCH_LENGTH / Mathf.sqrt(square) : 0;
}

/** Adding 1.5 × 2²³ leaves the rounded value in a float's low bits. */
function rounded(value: f32): i32 {
  return reinterpret<i32>(value + f32(12582912)) & 0xffff;
}

/** Rounds the weights for the search, in panels. A channel with a negative gain seeks its minimum. */
export function packSearchWeights(weights: usize, gains: usize, depth: i32, width: i32, packed: usize): void {
  for (let channel = 0; channel < width; channel++) {
    const row = weights + 4 * channel * depth;
    const scale = searchScale(rowProduct(row, row, depth)) * (load<f32>(gains + 4 * channel) < 0 ? -1 : 1);
    const to = packed + 2 * ((channel & -PANEL) * depth + (channel & (PANEL - 1)));
    for (let k = 0; k < depth; k++) store<u16>(to + k * PANEL_BYTES, rounded(load<f32>(row + 4 * k) * scale));
  }
}

/** The scale at which no row lies farther than SEARCH_LENGTH from `centre`, nor any value past what `rounded` takes. */
function rowScale(rows: usize, count: i32, depth: i32, centre: usize): f32 {
  let farthest = f32(1e-6) * rowProduct(centre, centre, depth);
  for (let row = rows; row < rows + 4 * count * depth; row += 4 * depth) {
    let squares = f32x4.splat(0);
    for (let k = 0; k < 4 * depth; k += 16) {
      const offset = f32x4.sub(v128.load(row + k), v128.load(centre + k));
      squares = f32x4.add(squares, f32x4.mul(offset, offset));
    }
    farthest = max(farthest, laneTotal(squares));
  }
  return searchScale(farthest);
}

/**
 * Lists a row's rounded values, each with its place in a panel. A ReLU leaves half of them or more at zero, and those
 * are left out. The list starts with the address of its end, which is returned.
 */
function listRow(row: usize, depth: i32, scale: f32, list: usize): usize {
  let end = list + 4;
  for (let k = 0; k < depth; k++) {
    const value = rounded(load<f32>(row + 4 * k) * scale);
    store<i32>(end, value | ((k * PANEL_BYTES) << 16));
    end += usize(value !== 0) << 2;
  }
  store<usize>(list, end);
  return end;
}

/** Scores one list against a panel, starting from `start`. Sums may wrap around on the way; their totals fit. */
function scoreList(list: usize, panel: usize, start: usize, scores: usize): usize {
  const end = load<usize>(list);
  let a = v128.load(start);
  let b = v128.load(start, 16);
  let c = v128.load(start, 32);
  let d = v128.load(start, 48);
  let e = v128.load(start, 64);
  let f = v128.load(start, 80);
  let g = v128.load(start, 96);
  let h = v128.load(start, 112);
  for (let entry = list + 4; entry < end; entry += 4) {
    const x = v128.load16_splat(entry);
    const from = panel + usize(load<u16>(entry, 2));
    a = i16x8.add(a, i16x8.mul(x, v128.load(from)));
    b = i16x8.add(b, i16x8.mul(x, v128.load(from, 16)));
    c = i16x8.add(c, i16x8.mul(x, v128.load(from, 32)));
    d = i16x8.add(d, i16x8.mul(x, v128.load(from, 48)));
    e = i16x8.add(e, i16x8.mul(x, v128.load(from, 64)));
    f = i16x8.add(f, i16x8.mul(x, v128.load(from, 80)));
    g = i16x8.add(g, i16x8.mul(x, v128.load(from, 96)));
    h = i16x8.add(h, i16x8.mul(x, v128.load(from, 112)));
  }
  v128.store(scores, a);
  v128.store(scores, b, 16);
  v128.store(scores, c, 32);
  v128.store(scores, d, 48);
  v128.store(scores, e, 64);
  v128.store(scores, f, 80);
  v128.store(scores, g, 96);
  v128.store(scores, h, 112);
  return end;
}

/** Scores `count` lists as offsets from the first one, the centre's. `bars` gets the score that a contender needs. */
function scorePanel(lists: usize, count: i32, panel: usize, scores: usize, bars: usize): void {
  const start = bars + PANEL_BYTES;
  memory.fill(start, 0, PANEL_BYTES);
  let list = scoreList(lists, panel, start, start);
  for (let j = 0; j < PANEL_BYTES; j += 16) v128.store(start + j, i16x8.neg(v128.load(start + j)));
  for (let i = 0; i < count; i++) list = scoreList(list, panel, start, scores + i * PANEL_BYTES);
  for (let j = 0; j < PANEL_BYTES; j += 32) {
    let low = v128.load(scores + j);
    let high = v128.load(scores + j, 16);
    for (let at = scores + j; at < scores + count * PANEL_BYTES; at += PANEL_BYTES) {
      low = i16x8.max_s(low, v128.load(at));
      high = i16x8.max_s(high, v128.load(at, 16));
    }
    v128.store(bars + j, i16x8.sub_sat_s(low, i16x8.splat(MARGIN)));
    v128.store(bars + j, i16x8.sub_sat_s(high, i16x8.splat(MARGIN)), 16);
  }
}

/** A bit for each channel of a panel in which a point's score is over the bar. */
function contended(scores: usize, bars: usize): u64 {
  let bits: u64 = 0;
  for (let j = 0; j < PANEL_BYTES; j += 32) {
    const low = i16x8.gt_s(v128.load(scores + j), v128.load(bars + j));
    const high = i16x8.gt_s(v128.load(scores + j, 16), v128.load(bars + j, 16));
    bits |= u64(i8x16.bitmask(i8x16.narrow_i16x8_s(low, high))) << u64(j >> 1);
  }
  return bits;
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

/** One cloud's winners. The search is in 16-bit integers, and its contenders are compared in float32. */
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
  const centre = space + 2 * PANEL_BYTES;
  const scores = centre + 4 * depth;
  const lists = scores + SEARCHED * PANEL_BYTES;
  for (let at = 0; at < 4 * width; at += 4) {
    store<f32>(sums + at, load<f32>(gains + at) < 0 ? Infinity : -Infinity);
    store<i32>(winners + at, 0);
  }
  for (let first = 0; first < rows; first += SEARCHED) {
    const count = min(SEARCHED, rows - first);
    const some = inputs + 4 * first * depth;
    columnMeans(some, count, depth, centre);
    const scale = rowScale(some, count, depth, centre);
    let end = listRow(centre, depth, scale, lists);
    for (let i = 0; i < count; i++) end = listRow(some + 4 * i * depth, depth, scale, end);
    for (let panel = 0; panel < width; panel += PANEL) {
      scorePanel(lists, count, packed + 2 * panel * depth, scores, space);
      for (let i = 0; i < count; i++) {
        for (let bits = contended(scores + i * PANEL_BYTES, space); bits; bits &= bits - 1) {
          const at = 4 * (panel + i32(ctz(bits)));
          const sum = rowProduct(some + 4 * i * depth, weights + at * depth, depth);
          const held = load<f32>(sums + at);
          const wins = load<f32>(gains + at) < 0 ? sum < held : sum > held;
          store<f32>(sums + at, select(sum, held, wins));
          store<i32>(winners + at, select(first + i, load<i32>(winners + at), wins));
        }
      }
    }
  }
}

/** Each cloud's winning point and its sum, by channel. `moments` may be 0. `space` holds SEARCHED + 4 lists and rows of scores. */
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
