// A tree of bounding boxes with four children to a node, over points in leaves of sixteen.
// Layout: a header that holds the number of inner nodes, the inner nodes in heap order, then the leaves.
// A node is its children's min x, y, z and max x, y, z as six vectors. A leaf is four blocks of x, y, z vectors.

const HEADER_BYTES = 16;
const NODE_BYTES = 96;
const LEAF_BYTES = 192;
export const LEAF_POINTS = 16;
/** Fills empty slots: far from everything, yet finite when squared. */
export const FAR: f32 = 1e18;
const MAX_NEIGHBOURS = 64;
const MAX_LEAVES = 2048;

const stack = memory.data(8 * 128, 16);
const lanes = memory.data(16, 16);
const foundIndices = memory.data(4 * MAX_NEIGHBOURS, 16);
const foundSquares = memory.data(4 * MAX_NEIGHBOURS, 16);
const foundLeaves = memory.data(4 * MAX_LEAVES, 16);

/** Results of the last `searchNearest`, nearest first. The index is -1 where fewer were found. */
export function foundIndex(rank: i32): i32 {
  return load<i32>(foundIndices + 4 * rank);
}

export function foundSquare(rank: i32): f32 {
  return load<f32>(foundSquares + 4 * rank);
}

/** Results of the last `searchLeaves`. */
export function foundLeaf(rank: i32): i32 {
  return load<i32>(foundLeaves + 4 * rank);
}

/** The address of the x of a point; its y and z follow 16 and 32 bytes later. */
export function slotOf(tree: usize, index: i32): usize {
  return tree + HEADER_BYTES + NODE_BYTES * load<i32>(tree) + 48 * (index >> 2) + 4 * (index & 3);
}

export function squaredLengths(x: v128, y: v128, z: v128): v128 {
  return f32x4.add(f32x4.add(f32x4.mul(x, x), f32x4.mul(y, y)), f32x4.mul(z, z));
}

/** Squared distances from a point to the four points of a block. */
export function blockSquares(block: usize, x: v128, y: v128, z: v128): v128 {
  const dx = f32x4.sub(v128.load(block), x);
  return squaredLengths(dx, f32x4.sub(v128.load(block, 16), y), f32x4.sub(v128.load(block, 32), z));
}

function gapAlong(axis: usize, at: v128): v128 {
  return f32x4.sub(f32x4.pmin(f32x4.pmax(at, v128.load(axis)), v128.load(axis, 48)), at);
}

function boxSquares(tree: usize, node: i32, x: v128, y: v128, z: v128): v128 {
  const box = tree + HEADER_BYTES + NODE_BYTES * node;
  return squaredLengths(inline.always(gapAlong(box, x)), gapAlong(box + 16, y), gapAlong(box + 32, z));
}

function enclose(tree: usize, child: i32, axis: i32, low: v128, high: v128): void {
  const at = tree + HEADER_BYTES + NODE_BYTES * ((child - 1) >> 2) + 16 * axis + 4 * ((child - 1) & 3);
  const lows = f32x4.pmin(low, v128.shuffle<f32>(low, low, 2, 3, 0, 1));
  const highs = f32x4.pmax(high, v128.shuffle<f32>(high, high, 2, 3, 0, 1));
  store<f32>(at, min(f32x4.extract_lane(lows, 0), f32x4.extract_lane(lows, 1)));
  store<f32>(at, max(f32x4.extract_lane(highs, 0), f32x4.extract_lane(highs, 1)), 48);
}

/** Writes one axis of a leaf, and its bounds. Exported, it stays a function, which the engine optimises in mid-build. */
export function fillLeaf(tree: usize, leaf: i32, axis: i32, values: usize, size: i32): void {
  let low = f32x4.splat(FAR);
  let high = f32x4.splat(-FAR);
  let to = slotOf(tree, LEAF_POINTS * leaf) + 16 * axis;
  for (let i = 0; i < LEAF_POINTS; i += 4, values += 48, to += 48) {
    const isUsed = i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(size - i));
    const four =
      i < size ? f32x4(load<f32>(values), load<f32>(values, 12), load<f32>(values, 24), load<f32>(values, 36)) : low;
    v128.store(to, v128.bitselect(four, f32x4.splat(FAR), isUsed));
    low = f32x4.pmin(low, v128.bitselect(four, f32x4.splat(FAR), isUsed));
    high = f32x4.pmax(high, v128.bitselect(four, f32x4.splat(-FAR), isUsed));
  }
  enclose(tree, load<i32>(tree) + leaf, axis, low, high);
}

