// Layers with batch norm. A layer stores its plain sums, and whoever reads them applies the norm and the ReLU.
// A `norm` is rows of means, scales and shifts, or 0 for none. With one, the width is a multiple of four.
// Kernels here overwrite their copies of the inputs.
import { addProduct, multiplyMatrices } from './matrix';

/** Rows of two tall matrices that fit in the first-level cache together. */
export const CACHED_ROWS = 48;

export function activateRows(sums: usize, norm: usize, rows: i32, width: i32, to: usize): void {
  const step = 4 * width;
  const zero = f32x4.splat(0);
  for (let at = 0; at < rows * step; at += step) {
    for (let j = 0; j < step; j += 16) {
      const centred = f32x4.sub(v128.load(sums + at + j), v128.load(norm + j));
      const scaled = f32x4.add(f32x4.mul(centred, v128.load(norm + step + j)), v128.load(norm + 2 * step + j));
      v128.store(to + at + j, f32x4.pmax(zero, scaled));
    }
  }
}

export function columnMeans(values: usize, rows: i32, width: i32, means: usize): void {
  const step = 4 * width;
  const share = f32x4.splat(1 / f32(rows));
  memory.fill(means, 0, step);
  for (let row = values; row < values + rows * step; row += step) {
    for (let j = 0; j < step; j += 16) v128.store(means + j, f32x4.add(v128.load(means + j), v128.load(row + j)));
  }
  for (let j = 0; j < step; j += 16) v128.store(means + j, f32x4.mul(v128.load(means + j), share));
}

/** sums = activated inputs × weights. `moments`, unless 0, gets each column's mean, then its squared deviations. */
export function layerForward(
  inputs: usize,
  norm: usize,
  rows: i32,
  depth: i32,
  weights: usize,
  width: i32,
  sums: usize,
  moments: usize,
  work: usize,
): void {
  if (norm) activateRows(inputs, norm, rows, depth, inputs);
  multiplyMatrices(inputs, depth, 1, weights, width, 1, rows, depth, width, sums, work);
  if (!moments) return;
  const step = 4 * width;
  const squares = moments + step;
  columnMeans(sums, rows, width, moments);
  memory.fill(squares, 0, step);
  for (let row = sums; row < sums + rows * step; row += step) {
    for (let j = 0; j < step; j += 16) {
      const centred = f32x4.sub(v128.load(row + j), v128.load(moments + j));
      v128.store(squares + j, f32x4.add(v128.load(squares + j), f32x4.mul(centred, centred)));
    }
  }
}

/** Takes slopes back through a ReLU. `totals` gets their column sums, then the same weighted by the centred sums. */
export function gateSlopes(slopes: usize, sums: usize, norm: usize, rows: i32, width: i32, totals: usize): void {
  const step = 4 * width;
  const zero = f32x4.splat(0);
  memory.fill(totals, 0, 2 * step);
  for (let at = 0; at < rows * step; at += step) {
    for (let j = 0; j < step; j += 16) {
      const centred = f32x4.sub(v128.load(sums + at + j), v128.load(norm + j));
      const scaled = f32x4.add(f32x4.mul(centred, v128.load(norm + step + j)), v128.load(norm + 2 * step + j));
      const slope = v128.and(v128.load(slopes + at + j), f32x4.gt(scaled, zero));
      v128.store(slopes + at + j, slope);
      v128.store(totals + j, f32x4.add(v128.load(totals + j), slope));
      v128.store(totals + step + j, f32x4.add(v128.load(totals + step + j), f32x4.mul(slope, centred)));
    }
  }
}

/** Takes slopes back through a batch norm. `pull` is rows of means, scales, and the statistics' gains and offsets. */
function unnormaliseSlopes(slopes: usize, sums: usize, pull: usize, rows: i32, width: i32): void {
  const step = 4 * width;
  for (let at = 0; at < rows * step; at += step) {
    for (let j = 0; j < step; j += 16) {
      const centred = f32x4.sub(v128.load(sums + at + j), v128.load(pull + j));
      const shared = f32x4.add(f32x4.mul(centred, v128.load(pull + 2 * step + j)), v128.load(pull + 3 * step + j));
      v128.store(slopes + at + j, f32x4.add(f32x4.mul(v128.load(slopes + at + j), v128.load(pull + step + j)), shared));
    }
  }
}

/** The slopes of the weights and of the inputs, each unless its pointer is 0. `active` holds CACHED_ROWS inputs. */
export function layerBackward(
  inputs: usize,
  norm: usize,
  rows: i32,
  depth: i32,
  weights: usize,
  width: i32,
  sums: usize,
  pull: usize,
  slopes: usize,
  weightSlopes: usize,
  inputSlopes: usize,
  addsToInputSlopes: bool,
  totals: usize,
  active: usize,
  work: usize,
): void {
  if (weightSlopes) memory.fill(weightSlopes, 0, 4 * depth * width);
  for (let first = 0; first < rows; first += CACHED_ROWS) {
    const count = min(CACHED_ROWS, rows - first);
    const some = slopes + 4 * first * width;
    const from = inputs + 4 * first * depth;
    if (pull) unnormaliseSlopes(some, sums + 4 * first * width, pull, count, width);
    if (!weightSlopes) continue;
    if (norm) activateRows(from, norm, count, depth, active);
    addProduct(norm ? active : from, 1, depth, some, width, 1, depth, count, width, weightSlopes, work);
  }
  if (!inputSlopes) return;
  if (!addsToInputSlopes) memory.fill(inputSlopes, 0, 4 * rows * depth);
  addProduct(slopes, width, 1, weights, 1, width, rows, width, depth, inputSlopes, work);
  if (norm) gateSlopes(inputSlopes, inputs, norm, rows, depth, totals);
}

/** One step of AdamW. `kept` is the share of each value that weight decay leaves. */
export function adamUpdate(
  values: usize,
  means: usize,
  squares: usize,
  slopes: usize,
  count: i32,
  rate: f32,
  kept: f32,
  momentum: f32,
  smoothing: f32,
  epsilon: f32,
): void {
  // Arithmetic on subnormal numbers is slow, and the averages of a dead unit would decay into them.
  const tiny = f32x4.splat(1e-30);
  for (let at = 0; at < 4 * count; at += 16) {
    const slope = v128.load(slopes + at);
    const mean = f32x4.add(slope, f32x4.mul(f32x4.sub(v128.load(means + at), slope), f32x4.splat(momentum)));
    const fresh = f32x4.mul(slope, slope);
    const square = f32x4.add(fresh, f32x4.mul(f32x4.sub(v128.load(squares + at), fresh), f32x4.splat(smoothing)));
    const move = f32x4.div(f32x4.mul(mean, f32x4.splat(rate)), f32x4.add(f32x4.sqrt(square), f32x4.splat(epsilon)));
    v128.store(values + at, f32x4.sub(f32x4.mul(v128.load(values + at), f32x4.splat(kept)), move));
    v128.store(means + at, v128.andnot(mean, f32x4.lt(f32x4.abs(mean), tiny)));
    v128.store(squares + at, f32x4.pmax(square, tiny));
  }
}
