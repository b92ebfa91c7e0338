// Whole-cloud loops of the descriptors. Clouds come as three runs of x, y and z, each padded to a multiple of four.
import { foundLeaf, searchLeaves, slotOf, squaredLengths } from './tree';
import { laneTotal } from './vector';

/** Picks `wanted` points, each the farthest from those before it, starting at point 0. `gaps` holds a float a point. */
export function farthestPoints(runs: usize, run: i32, wanted: i32, gaps: usize, chosen: usize): void {
  const bytes = 4 * run;
  for (let i = 0; i < run; i++) store<f32>(gaps + 4 * i, Infinity);
  let next = 0;
  for (let n = 0; n < wanted; n++) {
    store<i32>(chosen + 4 * n, next);
    const x = v128.load32_splat(runs + 4 * next);
    const y = v128.load32_splat(runs + 4 * next + bytes);
    const z = v128.load32_splat(runs + 4 * next + 2 * bytes);
    // A point's index replaces the low bits of its gap, so that one integer maximum finds both.
    const mask = i32x4.splat(-1 << (32 - clz(run - 1)));
    let indices = i32x4(0, 1, 2, 3);
    let best = i32x4.splat(0);
    for (let at = 0; at < bytes; at += 16) {
      const dx = f32x4.sub(v128.load(runs + at), x);
      const dy = f32x4.sub(v128.load(runs + at + bytes), y);
      const dz = f32x4.sub(v128.load(runs + at + 2 * bytes), z);
      const gap = i32x4.min_s(v128.load(gaps + at), squaredLengths(dx, dy, dz));
      v128.store(gaps + at, gap);
      best = i32x4.max_s(best, v128.bitselect(gap, indices, mask));
      indices = i32x4.add(indices, i32x4.splat(4));
    }
    best = i32x4.max_s(best, v128.shuffle<i32>(best, best, 2, 3, 0, 1));
    next = max(i32x4.extract_lane(best, 0), i32x4.extract_lane(best, 1)) & ~i32x4.extract_lane(mask, 0);
  }
}

/** Small whole floats as integers. Adding 2^23 leaves them in the low bits, at a fraction of a conversion's cost. */
function asIntegers(whole: v128): v128 {
  return v128.and(f32x4.add(whole, f32x4.splat(8388608)), i32x4.splat(0xffff));
}

const LAYERS = 256;
const layers = memory.data(4 * (LAYERS + 8), 16);
const lanes = memory.data(16, 16);
const slots = memory.data(16, 16);

/** How tightly points bunch into layers across an axis, whose length sets how many layers there are to a unit. */
export function layering(runs: usize, run: i32, count: i32, x: f32, y: f32, z: f32): f32 {
  const bytes = 4 * run;
  memory.fill(layers, 0, 4 * (LAYERS + 8));
  for (let i = 0; i < count; i += 4) {
    const at = runs + 4 * i;
    let height = f32x4.mul(v128.load(at), f32x4.splat(x));
    height = f32x4.add(height, f32x4.mul(v128.load(at + bytes), f32x4.splat(y)));
    height = f32x4.add(height, f32x4.mul(v128.load(at + 2 * bytes), f32x4.splat(z)));
    height = f32x4.pmin(
      f32x4.pmax(f32x4.add(height, f32x4.splat(f32(LAYERS / 2))), f32x4.splat(2)),
      f32x4.splat(f32(LAYERS - 2)),
    );
    const floor = f32x4.floor(height);
    v128.store(lanes, f32x4.sub(height, floor));
    v128.store(slots, i32x4.shl(asIntegers(floor), 2));
    for (let lane = 0; lane < 4 * min(4, count - i); lane += 4) {
      const slot = layers + load<i32>(slots + lane);
      const share = load<f32>(lanes + lane);
      store<f32>(slot, load<f32>(slot) + 1 - share);
      store<f32>(slot, load<f32>(slot, 4) + share, 4);
    }
  }
  let squares = f32x4.splat(0);
  for (let at = layers; at < layers + 4 * LAYERS; at += 16) {
    const middle = v128.load(at, 4);
    const smooth = f32x4.add(f32x4.add(v128.load(at), v128.load(at, 8)), f32x4.add(middle, middle));
    squares = f32x4.add(squares, f32x4.mul(smooth, smooth));
  }
  return laneTotal(squares);
}

const spline = memory.data(48, 16);
const cells = memory.data(48, 16);

