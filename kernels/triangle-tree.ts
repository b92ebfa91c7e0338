// Builds the tree that kernels/triangles.ts searches: boxes with four children to a node, split by surface area.
// A node is its children's min x, y, z and max x, y, z as six vectors, then the four children.
// A child is a node's number times eight, or the place of a leaf's first triangle times eight plus its size.
import { load3 } from './vector';

const NODE_BYTES = 112;
/** A triangle's lowest corner with its number in the fourth lane, then its highest corner. */
const RECORD_BYTES = 32;
const LEAF_TRIANGLES = 4;
const BINS = 16;
/** A longer run is binned from a sample of about this many. */
const BINNED = 256;
/** Deeper nodes are halved, which bounds a search's stack. */
const MAX_DEPTH = 32;
const FAR: f32 = 1e18;
/** Keeps a number in a float's lane from being a slow denormal. */
const TAG = 1 << 30;

const bins = memory.data(48 * BINS, 16);
const costs = memory.data(4 * BINS, 16);
const corners = memory.data(32, 16);

let records: usize = 0;
let nodes: usize = 0;
let nodeCount = 0;

function halfArea(low: v128, high: v128): f32 {
  const size = f32x4.pmax(f32x4.sub(high, low), f32x4.splat(0));
  const faces = f32x4.mul(size, v128.shuffle<f32>(size, size, 1, 2, 0, 3));
  return f32x4.extract_lane(faces, 0) + f32x4.extract_lane(faces, 1) + f32x4.extract_lane(faces, 2);
}

/** Twice the centre of a record's box along an axis. */
function centreAlong(i: i32, axis: i32): f32 {
  const at = records + RECORD_BYTES * i + 4 * axis;
  return load<f32>(at) + load<f32>(at, 16);
}

let cheapest: f32 = 0;
let cutAxis = 0;
let cutAt: f32 = 0;

/** Tries each cut between bins along an axis, and keeps it if its halves would cost least to search. */
function tryCuts(from: i32, to: i32, step: i32, axis: i32): void {
  const least = load<f32>(corners + 4 * axis);
  const width = (load<f32>(corners + 4 * axis, 16) - least) / f32(BINS);
  if (!(width > 1e-30)) return;
  for (let bin = bins; bin < bins + 48 * BINS; bin += 48) {
    v128.store(bin, f32x4.splat(FAR));
    v128.store(bin, f32x4.splat(-FAR), 16);
    store<f32>(bin, 0, 32);
  }
  for (let i = from; i < to; i += step) {
    const bin = bins + 48 * min(BINS - 1, i32((centreAlong(i, axis) - least) / width));
    v128.store(bin, f32x4.pmin(v128.load(bin), v128.load(records + RECORD_BYTES * i)));
    v128.store(bin, f32x4.pmax(v128.load(bin, 16), v128.load(records + RECORD_BYTES * i, 16)), 16);
    store<f32>(bin, load<f32>(bin, 32) + 1, 32);
  }
  for (let pass = 0; pass < 2; pass++) {
    let low = f32x4.splat(FAR);
    let high = f32x4.splat(-FAR);
    let count: f32 = 0;
    let cost: f32 = 0;
    for (let n = 0; n < BINS - 1; n++) {
      const bin = bins + 48 * (pass ? n : BINS - 1 - n);
      const added = load<f32>(bin, 32);
      if (added > 0) {
        low = f32x4.pmin(low, v128.load(bin));
        high = f32x4.pmax(high, v128.load(bin, 16));
        count += added;
        cost = ceil(count / f32(LEAF_TRIANGLES)) * halfArea(low, high);
      }
      if (!pass) store<f32>(costs + 4 * (BINS - 2 - n), cost);
      else if (cost + load<f32>(costs + 4 * n) < cheapest) {
        cheapest = cost + load<f32>(costs + 4 * n);
        cutAxis = axis;
        cutAt = least + f32(n + 1) * width;
      }
    }
  }
}

/** Sorts a run of records into two, and returns where the second starts. A leaf is left whole. */
function split(from: i32, to: i32, depth: i32): i32 {
  if (to - from <= LEAF_TRIANGLES) return to;
  if (depth > MAX_DEPTH) return (from + to) >> 1;
  const step = ((to - from) / BINNED) | 1;
  let low = f32x4.splat(FAR);
  let high = f32x4.splat(-FAR);
  for (let i = from; i < to; i += step) {
    const centre = f32x4.add(v128.load(records + RECORD_BYTES * i), v128.load(records + RECORD_BYTES * i, 16));
    low = f32x4.pmin(low, centre);
    high = f32x4.pmax(high, centre);
  }
  v128.store(corners, low);
  v128.store(corners, high, 16);
  const size = f32x4.sub(high, low);
  const x = f32x4.extract_lane(size, 0);
  const y = f32x4.extract_lane(size, 1);
  const z = f32x4.extract_lane(size, 2);
  const widest = x >= y && x >= z ? 0 : y >= z ? 1 : 2;
  cheapest = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    if (axis === widest || to - from > 8 * LEAF_TRIANGLES) tryCuts(from, to, step, axis);
  }
  const axis = cutAxis;
  const cut = cutAt;
  let middle = from;
  for (let i = from; i < to; i++) {
    const isBelow = i32(centreAlong(i, axis) < cut);
    const own = records + RECORD_BYTES * i;
    const other = records + RECORD_BYTES * middle;
    const first = v128.load(own);
    const second = v128.load(own, 16);
    v128.store(own, v128.load(other));
    v128.store(own, v128.load(other, 16), 16);
    v128.store(other, first);
    v128.store(other, second, 16);
    middle += isBelow;
  }
  return middle === from || middle === to ? (from + to) >> 1 : middle;
}

