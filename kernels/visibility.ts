import { dot3, load3, times } from './vector';

/** A scanner gets no return from surface tilted past about 75°. */
const MIN_FACING: f32 = 0.25;

function paint(cell: usize, depth: f32, index: i32): void {
  const pixel = v128.load(cell);
  const offered = i32x4(reinterpret<i32>(depth), index, reinterpret<i32>(-depth), index);
  const wins = f32x4.gt(v128.shuffle<f32>(offered, offered, 0, 0, 2, 2), v128.shuffle<f32>(pixel, pixel, 0, 0, 2, 2));
  v128.store(cell, v128.bitselect(offered, pixel, wins));
}

/**
 * Sets `bit` of each sample that a parallel camera on the third of `axes` sees, and the next bit for the opposite
 * camera. The first two axes are scaled to pixels. `image` is 16 bytes a pixel: the foremost and hindmost samples.
 */
export function markVisible(
  points: usize,
  normals: usize,
  count: i32,
  axes: usize,
  width: i32,
  clearance: f32,
  bit: i32,
  image: usize,
  masks: usize,
): void {
  const across = load3(axes, 0);
  const up = load3(axes, 1);
  const toward = load3(axes, 2);
  const middle = f32(width) / 2;
  for (let i = 0; i < width * width; i++) v128.store(image + 16 * i, f32x4.splat(-1e30));
  for (let i = 0; i < count; i++) {
    const point = load3(points, i);
    const cell = image + 16 * (i32(dot3(point, across) + middle - 0.5) + width * i32(dot3(point, up) + middle - 0.5));
    const depth = dot3(point, toward);
    inline.always(paint(cell, depth, i));
    inline.always(paint(cell + 16, depth, i));
    inline.always(paint(cell + 16 * width, depth, i));
    inline.always(paint(cell + 16 * width + 16, depth, i));
  }
  for (let i = 0; i < count; i++) {
    const point = load3(points, i);
    const facing = dot3(load3(normals, i), toward);
    const normal = times(load3(normals, i), copysign<f32>(1, facing));
    const cell = image + 16 * (i32(dot3(point, across) + middle) + width * i32(dot3(point, up) + middle));
    const front = dot3(f32x4.sub(load3(points, load<i32>(cell, 4)), point), normal) < clearance;
    const back = dot3(f32x4.sub(point, load3(points, load<i32>(cell, 12))), normal) < clearance;
    const seen = select(i32(front) | (i32(back) << 1), 0, abs(facing) > MIN_FACING);
    store<i32>(masks + 4 * i, load<i32>(masks + 4 * i) | (seen << bit));
  }
}
