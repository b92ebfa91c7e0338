// The hidden layer of an extreme learning machine and its normal equations.
// Activations are rounded to 12 bits: WebAssembly multiplies 16-bit integers twice as fast as floats, sums them
// exactly, and the rounding is a thousand times weaker than the machine's own ridge.
// Probes are taken in cells. A ReLU leaves a quarter of the nodes at zero all over a cell, and those are passed over.
import { solveCholesky } from './matrix';
import { laneTotal, times } from './vector';

/** A smaller cell has fewer live nodes, but its sums cost as much to file away. Those of 512 probes could overflow. */
const CELL_PROBES = 256;
/** Activations lie in panels of sixteen nodes, with those of two probes in each 32-bit lane. */
const PAIR_BYTES = 64;
const PANEL_BYTES = (PAIR_BYTES * CELL_PROBES) / 2;

/** Where a live node's first weight is. Eight nodes share a block, with 32 bytes for each of the four weights. */
function weightsAt(weights: usize, rank: i32): usize {
  return weights + 128 * (rank >> 3) + 4 * (rank & 7);
}

function activationsAt(hidden: usize, rank: i32): usize {
  return hidden + PANEL_BYTES * (rank >> 4) + 4 * (rank & 15);
}

/** Lists the nodes that may be other than zero in the box of some probes, and their weights. Returns how many. */
function listLive(probes: usize, size: i32, nodes: usize, count: i32, slope: f32, live: usize, weights: usize): i32 {
  let low = f32x4.splat(Infinity);
  let high = f32x4.splat(-Infinity);
  for (let i = 0; i < size; i++) {
    const probe = f32x4.replace_lane(v128.load(probes + 12 * i), 3, 1);
    low = f32x4.pmin(low, probe);
    high = f32x4.pmax(high, probe);
  }
  let liveCount = 0;
  for (let j = 0; j < count; j++) {
    const node = v128.load(nodes + 16 * j);
    store<i32>(live + 4 * liveCount, j);
    for (let k = 0; k < 4; k++) store<f32>(weightsAt(weights, liveCount) + 32 * k, load<f32>(nodes + 16 * j + 4 * k));
    liveCount += i32(laneTotal(f32x4.pmax(f32x4.mul(node, low), f32x4.mul(node, high))) > 0) | i32(slope !== 0);
  }
  return liveCount;
}

function addTimes(sum: v128, vector: v128, factor: v128): v128 {
  return f32x4.add(sum, f32x4.mul(vector, factor));
}

/** Writes the activations of a block of nodes to `hidden`, and the sums of their products with the targets to `sums`. */
function activate(
  probes: usize,
  targets: usize,
  size: i32,
  block: usize,
  slope: f32,
  hidden: usize,
  sums: usize,
): void {
  // Adding 1.5 × 2²³ leaves the rounded value in a float's low bits.
  const rounder = f32x4.splat(12582912);
  let lowSums = f32x4.splat(0);
  let highSums = lowSums;
  let lowPair = lowSums;
  let highPair = lowSums;
  for (let i = 0; i < size; i++, probes += 12) {
    const x = v128.load32_splat(probes);
    const y = v128.load32_splat(probes, 4);
    const z = v128.load32_splat(probes, 8);
    const target = v128.load32_splat(targets + 4 * i);
    let low = addTimes(addTimes(v128.load(block, 96), v128.load(block), x), v128.load(block, 32), y);
    let high = addTimes(addTimes(v128.load(block, 112), v128.load(block, 16), x), v128.load(block, 48), y);
    low = addTimes(low, v128.load(block, 64), z);
    high = addTimes(high, v128.load(block, 80), z);
    low = f32x4.add(f32x4.pmax(low, times(low, slope)), rounder);
    high = f32x4.add(f32x4.pmax(high, times(high, slope)), rounder);
    lowSums = addTimes(lowSums, f32x4.sub(low, rounder), target);
    highSums = addTimes(highSums, f32x4.sub(high, rounder), target);
    lowPair = v128.or(i32x4.shr_u(lowPair, 16), i32x4.shl(low, 16));
    highPair = v128.or(i32x4.shr_u(highPair, 16), i32x4.shl(high, 16));
    v128.store(hidden + PAIR_BYTES * (i >> 1), highPair, 16);
    v128.store(hidden + PAIR_BYTES * (i >> 1), lowPair);
  }
  v128.store(sums, lowSums);
  v128.store(sums, highSums, 16);
}