/** Builds the tree over points that are already in spatial order. */
export function buildTree(points: usize, count: i32, innerNodes: i32, tree: usize): void {
  store<i32>(tree, innerNodes);
  for (let box = tree + HEADER_BYTES; box < slotOf(tree, 0); box += NODE_BYTES) {
    for (let at = box; at < box + 48; at += 16) {
      v128.store(at, f32x4.splat(FAR));
      v128.store(at, f32x4.splat(-FAR), 48);
    }
  }
  for (let first = 0; first < count; first += LEAF_POINTS) {
    for (let axis = 0; axis < 3; axis++)
      fillLeaf(tree, first / LEAF_POINTS, axis, points + 12 * first + 4 * axis, count - first);
  }
  for (let node = innerNodes - 1; node > 0; node--) {
    const box = tree + HEADER_BYTES + NODE_BYTES * node;
    for (let axis = 0; axis < 3; axis++) {
      enclose(tree, node, axis, v128.load(box + 16 * axis), v128.load(box + 16 * axis, 48));
    }
  }
}

function insertFound(k: i32, index: i32, square: f32): void {
  let at = 4 * (k - 1);
  for (; at > 0 && load<f32>(foundSquares + at - 4) > square; at -= 4) {
    store<f32>(foundSquares + at, load<f32>(foundSquares + at - 4));
    store<i32>(foundIndices + at, load<i32>(foundIndices + at - 4));
  }
  store<f32>(foundSquares + at, square);
  store<i32>(foundIndices + at, index);
}

/** Finds the `k` nearest points whose squared distance is below `limit`. */
export function searchNearest(tree: usize, point: v128, k: i32, limit: f32): void {
  const x = v128.shuffle<f32>(point, point, 0, 0, 0, 0);
  const y = v128.shuffle<f32>(point, point, 1, 1, 1, 1);
  const z = v128.shuffle<f32>(point, point, 2, 2, 2, 2);
  const innerNodes = load<i32>(tree);
  const leaves = slotOf(tree, 0);
  let worst = min(limit, FAR);
  for (let i = 0; i < k; i++) {
    store<f32>(foundSquares + 4 * i, worst);
    store<i32>(foundIndices + 4 * i, -1);
  }
  store<i64>(stack, 0);
  let top = stack + 8;
  while (top > stack) {
    top -= 8;
    if (load<f32>(top, 4) >= worst) continue;
    const node = load<i32>(top);
    if (node >= innerNodes) {
      const leaf = node - innerNodes;
      for (let block = 0; block < 4; block++) {
        const squares = inline.always(blockSquares(leaves + LEAF_BYTES * leaf + 48 * block, x, y, z));
        v128.store(lanes, squares);
        for (let mask = i32x4.bitmask(f32x4.lt(squares, f32x4.splat(worst))); mask; mask &= mask - 1) {
          const square = load<f32>(lanes + 4 * ctz(mask));
          if (square >= worst) continue;
          inline.always(insertFound(k, LEAF_POINTS * leaf + 4 * block + ctz(mask), square));
          worst = load<f32>(foundSquares + 4 * (k - 1));
        }
      }
      continue;
    }
    const squares = inline.always(boxSquares(tree, node, x, y, z));
    v128.store(lanes, squares);
    const base = top;
    for (let mask = i32x4.bitmask(f32x4.lt(squares, f32x4.splat(worst))); mask; mask &= mask - 1) {
      const square = load<f32>(lanes + 4 * ctz(mask));
      // The nearest child goes on top, to be opened first.
      let at = top;
      for (; at > base && load<f32>(at - 4) < square; at -= 8) store<i64>(at, load<i64>(at - 8));
      store<i32>(at, 4 * node + 1 + ctz(mask));
      store<f32>(at, square, 4);
      top += 8;
    }
  }
}

