/** Depth of one pass of a product: a panel of this many rows of `b` stays in the first-level cache. */
const PANEL_DEPTH = 512;

const partialSums = memory.data(128, 32);

/** Adds a 4 × 8 tile of products to `c`. `a` is read by strides, `panel` holds eight values for each step. */
function multiplyTile(
  a: usize,
  rowStep: usize,
  depthStep: usize,
  panel: usize,
  depth: i32,
  c: usize,
  cStep: usize,
): void {
  let c00 = v128.load(c);
  let c01 = v128.load(c, 16);
  let c10 = v128.load(c + cStep);
  let c11 = v128.load(c + cStep, 16);
  let c20 = v128.load(c + 2 * cStep);
  let c21 = v128.load(c + 2 * cStep, 16);
  let c30 = v128.load(c + 3 * cStep);
  let c31 = v128.load(c + 3 * cStep, 16);
  const end = panel + 32 * depth;
  do {
    const b0 = v128.load(panel);
    const b1 = v128.load(panel, 16);
    let x = v128.load32_splat(a);
    c00 = f32x4.add(c00, f32x4.mul(x, b0));
    c01 = f32x4.add(c01, f32x4.mul(x, b1));
    x = v128.load32_splat(a + rowStep);
    c10 = f32x4.add(c10, f32x4.mul(x, b0));
    c11 = f32x4.add(c11, f32x4.mul(x, b1));
    x = v128.load32_splat(a + 2 * rowStep);
    c20 = f32x4.add(c20, f32x4.mul(x, b0));
    c21 = f32x4.add(c21, f32x4.mul(x, b1));
    x = v128.load32_splat(a + 3 * rowStep);
    c30 = f32x4.add(c30, f32x4.mul(x, b0));
    c31 = f32x4.add(c31, f32x4.mul(x, b1));
    a += depthStep;
    panel += 32;
  } while (panel < end);
  v128.store(c, c00);
  v128.store(c, c01, 16);
  v128.store(c + cStep, c10);
  v128.store(c + cStep, c11, 16);
  v128.store(c + 2 * cStep, c20);
  v128.store(c + 2 * cStep, c21, 16);
  v128.store(c + 3 * cStep, c30);
  v128.store(c + 3 * cStep, c31, 16);
}

/** Copies `width` (up to eight) columns of `b` side by side, padded with zeros. */
function packPanel(b: usize, depthStep: i32, columnStep: i32, depth: i32, width: i32, panel: usize): void {
  if (columnStep === 4 && width === 8) {
    for (let k = 0; k < depth; k++) {
      v128.store(panel + 32 * k, v128.load(b + k * depthStep));
      v128.store(panel + 32 * k, v128.load(b + k * depthStep, 16), 16);
    }
    return;
  }
  if (width < 8) memory.fill(panel, 0, 32 * depth);
  for (let j = 0; j < width; j++) {
    for (let k = 0; k < depth; k++) store<f32>(panel + 32 * k + 4 * j, load<f32>(b + k * depthStep + j * columnStep));
  }
}

/**
 * c = a × b, with steps in floats so that either side may be transposed. Every sum runs in the order of its terms,
 * so a row's result does not depend on the other rows. `work` holds 32 × (PANEL_DEPTH + 1) bytes.
 */
export function multiplyMatrices(
  a: usize,
  aRowStep: i32,
  aDepthStep: i32,
  b: usize,
  bDepthStep: i32,
  bColumnStep: i32,
  rows: i32,
  depth: i32,
  columns: i32,
  c: usize,
  work: usize,
): void {
  memory.fill(c, 0, 4 * rows * columns);
  addProduct(a, aRowStep, aDepthStep, b, bDepthStep, bColumnStep, rows, depth, columns, c, work);
}

/** Like `multiplyMatrices`, but adds to `c`. */
export function addProduct(
  a: usize,
  aRowStep: i32,
  aDepthStep: i32,
  b: usize,
  bDepthStep: i32,
  bColumnStep: i32,
  rows: i32,
  depth: i32,
  columns: i32,
  c: usize,
  work: usize,
): void {
  const panel = work + 32;
  for (let k = 0; k < depth; k += PANEL_DEPTH) {
    const steps = min(PANEL_DEPTH, depth - k);
    for (let j = 0; j < columns; j += 8) {
      const width = min(8, columns - j);
      packPanel(b + 4 * (k * bDepthStep + j * bColumnStep), 4 * bDepthStep, 4 * bColumnStep, steps, width, panel);
      for (let i = 0; i < rows; ) {
        const from = a + 4 * (i * aRowStep + k * aDepthStep);
        const to = c + 4 * (i * columns + j);
        if (width === 8 && i + 4 <= rows) {
          multiplyTile(from, 4 * aRowStep, 4 * aDepthStep, panel, steps, to, 4 * columns);
          i += 4;
        } else {
          // At the edges, one row at a time through a buffer.
          v128.store(work, v128.load(to));
          v128.store(work, v128.load(to, 16), 16);
          multiplyTile(from, 0, 4 * aDepthStep, panel, steps, work, 0);
          for (let n = 0; n < width; n++) store<f32>(to + 4 * n, load<f32>(work + 4 * n));
          i++;
        }
      }
    }
  }
}

