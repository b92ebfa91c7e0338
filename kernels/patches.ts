// The small patch of surface round a point: its plane, and thinning to one point a patch.
import {
  blockSquares,
  chooseLeaves,
  foundIndex,
  foundLeaf,
  foundSquare,
  searchLeaves,
  searchNearest,
  slotOf,
  squaredLengths,
} from './tree';
import { cross3, dot3, laneTotal, load3, store3, times, unit3 } from './vector';

/** The patch's mean offset from the point, then the three rows of its covariance, in units of its radius. */
const moments = memory.data(64, 16);

function gatherMoments(tree: usize, point: v128, square: f32): f32 {
  const x = v128.shuffle<f32>(point, point, 0, 0, 0, 0);
  const y = v128.shuffle<f32>(point, point, 1, 1, 1, 1);
  const z = v128.shuffle<f32>(point, point, 2, 2, 2, 2);
  return momentsInLeaves(tree, searchLeaves(tree, x, y, z, square), x, y, z, square);
}

/** Fills `moments` from the points of the found leaves that lie in a ball, and returns how many do. */
function momentsInLeaves(tree: usize, leaves: i32, x: v128, y: v128, z: v128, square: f32): f32 {
  let n = f32x4.splat(0);
  let sx = n;
  let sy = n;
  let sz = n;
  let xx = n;
  let xy = n;
  let xz = n;
  let yy = n;
  let yz = n;
  let zz = n;
  for (let rank = leaves - 1; rank >= 0; rank--) {
    const leaf = slotOf(tree, 16 * foundLeaf(rank));
    for (let block = leaf; block < leaf + 192; block += 48) {
      let dx = f32x4.sub(v128.load(block), x);
      let dy = f32x4.sub(v128.load(block, 16), y);
      let dz = f32x4.sub(v128.load(block, 32), z);
      const inside = f32x4.le(squaredLengths(dx, dy, dz), f32x4.splat(square));
      dx = v128.and(dx, inside);
      dy = v128.and(dy, inside);
      dz = v128.and(dz, inside);
      n = f32x4.add(n, v128.and(f32x4.splat(1), inside));
      sx = f32x4.add(sx, dx);
      sy = f32x4.add(sy, dy);
      sz = f32x4.add(sz, dz);
      xx = f32x4.add(xx, f32x4.mul(dx, dx));
      xy = f32x4.add(xy, f32x4.mul(dx, dy));
      xz = f32x4.add(xz, f32x4.mul(dx, dz));
      yy = f32x4.add(yy, f32x4.mul(dy, dy));
      yz = f32x4.add(yz, f32x4.mul(dy, dz));
      zz = f32x4.add(zz, f32x4.mul(dz, dz));
    }
  }
  const count = laneTotal(n);
  const each: f32 = 1 / max<f32>(count, 1);
  const mean = times(f32x4(laneTotal(sx), laneTotal(sy), laneTotal(sz), 0), each / sqrt(square));
  v128.store(moments, mean);
  storeRow(0, f32x4(laneTotal(xx), laneTotal(xy), laneTotal(xz), 0), each / square);
  storeRow(1, f32x4(laneTotal(xy), laneTotal(yy), laneTotal(yz), 0), each / square);
  storeRow(2, f32x4(laneTotal(xz), laneTotal(yz), laneTotal(zz), 0), each / square);
  return count;
}

function storeRow(row: i32, sums: v128, weight: f32): void {
  const meanProducts = times(v128.load(moments), load<f32>(moments + 4 * row));
  v128.store(moments + 16 * row, f32x4.sub(times(sums, weight), meanProducts), 16);
}

/** The covariance's weakest direction, with its variance in the fourth lane. */
function weakestDirection(): v128 {
  const a = v128.load(moments, 16);
  const b = v128.load(moments, 32);
  const c = v128.load(moments, 48);
  const trace = f32x4.extract_lane(a, 0) + f32x4.extract_lane(b, 1) + f32x4.extract_lane(c, 2);
  const minors = (trace * trace - dot3(a, a) - dot3(b, b) - dot3(c, c)) / 2;
  const determinant = dot3(a, cross3(b, c));
  // From zero, Newton's method climbs to the smallest root of the characteristic polynomial.
  let variance: f32 = 0;
  for (let step = 0; step < 5; step++) {
    const slope = minors + variance * (3 * variance - 2 * trace);
    if (slope > 1e-7) variance += (determinant - variance * (minors + variance * (variance - trace))) / slope;
  }
  const u = f32x4.sub(a, f32x4(variance, 0, 0, 0));
  const v = f32x4.sub(b, f32x4(0, variance, 0, 0));
  const w = f32x4.sub(c, f32x4(0, 0, variance, 0));
  const direction = longer(longer(cross3(u, v), cross3(v, w)), longer(cross3(w, u), f32x4(0, 0, 1e-12, 0)));
  return f32x4.replace_lane(unit3(direction), 3, max<f32>(variance, 0));
}

function longer(a: v128, b: v128): v128 {
  return dot3(a, a) > dot3(b, b) ? a : b;
}

