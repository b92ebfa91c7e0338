import { kernels, output, scratch } from '../kernels/runtime.ts';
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
  kernels.spatialOrder(points, order.length, scratch(16 * order.length), output(order));
  return order;
}

/** A tree that keeps the order of `points`. It is fast to search only if that is a spatial order. */
export function treeInOrder(points: Float32Array): Tree {
  const count = points.length / 3;
  const leaves = Math.ceil(count / 16);
  let innerNodes = 1;
  while (3 * innerNodes + 1 < leaves) innerNodes = 4 * innerNodes + 1;
  const nodes = new Float32Array(4 + 24 * innerNodes + 48 * leaves);
  kernels.buildTree(points, count, innerNodes, output(nodes));
  return { points, nodes };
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
