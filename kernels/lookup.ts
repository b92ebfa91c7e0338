// A grid that names a nearby sample for any point in one step.
// Layout: the corner and cells per unit length (one vector), the three sizes (one vector), then 16 bits a cell.
import { dot3, load3, times } from './vector';

const CELLS = 32;
const EMPTY = 0xffff;

function cellOf(grid: usize, point: v128): i32 {
  const header = v128.load(grid);
  const sizes = v128.load(grid, 16);
  const scaled = f32x4.mul(f32x4.sub(point, header), v128.shuffle<f32>(header, header, 3, 3, 3, 3));
  const last = f32x4.convert_i32x4_s(i32x4.sub(sizes, i32x4.splat(1)));
  const cell = i32x4.trunc_sat_f32x4_s(f32x4.pmin(last, f32x4.pmax(f32x4.splat(0), scaled)));
  const row = i32x4.extract_lane(cell, 1) + i32x4.extract_lane(sizes, 1) * i32x4.extract_lane(cell, 2);
  return i32x4.extract_lane(cell, 0) + i32x4.extract_lane(sizes, 0) * row;
}

export function lookUp(grid: usize, point: v128): i32 {
  return load<u16>(grid + 2 * inline.always(cellOf(grid, point)), CELLS);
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
  inline.always(offer(grid, seeds, to, load<u16>(grid + 2 * from, CELLS), offset));
}

/** Seeds each cell with its own nearest sample, then sweeps both ways along each axis. `seeds` is 16 bytes a cell. */
export function buildLookup(points: usize, count: i32, grid: usize, seeds: usize): void {
  const total = load<i32>(grid, 16) * load<i32>(grid, 20) * load<i32>(grid, 24);
  for (let cell = 0; cell < total; cell++) {
    store<u16>(grid + 2 * cell, EMPTY, CELLS);
    v128.store(seeds + 16 * cell, f32x4.splat(1e9));
  }
  for (let i = 0; i < count; i++) {
    const scaled = times(f32x4.sub(load3(points, i), v128.load(grid)), load<f32>(grid, 12));
    const offset = f32x4.sub(scaled, f32x4.add(f32x4.floor(scaled), f32x4.splat(0.5)));
    offer(grid, seeds, cellOf(grid, load3(points, i)), i, offset);
  }
  for (let axis = 0, stride = 1; axis < 3; axis++) {
    const span = stride * load<i32>(grid + 4 * axis, 16);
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
