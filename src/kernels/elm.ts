import { coordinateRuns } from './cloud.ts';
import { kernels, output, scratch } from './runtime.ts';

/** The kernel rounds activations to whole numbers up to this. */
const LEVELS = 2047;
/** The kernel's working memory for each node. */
const NODE_BYTES = 596;

export interface ElmProblem {
  /** In the unit ball; their count is even. The fit is quickest when they are in spatial order. */
  probes: Float32Array;
  targets: Float32Array;
  /** Four numbers for each node, applied to (x, y, z, 1). */
  nodes: Float64Array;
  /** The activation's slope below zero. */
  slope: number;
  ridge: number;
}

/** The output weights that fit the targets by ridge regression. */
export function fitOutputWeights({ probes, targets, nodes, slope, ridge }: ElmProblem): Float32Array {
  const count = nodes.length / 4;
  let largest = 0;
  for (let j = 0; j < nodes.length; j += 4) {
    const length = Math.sqrt(nodes[j] ** 2 + nodes[j + 1] ** 2 + nodes[j + 2] ** 2);
    largest = Math.max(largest, length + Math.abs(nodes[j + 3]));
  }
  const gain = LEVELS / largest;
  const weights = new Float64Array(count);
  const work = [scratch(NODE_BYTES * (count + 16)), scratch(8 * count * count)] as const;
  const machine = [scaled(nodes, gain), count, slope, ridge * gain ** 2] as const;
  kernels.fitElm(probes, targets, targets.length, ...machine, ...work, output(weights));
  return scaled(weights, gain);
}

function scaled(values: Float64Array, gain: number): Float32Array {
  const narrow = new Float32Array(values.length);
  for (let i = 0; i < values.length; i++) narrow[i] = gain * values[i];
  return narrow;
}

/** The distance from each query to the nearest point of a tree. It is quickest for queries in spatial order. */
export function nearestDistances(treeNodes: Float32Array, queries: Float32Array): Float32Array {
  const runs = coordinateRuns(queries);
  const distances = new Float32Array(runs.length / 3);
  kernels.nearestDistances(treeNodes, runs, distances.length, output(distances));
  return distances.subarray(0, queries.length / 3);
}