/**
 * Spreads four weights for each point over a grid of `size`³ nodes that spans the unit cube, by quadratic B-splines.
 * What falls outside goes to the nearest node.
 */
export function splat(points: usize, weights: usize, count: i32, size: i32, grid: usize): void {
  memory.fill(grid, 0, 16 * size * size * size);
  const zero = f32x4.splat(0);
  const half = f32x4.splat(0.5);
  const last = f32x4.splat(f32(size - 1));
  const strides = i32x4(16 * size * size, 16 * size, 16, 0);
  for (let i = 0; i < count; i++) {
    const place = f32x4.pmin(last, f32x4.pmax(zero, f32x4.mul(v128.load(points + 12 * i), last)));
    const node = f32x4.nearest(place);
    const before = f32x4.sub(half, f32x4.sub(place, node));
    const after = f32x4.sub(f32x4.splat(1), before);
    v128.store(spline, f32x4.mul(half, f32x4.mul(before, before)));
    v128.store(spline, f32x4.add(half, f32x4.mul(before, after)), 16);
    v128.store(spline, f32x4.mul(half, f32x4.mul(after, after)), 32);
    for (let step = 0; step < 3; step++) {
      const near = f32x4.pmin(last, f32x4.pmax(zero, f32x4.add(node, f32x4.splat(f32(step - 1)))));
      v128.store(cells + 16 * step, i32x4.mul(asIntegers(near), strides));
    }
    for (let x = 0; x < 48; x += 16) {
      const slab = f32x4.mul(v128.load(weights + 16 * i), v128.load32_splat(spline + x));
      for (let y = 0; y < 48; y += 16) {
        const line = f32x4.mul(slab, v128.load32_splat(spline + y, 4));
        const row = grid + load<i32>(cells + x) + load<i32>(cells + y, 4);
        for (let z = 0; z < 48; z += 16) {
          const at = row + load<i32>(cells + z, 8);
          v128.store(at, f32x4.add(v128.load(at), f32x4.mul(line, v128.load32_splat(spline + z, 8))));
        }
      }
    }
  }
}

function productSum(x: v128, y: v128, z: v128, a: v128, b: v128, c: v128): v128 {
  return f32x4.add(f32x4.add(f32x4.mul(x, a), f32x4.mul(y, b)), f32x4.mul(z, c));
}

function binOf(share: v128, bins: f32): v128 {
  const place = f32x4.floor(f32x4.mul(share, f32x4.splat(bins)));
  return f32x4.pmin(f32x4.splat(bins - 1), f32x4.pmax(f32x4.splat(0), place));
}

/**
 * Counts the pairs of each of the first `paired` points with each other point in 8 × 10 × 6 bins: by the logarithm of their
 * distance, the two angles of their normals to the line between them (unordered), and the angle between the normals
 * once both lean the same way along that line.
 */
export function countPairs(runs: usize, normals: usize, run: i32, count: i32, paired: i32, counts: usize): void {
  const bytes = 4 * run;
  memory.fill(counts, 0, 4 * 480);
  for (let i = 0; i < min(paired, count); i++) {
    for (let j = 0; j < count; j += 4) {
      const dx = f32x4.sub(v128.load(runs + 4 * j), v128.load32_splat(runs + 4 * i));
      const dy = f32x4.sub(v128.load(runs + 4 * j + bytes), v128.load32_splat(runs + 4 * i + bytes));
      const dz = f32x4.sub(v128.load(runs + 4 * j + 2 * bytes), v128.load32_splat(runs + 4 * i + 2 * bytes));
      const ax = v128.load32_splat(normals + 4 * i);
      const ay = v128.load32_splat(normals + 4 * i + bytes);
      const az = v128.load32_splat(normals + 4 * i + 2 * bytes);
      const bx = v128.load(normals + 4 * j);
      const by = v128.load(normals + 4 * j + bytes);
      const bz = v128.load(normals + 4 * j + 2 * bytes);
      const square = f32x4.add(squaredLengths(dx, dy, dz), f32x4.splat(1e-12));
      const inverse = f32x4.div(f32x4.splat(1), f32x4.sqrt(square));
      const u = f32x4.mul(inline.always(productSum(dx, dy, dz, ax, ay, az)), inverse);
      const v = f32x4.mul(inline.always(productSum(dx, dy, dz, bx, by, bz)), inverse);
      const signs = v128.and(v128.xor(u, v), i32x4.splat(1 << 31));
      const between = v128.xor(inline.always(productSum(ax, ay, az, bx, by, bz)), signs);
      // A float's bits rise with its logarithm. The bins span squared distances from 2^-7 to 2^3.
      const octaves = f32x4.convert_i32x4_s(i32x4.sub(square, f32x4.splat(0.0078125)));
      const distance = inline.always(binOf(f32x4.mul(octaves, f32x4.splat(0.1 / 8388608)), 8));
      const low = inline.always(binOf(f32x4.pmin(f32x4.abs(u), f32x4.abs(v)), 4));
      const high = inline.always(binOf(f32x4.pmax(f32x4.abs(u), f32x4.abs(v)), 4));
      const leaning = f32x4.add(low, f32x4.mul(f32x4.mul(high, f32x4.add(high, f32x4.splat(1))), f32x4.splat(0.5)));
      const turn = inline.always(binOf(f32x4.mul(f32x4.add(between, f32x4.splat(1)), f32x4.splat(0.5)), 6));
      const bin = f32x4.add(f32x4.add(f32x4.mul(distance, f32x4.splat(60)), f32x4.mul(leaning, f32x4.splat(6))), turn);
      v128.store(slots, i32x4.shl(asIntegers(bin), 2));
      for (let lane = 0; lane < min(4, count - j); lane++) {
        const at = counts + load<i32>(slots + 4 * lane);
        store<i32>(at, load<i32>(at) + i32(j + lane !== i));
      }
    }
  }
}

