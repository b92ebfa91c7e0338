// Robust least squares of a few modes to the difference of two reliefs. Lengths are multiples of four.
import { laneTotal } from './vector';

function innerProduct(a: usize, b: usize, bytes: i32): f32 {
  let even = f32x4.splat(0);
  let odd = even;
  let at = 0;
  for (; at + 32 <= bytes; at += 32) {
    even = f32x4.add(even, f32x4.mul(v128.load(a + at), v128.load(b + at)));
    odd = f32x4.add(odd, f32x4.mul(v128.load(a + at, 16), v128.load(b + at, 16)));
  }
  if (at < bytes) even = f32x4.add(even, f32x4.mul(v128.load(a + at), v128.load(b + at)));
  return laneTotal(f32x4.add(even, odd));
}

/** Writes each residual's pull under a robust loss, and the summed closeness and count of those that are not NaN. */
function pull(residuals: usize, bytes: i32, width: f32, pulls: usize, totals: usize): void {
  const squaredWidth = f32x4.splat(width * width);
  let closenesses = f32x4.splat(0);
  let counts = closenesses;
  for (let at = 0; at < bytes; at += 16) {
    const raw = v128.load(residuals + at);
    const isSeen = f32x4.eq(raw, raw);
    const residual = v128.and(raw, isSeen);
    const closeness = f32x4.div(squaredWidth, f32x4.add(squaredWidth, f32x4.mul(residual, residual)));
    v128.store(pulls + at, f32x4.mul(residual, f32x4.mul(closeness, f32x4.sqrt(closeness))));
    closenesses = f32x4.add(closenesses, v128.and(closeness, isSeen));
    counts = f32x4.add(counts, v128.and(f32x4.splat(1), isSeen));
  }
  store<f32>(totals, laneTotal(closenesses));
  store<f32>(totals, laneTotal(counts), 4);
}

/**
 * For each row of `others`, takes one Newton step at each of `widths`, by the matrix `steps`. Adds to the row's
 * `amounts`, and writes its two `totals` at the last width. `work` holds two reliefs and a number for each mode.
 */
export function fitModes(
  probe: usize,
  others: usize,
  rows: i32,
  columns: i32,
  spreads: usize,
  modes: usize,
  modeCount: i32,
  steps: usize,
  widths: usize,
  widthCount: i32,
  prior: f32,
  work: usize,
  amounts: usize,
  totals: usize,
): void {
  const bytes = 4 * columns;
  const pulls = work + bytes;
  const slopes = pulls + bytes;
  for (let row = 0; row < rows; row++) {
    const own = amounts + 4 * row * modeCount;
    for (let at = 0; at < bytes; at += 16) {
      const difference = f32x4.sub(v128.load(probe + at), v128.load(others + row * bytes + at));
      v128.store(work + at, f32x4.div(difference, v128.load(spreads + at)));
    }
    for (let round = 0; round < widthCount; round++) {
      pull(work, bytes, load<f32>(widths + 4 * round), pulls, totals + 8 * row);
      for (let k = 0; k < modeCount; k++) {
        store<f32>(slopes + 4 * k, innerProduct(pulls, modes + k * bytes, bytes) - prior * load<f32>(own + 4 * k));
      }
      for (let k = 0; k < modeCount; k++) {
        let change: f32 = 0;
        for (let j = 0; j < modeCount; j++)
          change += load<f32>(steps + 4 * (k * modeCount + j)) * load<f32>(slopes + 4 * j);
        store<f32>(own + 4 * k, load<f32>(own + 4 * k) + change);
        const mode = modes + k * bytes;
        const factor = f32x4.splat(change);
        for (let at = 0; at < bytes; at += 16) {
          v128.store(work + at, f32x4.sub(v128.load(work + at), f32x4.mul(factor, v128.load(mode + at))));
        }
      }
    }
    pull(work, bytes, load<f32>(widths + 4 * (widthCount - 1)), pulls, totals + 8 * row);
  }
}