/** Finds the leaves that come within a squared distance of a point, and returns how many there are. */
export function searchLeaves(tree: usize, x: v128, y: v128, z: v128, limit: f32): i32 {
  const innerNodes = load<i32>(tree);
  let count = 0;
  store<i32>(stack, 0);
  let top = stack + 4;
  while (top > stack && count + 4 <= MAX_LEAVES) {
    top -= 4;
    const node = load<i32>(top);
    const squares = inline.always(boxSquares(tree, node, x, y, z));
    for (let mask = i32x4.bitmask(f32x4.le(squares, f32x4.splat(limit))); mask; mask &= mask - 1) {
      const child = 4 * node + 1 + ctz(mask);
      if (child >= innerNodes) {
        store<i32>(foundLeaves + 4 * count++, child - innerNodes);
      } else {
        store<i32>(top, child);
        top += 4;
      }
    }
  }
  return count;
}

/** Makes a run of leaves the result of the last `searchLeaves`. */
export function chooseLeaves(first: i32, count: i32): void {
  for (let rank = 0; rank < count; rank++) store<i32>(foundLeaves + 4 * rank, first + rank);
}

export function nearestNeighbours(
  tree: usize,
  queries: usize,
  count: i32,
  k: i32,
  reach: f32,
  indices: usize,
  distances: usize,
): void {
  for (let i = 0; i < count; i++) {
    searchNearest(tree, v128.load(queries + 12 * i), k, reach * reach);
    for (let rank = 0; rank < k; rank++) {
      store<i32>(indices + 4 * (k * i + rank), foundIndex(rank));
      store<f32>(distances + 4 * (k * i + rank), foundIndex(rank) < 0 ? Infinity : sqrt(foundSquare(rank)));
    }
  }
}

/** The least of `best` and the squared distances from four queries, one in each lane, to the points of a leaf. */
function leafSquares(leaf: usize, x: v128, y: v128, z: v128, best: v128): v128 {
  for (let block = leaf; block < leaf + LEAF_BYTES; block += 48) {
    const first = f32x4.pmin(slotSquares(block, x, y, z), slotSquares(block + 4, x, y, z));
    best = f32x4.pmin(
      best,
      f32x4.pmin(first, f32x4.pmin(slotSquares(block + 8, x, y, z), slotSquares(block + 12, x, y, z))),
    );
  }
  return best;
}

function slotSquares(slot: usize, x: v128, y: v128, z: v128): v128 {
  const dx = f32x4.sub(v128.load32_splat(slot), x);
  return squaredLengths(dx, f32x4.sub(v128.load32_splat(slot, 16), y), f32x4.sub(v128.load32_splat(slot, 32), z));
}

function childGap(axis: usize, at: v128): v128 {
  return f32x4.sub(f32x4.pmin(f32x4.pmax(at, v128.load32_splat(axis)), v128.load32_splat(axis, 48)), at);
}

/**
 * The distance from each query to its nearest point. Four queries search together, starting at the leaf that served
 * the last four, so they should be in spatial order. `runs` holds all their x, y and z; `count` is a multiple of four.
 */
export function nearestDistances(tree: usize, runs: usize, count: i32, distances: usize): void {
  const innerNodes = load<i32>(tree);
  const leaves = slotOf(tree, 0) - LEAF_BYTES * innerNodes;
  let served = innerNodes;
  for (let at = 0; at < 4 * count; at += 16) {
    const x = v128.load(runs + at);
    const y = v128.load(runs + at + 4 * count);
    const z = v128.load(runs + at + 8 * count);
    const first = served;
    let best = leafSquares(leaves + LEAF_BYTES * first, x, y, z, f32x4.splat(FAR));
    store<i32>(stack, 0);
    for (let top = stack + 4; top > stack; ) {
      top -= 4;
      const node = load<i32>(top);
      if (node >= innerNodes) {
        const nearer = leafSquares(leaves + LEAF_BYTES * node, x, y, z, best);
        served = select(node, served, i32x4.bitmask(f32x4.lt(nearer, best)) >> 3);
        best = nearer;
        continue;
      }
      for (let k = 0; k < 4; k++) {
        const box = tree + HEADER_BYTES + NODE_BYTES * node + 4 * k;
        const squares = squaredLengths(childGap(box, x), childGap(box + 16, y), childGap(box + 32, z));
        const child = 4 * node + 1 + k;
        store<i32>(top, child);
        top += 4 * (i32(v128.any_true(f32x4.lt(squares, best))) & i32(child !== first));
      }
    }
    v128.store(distances + at, f32x4.sqrt(best));
  }
}
