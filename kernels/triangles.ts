// Exact queries on a mesh, four triangles at a time. kernels/triangle-tree.ts lays out the nodes and the frames.
import { squaredLengths } from './tree';

const NODE_BYTES = 112;
const FAR: f32 = 1e30;
/**
 * Past an edge or a corner several triangles are equally near. The one that the point stands most squarely over
 * tells its side, so a squared gap along a triangle's plane counts this much more in the choice.
 */
const ASIDE: f32 = 1.02;

const stack = memory.data(8 * 256, 16);
const lanes = memory.data(32, 16);

/** The parts of four vectors along the axes in three rows of the frames. */
function along(rows: usize, row: i32, x: v128, y: v128, z: v128): v128 {
  const sum = f32x4.add(f32x4.mul(x, v128.load(rows)), f32x4.mul(y, v128.load(rows + row)));
  return f32x4.add(sum, f32x4.mul(z, v128.load(rows + 2 * row)));
}

/** Whether places in the triangles' planes lie within them. */
function isWithin(outline: usize, row: i32, u: v128, v: v128): v128 {
  const length = v128.load(outline);
  const tipU = v128.load(outline + row);
  const tipV = v128.load(outline + 2 * row);
  const left = f32x4.gt(f32x4.mul(u, tipV), f32x4.mul(v, tipU));
  const right = f32x4.lt(f32x4.mul(f32x4.sub(u, length), tipV), f32x4.mul(v, f32x4.sub(tipU, length)));
  return v128.and(f32x4.gt(v, f32x4.splat(0)), v128.and(left, right));
}

/** Squared distances in a plane to segments that start at its origin. */
function segmentSquares(u: v128, v: v128, endU: v128, endV: v128): v128 {
  const square = f32x4.add(f32x4.add(f32x4.mul(endU, endU), f32x4.mul(endV, endV)), f32x4.splat(1e-30));
  const share = f32x4.div(f32x4.add(f32x4.mul(u, endU), f32x4.mul(v, endV)), square);
  const kept = f32x4.pmin(f32x4.pmax(share, f32x4.splat(0)), f32x4.splat(1));
  const gapU = f32x4.sub(u, f32x4.mul(kept, endU));
  const gapV = f32x4.sub(v, f32x4.mul(kept, endV));
  return f32x4.add(f32x4.mul(gapU, gapU), f32x4.mul(gapV, gapV));
}

function outlineSquares(outline: usize, row: i32, u: v128, v: v128): v128 {
  const length = v128.load(outline);
  const tipU = v128.load(outline + row);
  const tipV = v128.load(outline + 2 * row);
  const past = f32x4.sub(u, f32x4.pmin(f32x4.pmax(u, f32x4.splat(0)), length));
  const base = f32x4.add(f32x4.mul(past, past), f32x4.mul(v, v));
  const left = inline.always(segmentSquares(u, v, tipU, tipV));
  const right = inline.always(segmentSquares(f32x4.sub(u, length), v, f32x4.sub(tipU, length), tipV));
  return v128.andnot(f32x4.pmin(base, f32x4.pmin(left, right)), inline.always(isWithin(outline, row, u, v)));
}

function gapTo(sides: usize, at: v128): v128 {
  return f32x4.sub(f32x4.pmin(f32x4.pmax(at, v128.load(sides)), v128.load(sides, 48)), at);
}

/** For each query: its distance, negative behind the nearest triangle, and that triangle's place in the frames. */
export function nearestTriangles(
  nodes: usize,
  frames: usize,
  row: i32,
  queries: usize,
  count: i32,
  distances: usize,
  places: usize,
): void {
  let lastLeaf = 0;
  for (let i = 0; i < count; i++) {
    const x = v128.load32_splat(queries + 12 * i);
    const y = v128.load32_splat(queries + 12 * i, 4);
    const z = v128.load32_splat(queries + 12 * i, 8);
    let bound = FAR;
    let least = f32x4.splat(FAR);
    let place = 0;
    let side: f32 = 0;
    // The last query's leaf goes first, and usually bounds the search tightly.
    const firstLeaf = lastLeaf;
    store<i64>(stack, 0);
    let top = stack + 8;
    let child = firstLeaf;
    if (!child) top = stack;
    while (true) {
      if (child & 7) {
        const at = frames + 4 * (child >> 3);
        const dx = f32x4.sub(x, v128.load(at));
        const dy = f32x4.sub(y, v128.load(at + row));
        const dz = f32x4.sub(z, v128.load(at + 2 * row));
        const u = inline.always(along(at + 3 * row, row, dx, dy, dz));
        const v = inline.always(along(at + 6 * row, row, dx, dy, dz));
        const heights = inline.always(along(at + 9 * row, row, dx, dy, dz));
        const isTriangle = i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(child & 7));
        const over = v128.bitselect(f32x4.mul(heights, heights), f32x4.splat(FAR), isTriangle);
        const aside = inline.always(outlineSquares(at + 12 * row, row, u, v));
        least = f32x4.pmin(least, f32x4.add(over, aside));
        const keys = f32x4.add(over, f32x4.mul(aside, f32x4.splat(ASIDE)));
        if (v128.any_true(f32x4.lt(keys, f32x4.splat(bound)))) {
          const best = inline.always(lowest(keys));
          const lane = ctz(i32x4.bitmask(f32x4.eq(keys, best)));
          v128.store(lanes, heights);
          bound = f32x4.extract_lane(best, 0);
          side = load<f32>(lanes + 4 * lane);
          place = (child >> 3) + lane;
          lastLeaf = child;
        }
      } else {
        const node = nodes + NODE_BYTES * (child >> 3);
        const gapX = inline.always(gapTo(node, x));
        const gapY = inline.always(gapTo(node + 16, y));
        const squares = inline.always(squaredLengths(gapX, gapY, inline.always(gapTo(node + 32, z))));
        const isNew = i32x4.ne(v128.load(node, 96), i32x4.splat(firstLeaf));
        v128.store(lanes, squares);
        const base = top;
        for (let mask = i32x4.bitmask(v128.and(isNew, f32x4.lt(squares, f32x4.splat(bound)))); mask; mask &= mask - 1) {
          const square = load<f32>(lanes + 4 * ctz(mask));
          // The nearest child goes on top, to be opened first.
          let at = top;
          for (; at > base && load<f32>(at - 4) < square; at -= 8) store<i64>(at, load<i64>(at - 8));
          store<i32>(at, load<i32>(node + 4 * ctz(mask), 96));
          store<f32>(at, square, 4);
          top += 8;
        }
      }
      while (top > stack && load<f32>(top - 4) >= bound) top -= 8;
      if (top === stack) break;
      top -= 8;
      child = load<i32>(top);
    }
    store<f32>(distances + 4 * i, copysign(sqrt(f32x4.extract_lane(inline.always(lowest(least)), 0)), side));
    store<i32>(places + 4 * i, place);
  }
}