/** Fills the lane of a node at `slot` with the run's box and child. */
function addChild(slot: usize, from: i32, to: i32, depth: i32): void {
  const isLeaf = to - from <= LEAF_TRIANGLES;
  const node = isLeaf ? 0 : addNode(from, to, depth + 1);
  const parts = isLeaf ? to - from : 4;
  store<i32>(slot, isLeaf ? 8 * from + to - from : 8 * node, 96);
  for (let axis = 0; axis < 3; axis++) {
    let low = FAR;
    let high = -FAR;
    for (let i = 0; i < parts; i++) {
      const at = isLeaf
        ? records + RECORD_BYTES * (from + i) + 4 * axis
        : nodes + NODE_BYTES * node + 16 * axis + 4 * i;
      const least = load<f32>(at);
      const most = load<f32>(at + (isLeaf ? 16 : 48));
      low = select<f32>(least, low, least < low);
      high = select<f32>(most, high, most > high);
    }
    store<f32>(slot + 16 * axis, low);
    store<f32>(slot + 16 * axis, high, 48);
  }
}

function addNode(from: i32, to: i32, depth: i32): i32 {
  const node = nodeCount++;
  const at = nodes + NODE_BYTES * node;
  const middle = split(from, to, depth);
  const first = split(from, middle, depth);
  const third = split(middle, to, depth);
  addChild(at, from, first, depth);
  addChild(at + 4, first, middle, depth);
  addChild(at + 8, middle, third, depth);
  addChild(at + 12, third, to, depth);
  return node;
}

/** Writes the nodes, at most one for every two triangles, and the order of the triangles. Returns how many nodes. */
export function boxTriangles(
  points: usize,
  triangles: usize,
  count: i32,
  workspace: usize,
  tree: usize,
  order: usize,
): i32 {
  records = workspace;
  nodes = tree;
  nodeCount = 0;
  for (let t = 0; t < count; t++) {
    const a = load3(points, load<i32>(triangles + 12 * t));
    const b = load3(points, load<i32>(triangles + 12 * t, 4));
    const c = load3(points, load<i32>(triangles + 12 * t, 8));
    v128.store(records + RECORD_BYTES * t, i32x4.replace_lane(f32x4.pmin(a, f32x4.pmin(b, c)), 3, t | TAG));
    v128.store(records + RECORD_BYTES * t, f32x4.pmax(a, f32x4.pmax(b, c)), 16);
  }
  addNode(0, count, 0);
  for (let t = 0; t < count; t++) store<i32>(order + 4 * t, load<i32>(records + RECORD_BYTES * t, 12) ^ TAG);
  return nodeCount;
}

function coordinate(points: usize, triangle: usize, corner: i32, axis: i32): f64 {
  return load<f32>(points + 12 * load<i32>(triangle + 4 * corner) + 4 * axis);
}

function storeRows(at: usize, row: i32, x: f64, y: f64, z: f64): void {
  store<f32>(at, f32(x));
  store<f32>(at + row, f32(y));
  store<f32>(at + 2 * row, f32(z));
}

/**
 * Lays each triangle in a plane of its own, in fifteen rows of `row` bytes: its first corner, the axis along its first
 * side, the axis across that, its normal, then that side's length and the third corner along both axes.
 * Float64 keeps a sliver's normal true. A triangle with no area is a segment or a point in some such plane.
 */
export function frameTriangles(
  points: usize,
  triangles: usize,
  order: usize,
  count: i32,
  row: i32,
  frames: usize,
): void {
  memory.fill(frames, 0, 15 * row);
  for (let place = 0; place < count; place++) {
    const triangle = triangles + 12 * load<i32>(order + 4 * place);
    const x = coordinate(points, triangle, 0, 0);
    const y = coordinate(points, triangle, 0, 1);
    const z = coordinate(points, triangle, 0, 2);
    let ux = coordinate(points, triangle, 1, 0) - x;
    let uy = coordinate(points, triangle, 1, 1) - y;
    let uz = coordinate(points, triangle, 1, 2) - z;
    const cx = coordinate(points, triangle, 2, 0) - x;
    const cy = coordinate(points, triangle, 2, 1) - y;
    const cz = coordinate(points, triangle, 2, 2) - z;
    const length = sqrt(ux * ux + uy * uy + uz * uz);
    ux = length ? ux / length : 1;
    uy = length ? uy / length : 0;
    uz = length ? uz / length : 0;
    const along = cx * ux + cy * uy + cz * uz;
    let vx = cx - along * ux;
    let vy = cy - along * uy;
    let vz = cz - along * uz;
    const height = sqrt(vx * vx + vy * vy + vz * vz);
    if (height < 1e-12) {
      vx = abs(uz) < 0.9 ? -uy : 0;
      vy = abs(uz) < 0.9 ? ux : -uz;
      vz = abs(uz) < 0.9 ? 0 : uy;
    }
    const shrink = 1 / sqrt(vx * vx + vy * vy + vz * vz);
    vx *= shrink;
    vy *= shrink;
    vz *= shrink;
    const at = frames + 4 * place;
    storeRows(at, row, x, y, z);
    storeRows(at + 3 * row, row, ux, uy, uz);
    storeRows(at + 6 * row, row, vx, vy, vz);
    storeRows(at + 9 * row, row, uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx);
    storeRows(at + 12 * row, row, length, along, height);
  }
}