export function fitPatches(
  tree: usize,
  queries: usize,
  count: i32,
  radius: f32,
  minPoints: i32,
  normals: usize,
  offsets: usize,
  roughness: usize,
  radii: usize,
  sizes: usize,
): void {
  for (let i = 0; i < count; i++) {
    const point = load3(queries, i);
    let square = radius * radius;
    let size: f32 = radius > 0 ? gatherMoments(tree, point, square) : 0;
    if (size < f32(minPoints)) {
      searchNearest(tree, point, minPoints, Infinity);
      let farthest = minPoints - 1;
      while (farthest > 0 && foundIndex(farthest) < 0) farthest--;
      square = foundSquare(farthest) * 1.0001 + 1e-30;
      size = gatherMoments(tree, point, square);
    }
    const normal = weakestDirection();
    store3(normals, i, normal);
    store3(offsets, i, times(v128.load(moments), sqrt(square)));
    store<f32>(roughness + 4 * i, sqrt(f32x4.extract_lane(normal, 3) * square));
    store<f32>(radii + 4 * i, sqrt(square));
    store<f32>(sizes + 4 * i, size);
  }
}

/** The mean of one coordinate over some blocks, in every lane. */
function meanAlong(axis: usize, bytes: i32): v128 {
  let sums = f32x4.splat(0);
  for (let at = axis; at < axis + bytes; at += 48) sums = f32x4.add(sums, v128.load(at));
  return f32x4.splat((12 * laneTotal(sums)) / f32(bytes));
}

/**
 * Lists the points from `first` to `end` that their run of `size` does not vouch for, and returns how many. A run that
 * is dense and flat vouches for those within `radius` of its centre and within `height` of its plane.
 * `first` is a multiple of `size`, which is one of sixteen.
 */
export function listDoubtful(
  tree: usize,
  first: i32,
  end: i32,
  size: i32,
  radius: f32,
  fewest: f32,
  roughest: f32,
  height: f32,
  doubtful: usize,
): i32 {
  const square = radius * radius;
  let to = doubtful;
  for (; first + size <= end; first += size) {
    const run = slotOf(tree, first);
    const x = meanAlong(run, 12 * size);
    const y = meanAlong(run + 16, 12 * size);
    const z = meanAlong(run + 32, 12 * size);
    chooseLeaves(first >> 4, size >> 4);
    const isDense = momentsInLeaves(tree, size >> 4, x, y, z, square) >= fewest;
    const normal = weakestDirection();
    const isFlat = f32x4.extract_lane(normal, 3) * square <= roughest * roughest;
    const limit = f32x4.splat(isDense && isFlat ? height : -1);
    const level = f32x4.splat(dot3(normal, v128.load(moments)) * radius);
    for (let leaf = 0; leaf < size; leaf += 16) {
      let vouched = 0;
      for (let i = 0; i < 16; i += 4) {
        const block = run + 12 * (leaf + i);
        const dx = f32x4.sub(v128.load(block), x);
        const dy = f32x4.sub(v128.load(block, 16), y);
        const dz = f32x4.sub(v128.load(block, 32), z);
        const rise = f32x4.add(
          f32x4.add(times(dx, f32x4.extract_lane(normal, 0)), times(dy, f32x4.extract_lane(normal, 1))),
          f32x4.sub(times(dz, f32x4.extract_lane(normal, 2)), level),
        );
        const isInside = f32x4.le(squaredLengths(dx, dy, dz), f32x4.splat(square));
        vouched |= i32x4.bitmask(v128.and(isInside, f32x4.le(f32x4.abs(rise), limit))) << i;
      }
      for (let mask = vouched ^ 0xffff; mask; mask &= mask - 1, to += 4) store<i32>(to, first + leaf + ctz(mask));
    }
  }
  for (; first < end; first++, to += 4) store<i32>(to, first);
  return i32(to - doubtful) >> 2;
}

function pointOf(tree: usize, index: i32): v128 {
  const slot = slotOf(tree, index);
  return f32x4(load<f32>(slot), load<f32>(slot, 16), load<f32>(slot, 32), 0);
}

function isSameFace(tree: usize, normals: usize, i: i32, j: i32, spacing: f32): bool {
  const normal = load3(normals, i);
  const height = dot3(f32x4.sub(pointOf(tree, i), pointOf(tree, j)), normal);
  return abs(dot3(normal, load3(normals, j))) > 0.85 && abs(height) < 0.25 * spacing;
}

/**
 * Keeps points so that none is within `spacing` of another, and returns how many. With `normals`, points on different
 * faces do not crowd each other out. `crowded` is a byte for each slot of the tree.
 */
export function thinPoints(tree: usize, count: i32, spacing: f32, normals: usize, crowded: usize, kept: usize): i32 {
  const square = spacing * spacing;
  let keptCount = 0;
  memory.fill(crowded, 0, count);
  for (let i = 0; i < count; i++) {
    if (load<u8>(crowded + i)) continue;
    store<i32>(kept + 4 * keptCount++, i);
    const slot = slotOf(tree, i);
    const x = v128.load32_splat(slot);
    const y = v128.load32_splat(slot, 16);
    const z = v128.load32_splat(slot, 32);
    for (let rank = searchLeaves(tree, x, y, z, square) - 1; rank >= 0; rank--) {
      const first = 16 * foundLeaf(rank);
      if (first + 16 <= i) continue;
      const leaf = slotOf(tree, first);
      let mask = 0;
      for (let block = 0; block < 4; block++) {
        const squares = inline.always(blockSquares(leaf + 48 * block, x, y, z));
        mask |= i32x4.bitmask(f32x4.lt(squares, f32x4.splat(square))) << (4 * block);
      }
      for (; mask; mask &= mask - 1) {
        const j = first + ctz(mask);
        if (!normals || isSameFace(tree, normals, i, j, spacing)) store<u8>(crowded + j, 1);
      }
    }
  }
  return keptCount;
}
