import { kernels, output, scratch, withLent } from '../kernels/runtime.ts';
import { gatherPoints } from './sample.ts';

/** A search tree, as laid out in kernels/tree.ts. Searches answer with indices into its own `points`. */
export interface Tree {
  points: Float32Array;
  nodes: Float32Array;
}

export interface Neighbours {
  /** `k` for each query, nearest first; -1 where there are fewer in reach. */
  indices: Int32Array;
  distances: Float32Array;
}

/** An order of the points that keeps neighbours together. */
export function spatialOrder(points: Float32Array): Uint32Array {
  const order = new Uint32Array(points.length / 3);
  kernels.spatialOrder(points, order.length, scratch(16 * order.length), output(order), 0, 0);
  return order;
}

function treeSize(count: number): { innerNodes: number; length: number } {
  const leaves = Math.ceil(count / 16);
  let innerNodes = 1;
  while (3 * innerNodes + 1 < leaves) innerNodes = 4 * innerNodes + 1;
  return { innerNodes, length: 4 + 24 * innerNodes + 48 * leaves };
}

/** A tree that keeps the order of `points`. It is fast to search only if that is a spatial order. */
export function treeInOrder(points: Float32Array, room?: Float32Array): Tree {
  const { innerNodes, length } = treeSize(points.length / 3);
  const nodes = room?.subarray(0, length) ?? new Float32Array(length);
  kernels.buildTree(points, points.length / 3, innerNodes, output(nodes));
  return { points, nodes };
}

/** A larger cloud is sorted by a quicker way, in runs of up to this many points. */
const HASTY_POINTS = 2 ** 20;

/**
 * Lends `work` the tree of the `count` points that `fill` writes, and their spatial order. Both stay in the kernels'
 * memory, as copies of a large cloud cost more than sorting it. Each kernel call may need up to `spareBytes` more.
 */
export function withTree<T>(
  count: number,
  spareBytes: number,
  fill: (points: Float32Array) => unknown,
  work: (tree: Tree, order: Uint32Array) => T,
): T {
  return withLent(
    [3 * count, Math.max(4 * count, treeSize(count).length), count],
    Math.max(spareBytes, 18 * HASTY_POINTS),
    (points, room, words) => {
      const order = new Uint32Array(words.buffer, words.byteOffset, count);
      fill(points);
      const spare = count > HASTY_POINTS ? HASTY_POINTS : 0;
      kernels.spatialOrder(points, count, room, order, scratch(17 * spare), spare);
      kernels.packRecords(room, 16, count, 12, points);
      return work(treeInOrder(points, room), order);
    },
  );
}

/** Takes points out of a tree's searches, by moving them out of reach. The others keep their indices. */
export function hidePoints({ nodes }: Tree, indices: Uint32Array): void {
  const leaves = 4 + 24 * new Int32Array(nodes.buffer, nodes.byteOffset, 1)[0];
  for (const i of indices) nodes[leaves + 12 * (i >> 2) + (i & 3)] = 1e18;
}

export const buildTree = (points: Float32Array): Tree => treeInOrder(gatherPoints(points, spatialOrder(points)));

/** The `k` nearest points of the tree (64 at most) within `reach` of each query. */
export function nearest(tree: Tree, queries: Float32Array, k = 1, reach = Infinity): Neighbours {
  const count = queries.length / 3;
  const indices = new Int32Array(count * k);
  const distances = new Float32Array(count * k);
  kernels.nearestNeighbours(tree.nodes, queries, count, k, reach, output(indices), output(distances));
  return { indices, distances };
}

/** Indices of points at least `spacing` apart. Given `normals`, different faces are thinned separately. */
export function thin(tree: Tree, spacing: number, normals?: Float32Array): Uint32Array {
  const count = tree.points.length / 3;
  const kept = new Uint32Array(count);
  const keptCount = kernels.thinPoints(tree.nodes, count, spacing, normals ?? 0, scratch(count), output(kept));
  return kept.slice(0, keptCount);
}