/** The products of two nodes' activations, at `rows`, with a panel's. `to` has `step` bytes to a row. */
function multiplyPanel(rows: usize, panel: usize, size: i32, to: usize, step: usize): void {
  let s00 = i32x4.splat(0);
  let s01 = s00;
  let s02 = s00;
  let s03 = s00;
  let s10 = s00;
  let s11 = s00;
  let s12 = s00;
  let s13 = s00;
  const end = panel + (PAIR_BYTES / 2) * size;
  do {
    const first = v128.load32_splat(rows);
    const second = v128.load32_splat(rows, 4);
    const b0 = v128.load(panel);
    const b1 = v128.load(panel, 16);
    s00 = i32x4.add(s00, i32x4.dot_i16x8_s(first, b0));
    s01 = i32x4.add(s01, i32x4.dot_i16x8_s(first, b1));
    s10 = i32x4.add(s10, i32x4.dot_i16x8_s(second, b0));
    s11 = i32x4.add(s11, i32x4.dot_i16x8_s(second, b1));
    const b2 = v128.load(panel, 32);
    const b3 = v128.load(panel, 48);
    s02 = i32x4.add(s02, i32x4.dot_i16x8_s(first, b2));
    s03 = i32x4.add(s03, i32x4.dot_i16x8_s(first, b3));
    s12 = i32x4.add(s12, i32x4.dot_i16x8_s(second, b2));
    s13 = i32x4.add(s13, i32x4.dot_i16x8_s(second, b3));
    rows += PAIR_BYTES;
    panel += PAIR_BYTES;
  } while (panel < end);
  v128.store(to, s00);
  v128.store(to, s01, 16);
  v128.store(to, s02, 32);
  v128.store(to, s03, 48);
  v128.store(to + step, s10);
  v128.store(to + step, s11, 16);
  v128.store(to + step, s12, 32);
  v128.store(to + step, s13, 48);
}

/** Adds the live nodes' products to the lower triangle of `gram`, through a `strip` of sixteen rows. */
function addLive(hidden: usize, size: i32, live: usize, liveCount: i32, strip: usize, gram: usize, count: i32): void {
  for (let first = 0; first < liveCount; first += 16) {
    const end = min(first + 16, liveCount);
    const step = 4 * (first + 16);
    for (let j = 0; j <= first; j += 16) {
      for (let i = first; i < end; i += 2) {
        multiplyPanel(
          activationsAt(hidden, i),
          activationsAt(hidden, j),
          size,
          strip + (i - first) * step + 4 * j,
          step,
        );
      }
    }
    for (let i = first, products = strip; i < end; i++, products += step) {
      const row = gram + 8 * count * load<i32>(live + 4 * i);
      for (let at = 0; at <= 4 * i; at += 4) {
        const entry = row + 8 * load<i32>(live + at);
        store<f64>(entry, load<f64>(entry) + f64(load<i32>(products + at)));
      }
    }
  }
}

/**
 * Writes (ridge × I + HᵀH)⁻¹ Hᵀ `targets` to `sides` in float64, where H = max(z, slope × z) and z = node · (x, y, z, 1).
 * The probes' count is even, and no |z| may exceed 2047. `space` holds 84 + PANEL_BYTES / 16 bytes for each node, and
 * for sixteen more.
 */
export function fitElm(
  probes: usize,
  targets: usize,
  probeCount: i32,
  nodes: usize,
  count: i32,
  slope: f32,
  ridge: f64,
  space: usize,
  gram: usize,
  sides: usize,
): void {
  const room = (count + 15) & -16;
  const weights = activationsAt(space, room);
  const live = weightsAt(weights, room);
  const strip = live + 4 * room;
  memory.fill(gram, 0, 8 * count * count);
  memory.fill(sides, 0, 8 * count);
  memory.fill(weights, 0, 16 * room);
  for (let first = 0; first < probeCount; first += CELL_PROBES) {
    const cell = probes + 12 * first;
    const size = min(CELL_PROBES, probeCount - first);
    const liveCount = listLive(cell, size, nodes, count, slope, live, weights);
    for (let i = 0; i < liveCount; i += 8) {
      activate(cell, targets + 4 * first, size, weightsAt(weights, i), slope, activationsAt(space, i), strip + 4 * i);
    }
    for (let i = 0; i < liveCount; i++) {
      const side = sides + 8 * load<i32>(live + 4 * i);
      store<f64>(side, load<f64>(side) + load<f32>(strip + 4 * i));
    }
    addLive(space, size, live, liveCount, strip, gram, count);
  }
  for (let at = gram; at < gram + 8 * count * count; at += 8 * (count + 1)) store<f64>(at, load<f64>(at) + ridge);
  solveCholesky(gram, count, sides, 1);
}