/** The sum of the products of `count` pairs of float64 values. */
function dotFloat64(a: usize, b: usize, count: i32): f64 {
  let low = f64x2.splat(0);
  let high = f64x2.splat(0);
  let k = 0;
  for (; k + 4 <= count; k += 4) {
    low = f64x2.add(low, f64x2.mul(v128.load(a + 8 * k), v128.load(b + 8 * k)));
    high = f64x2.add(high, f64x2.mul(v128.load(a + 8 * k, 16), v128.load(b + 8 * k, 16)));
  }
  low = f64x2.add(low, high);
  let sum = f64x2.extract_lane(low, 0) + f64x2.extract_lane(low, 1);
  for (; k < count; k++) sum += load<f64>(a + 8 * k) * load<f64>(b + 8 * k);
  return sum;
}

/** For each of four rows, writes four sums that add up to its dot product with `b`. `count` is a multiple of four. */
function dotFourRows(rows: usize, step: usize, b: usize, count: i32, sums: usize): void {
  let s00 = f64x2.splat(0);
  let s01 = s00;
  let s10 = s00;
  let s11 = s00;
  let s20 = s00;
  let s21 = s00;
  let s30 = s00;
  let s31 = s00;
  for (const end = b + 8 * count; b < end; b += 32, rows += 32) {
    const b0 = v128.load(b);
    const b1 = v128.load(b, 16);
    s00 = f64x2.add(s00, f64x2.mul(b0, v128.load(rows)));
    s01 = f64x2.add(s01, f64x2.mul(b1, v128.load(rows, 16)));
    s10 = f64x2.add(s10, f64x2.mul(b0, v128.load(rows + step)));
    s11 = f64x2.add(s11, f64x2.mul(b1, v128.load(rows + step, 16)));
    s20 = f64x2.add(s20, f64x2.mul(b0, v128.load(rows + 2 * step)));
    s21 = f64x2.add(s21, f64x2.mul(b1, v128.load(rows + 2 * step, 16)));
    s30 = f64x2.add(s30, f64x2.mul(b0, v128.load(rows + 3 * step)));
    s31 = f64x2.add(s31, f64x2.mul(b1, v128.load(rows + 3 * step, 16)));
  }
  v128.store(sums, s00);
  v128.store(sums, s01, 16);
  v128.store(sums, s10, 32);
  v128.store(sums, s11, 48);
  v128.store(sums, s20, 64);
  v128.store(sums, s21, 80);
  v128.store(sums, s30, 96);
  v128.store(sums, s31, 112);
}

/** Replaces the lower triangle of a float64 matrix by its Cholesky factor. False if it is not positive definite. */
function factorCholesky(matrix: usize, size: i32): bool {
  const step = 8 * size;
  for (let first = 0; first < size; first += 4) {
    const end = min(size, first + 4);
    for (let j = 0; j < end; j++) {
      const other = matrix + j * step;
      const done = end - first === 4 ? j & -4 : 0;
      dotFourRows(matrix + first * step, step, other, done, partialSums);
      for (let i = max(first, j); i < end; i++) {
        const row = matrix + i * step;
        const sums = partialSums + 32 * (i - first);
        const halves = f64x2.add(v128.load(sums), v128.load(sums, 16));
        let sum = f64x2.extract_lane(halves, 0) + f64x2.extract_lane(halves, 1);
        for (let k = done; k < j; k++) sum += load<f64>(row + 8 * k) * load<f64>(other + 8 * k);
        const rest = load<f64>(row + 8 * j) - sum;
        if (j === i && !(rest > 0)) return false;
        store<f64>(row + 8 * j, j === i ? Math.sqrt(rest) : rest / load<f64>(other + 8 * j));
      }
    }
  }
  return true;
}

/** Solves matrix × x = b in place for each row b of `sides`, reading and overwriting the matrix's lower triangle. */
export function solveCholesky(matrix: usize, size: i32, sides: usize, count: i32): bool {
  if (!factorCholesky(matrix, size)) return false;
  for (let side = sides; side < sides + 8 * size * count; side += 8 * size) {
    for (let i = 0; i < size; i++) {
      const row = matrix + 8 * i * size;
      store<f64>(side + 8 * i, (load<f64>(side + 8 * i) - dotFloat64(row, side, i)) / load<f64>(row + 8 * i));
    }
    for (let i = size - 1; i >= 0; i--) {
      const row = matrix + 8 * i * size;
      const x = load<f64>(side + 8 * i) / load<f64>(row + 8 * i);
      store<f64>(side + 8 * i, x);
      for (let j = 0; j < i; j++) store<f64>(side + 8 * j, load<f64>(side + 8 * j) - x * load<f64>(row + 8 * j));
    }
  }
  return true;
}
