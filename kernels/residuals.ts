import { laneTotal } from './vector';

/**
 * For each row: takes `fitted` from `differences`, where NaN marks what either side did not see, and writes the
 * pull of each residual under a robust loss. `totals` gets the row's summed closeness and its count of seen values.
 * `columns` is a multiple of four.
 */
export function pullResiduals(
  differences: usize,
  fitted: usize,
  rows: i32,
  columns: i32,
  width: f32,
  pulls: usize,
  totals: usize,
): void {
  const one = f32x4.splat(1);
  const squaredWidth = f32x4.splat(width * width);
  for (let row = 0; row < rows; row++) {
    let closenesses = f32x4.splat(0);
    let counts = closenesses;
    for (let at = 4 * row * columns; at < 4 * (row + 1) * columns; at += 16) {
      const raw = f32x4.sub(v128.load(differences + at), v128.load(fitted + at));
      const isSeen = f32x4.eq(raw, raw);
      const residual = v128.and(raw, isSeen);
      const closeness = f32x4.div(squaredWidth, f32x4.add(squaredWidth, f32x4.mul(residual, residual)));
      v128.store(pulls + at, f32x4.mul(residual, f32x4.mul(closeness, f32x4.sqrt(closeness))));
      closenesses = f32x4.add(closenesses, v128.and(closeness, isSeen));
      counts = f32x4.add(counts, v128.and(one, isSeen));
    }
    store<f32>(totals + 8 * row, laneTotal(closenesses));
    store<f32>(totals + 8 * row, laneTotal(counts), 4);
  }
}