/**
 * For each centre, nine moments of the tree's points round it, weighted by 1 − (distance / radius)²: the mean offset,
 * then the mean products xx, yy, zz, yz, zx and xy of the offsets. Each centre must be one of the points.
 */
export function ballMoments(tree: usize, centres: usize, count: i32, radius: f32, moments: usize): void {
  for (let i = 0; i < count; i++, moments += 36) {
    const x = v128.load32_splat(centres + 12 * i);
    const y = v128.load32_splat(centres + 12 * i, 4);
    const z = v128.load32_splat(centres + 12 * i, 8);
    let total = f32x4.splat(0);
    let sumX = total;
    let sumY = total;
    let sumZ = total;
    let sumXX = total;
    let sumYY = total;
    let sumZZ = total;
    let sumYZ = total;
    let sumZX = total;
    let sumXY = total;
    for (let rank = searchLeaves(tree, x, y, z, radius * radius) - 1; rank >= 0; rank--) {
      const leaf = slotOf(tree, 16 * foundLeaf(rank));
      for (let block = leaf; block < leaf + 192; block += 48) {
        const dx = f32x4.sub(v128.load(block), x);
        const dy = f32x4.sub(v128.load(block, 16), y);
        const dz = f32x4.sub(v128.load(block, 32), z);
        const weight = f32x4.pmax(f32x4.splat(0), f32x4.sub(f32x4.splat(radius * radius), squaredLengths(dx, dy, dz)));
        const wx = f32x4.mul(weight, dx);
        const wy = f32x4.mul(weight, dy);
        const wz = f32x4.mul(weight, dz);
        total = f32x4.add(total, weight);
        sumX = f32x4.add(sumX, wx);
        sumY = f32x4.add(sumY, wy);
        sumZ = f32x4.add(sumZ, wz);
        sumXX = f32x4.add(sumXX, f32x4.mul(wx, dx));
        sumYY = f32x4.add(sumYY, f32x4.mul(wy, dy));
        sumZZ = f32x4.add(sumZZ, f32x4.mul(wz, dz));
        sumYZ = f32x4.add(sumYZ, f32x4.mul(wy, dz));
        sumZX = f32x4.add(sumZX, f32x4.mul(wz, dx));
        sumXY = f32x4.add(sumXY, f32x4.mul(wx, dy));
      }
    }
    const each = f32x4.splat(1 / laneTotal(total));
    v128.store(moments, f32x4.mul(each, f32x4(laneTotal(sumX), laneTotal(sumY), laneTotal(sumZ), laneTotal(sumXX))));
    const rest = f32x4(laneTotal(sumYY), laneTotal(sumZZ), laneTotal(sumYZ), laneTotal(sumZX));
    v128.store(moments, f32x4.mul(each, rest), 16);
    store<f32>(moments, laneTotal(sumXY) / laneTotal(total), 32);
  }
}