/** The least of four values, in every lane. */
function lowest(values: v128): v128 {
  const pairs = f32x4.pmin(values, v128.shuffle<f32>(values, values, 2, 3, 0, 1));
  return f32x4.pmin(pairs, v128.shuffle<f32>(pairs, pairs, 1, 0, 3, 2));
}

/**
 * For each ray: how many triangles it leaves by their fronts less how many it enters by them, then the distance to the
 * first that it meets and that triangle's place. The distance is Infinity if it meets none.
 */
export function castRays(
  nodes: usize,
  frames: usize,
  row: i32,
  origins: usize,
  directions: usize,
  count: i32,
  windings: usize,
  distances: usize,
  places: usize,
): void {
  for (let i = 0; i < count; i++) {
    const x = v128.load32_splat(origins + 12 * i);
    const y = v128.load32_splat(origins + 12 * i, 4);
    const z = v128.load32_splat(origins + 12 * i, 8);
    const towardX = v128.load32_splat(directions + 12 * i);
    const towardY = v128.load32_splat(directions + 12 * i, 4);
    const towardZ = v128.load32_splat(directions + 12 * i, 8);
    let winding = 0;
    let nearest: f32 = Infinity;
    let place = 0;
    store<i32>(stack, 0);
    for (let top = stack + 4; top > stack; ) {
      top -= 4;
      const child = load<i32>(top);
      if (!(child & 7)) {
        const node = nodes + NODE_BYTES * (child >> 3);
        let enters = f32x4.splat(0);
        let leaves = f32x4.splat(FAR);
        for (let axis = 0; axis < 3; axis++) {
          const from = v128.load32_splat(origins + 12 * i + 4 * axis);
          const slope = load<f32>(directions + 12 * i + 4 * axis);
          const pace = f32x4.splat(1 / (abs(slope) > 1e-12 ? slope : 1e-12));
          const near = slope < -1e-12 ? 48 : 0;
          enters = f32x4.pmax(enters, f32x4.mul(f32x4.sub(v128.load(node + 16 * axis + near), from), pace));
          leaves = f32x4.pmin(leaves, f32x4.mul(f32x4.sub(v128.load(node + 16 * axis + 48 - near), from), pace));
        }
        for (let mask = i32x4.bitmask(f32x4.le(enters, leaves)); mask; mask &= mask - 1) {
          store<i32>(top, load<i32>(node + 4 * ctz(mask), 96));
          top += 4;
        }
        continue;
      }
      const at = frames + 4 * (child >> 3);
      const dx = f32x4.sub(x, v128.load(at));
      const dy = f32x4.sub(y, v128.load(at + row));
      const dz = f32x4.sub(z, v128.load(at + 2 * row));
      const climbs = along(at + 9 * row, row, towardX, towardY, towardZ);
      const lengths = f32x4.neg(f32x4.div(along(at + 9 * row, row, dx, dy, dz), climbs));
      const hitX = f32x4.add(dx, f32x4.mul(lengths, towardX));
      const hitY = f32x4.add(dy, f32x4.mul(lengths, towardY));
      const hitZ = f32x4.add(dz, f32x4.mul(lengths, towardZ));
      const u = along(at + 3 * row, row, hitX, hitY, hitZ);
      const v = along(at + 6 * row, row, hitX, hitY, hitZ);
      const hits = v128.and(isWithin(at + 12 * row, row, u, v), f32x4.gt(lengths, f32x4.splat(0)));
      v128.store(lanes, lengths);
      v128.store(lanes, climbs, 16);
      for (let mask = i32x4.bitmask(hits) & ((1 << (child & 7)) - 1); mask; mask &= mask - 1) {
        const lane = lanes + 4 * ctz(mask);
        winding += load<f32>(lane, 16) > 0 ? 1 : -1;
        if (load<f32>(lane) >= nearest) continue;
        nearest = load<f32>(lane);
        place = (child >> 3) + ctz(mask);
      }
    }
    store<i32>(windings + 4 * i, winding);
    store<f32>(distances + 4 * i, nearest);
    store<i32>(places + 4 * i, place);
  }
}
