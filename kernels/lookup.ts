// A grid that names a nearby sample for any point in one step.
// Layout: the corner and cells per unit length (one vector), the three sizes (one vector), then 16 bits a cell.
import { dot3, load3, times } from './vector';

const CELLS = 32;
const EMPTY = 0xffff;

function cellsAlong(grid: usize, axis: i32, values: v128): v128 {
  const scaled = f32x4.mul(f32x4.sub(values, v128.load32_splat(grid + 4 * axis)), v128.load32_splat(grid, 12));
  const last = f32x4.sub(v128.load32_splat(grid + 4 * axis, 16), f32x4.splat(1));
  return f32x4.floor(f32x4.pmin(last, f32x4.pmax(f32x4.splat(0), scaled)));
}

/** The cells of four points. */
export function cellsOf(grid: usize, x: v128, y: v128, z: v128): v128 {
  const layers = f32x4.mul(inline.always(cellsAlong(grid, 2, z)), v128.load32_splat(grid, 20));
  const rows = f32x4.mul(f32x4.add(layers, inline.always(cellsAlong(grid, 1, y))), v128.load32_splat(grid, 16));
  // Adding 2²³ leaves a whole number in the low bits, which is quicker than a saturating conversion.
  const cells = f32x4.add(f32x4.add(rows, inline.always(cellsAlong(grid, 0, x))), f32x4.splat(8388608));
  return v128.and(cells, i32x4.splat(0x7fffff));
}

export function sampleIn(grid: usize, cell: i32): i32 {
  return load<u16>(grid + 2 * cell, CELLS);
}

export function cellSize(grid: usize): f32 {
  return 1 / load<f32>(grid, 12);
}

/** Each of `seeds` is a sample's position in cells, measured from its cell's centre, and its squared length. */
function offer(grid: usize, seeds: usize, cell: i32, sample: i32, offset: v128): void {
  const square = dot3(offset, offset);
  if (square >= load<f32>(seeds + 16 * cell, 12)) return;
  v128.store(seeds + 16 * cell, f32x4.replace_lane(offset, 3, square));
  store<u16>(grid + 2 * cell, sample, CELLS);
}

function passOn(grid: usize, seeds: usize, from: i32, to: i32, step: v128): void {
  const offset = f32x4.add(v128.load(seeds + 16 * from), step);
  inline.always(offer(grid, seeds, to, sampleIn(grid, from), offset));
}

/**
 * Seeds each cell with its own nearest sample, then sweeps both ways along each axis. `included`, if given, is a byte
 * for each sample that is zero to leave it out. `seeds` is 16 bytes a cell.
 */
export function buildLookup(points: usize, included: usize, count: i32, grid: usize, seeds: usize): void {
  const total = i32(load<f32>(grid, 16) * load<f32>(grid, 20) * load<f32>(grid, 24));
  for (let cell = 0; cell < total; cell++) {
    store<u16>(grid + 2 * cell, EMPTY, CELLS);
    v128.store(seeds + 16 * cell, f32x4.splat(1e9));
  }
  for (let i = 0; i < count; i++) {
    if (included && !load<u8>(included + i)) continue;
    const scaled = times(f32x4.sub(load3(points, i), v128.load(grid)), load<f32>(grid, 12));
    const offset = f32x4.sub(scaled, f32x4.add(f32x4.floor(scaled), f32x4.splat(0.5)));
    const at = points + 12 * i;
    const cells = cellsOf(grid, v128.load32_splat(at), v128.load32_splat(at, 4), v128.load32_splat(at, 8));
    offer(grid, seeds, i32x4.extract_lane(cells, 0), i, offset);
  }
  for (let axis = 0, stride = 1; axis < 3; axis++) {
    const span = stride * i32(load<f32>(grid + 4 * axis, 16));
    const step = f32x4(f32(axis === 0), f32(axis === 1), f32(axis === 2), 0);
    for (let first = 0; first < total; first += span) {
      for (let cell = first + stride; cell < first + span; cell++) {
        inline.always(passOn(grid, seeds, cell - stride, cell, f32x4.neg(step)));
      }
      for (let cell = first + span - 1; cell >= first + stride; cell--) {
        inline.always(passOn(grid, seeds, cell, cell - stride, step));
      }
    }
    stride = span;
  }
}
