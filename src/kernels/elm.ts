import { coordinateRuns } from './cloud.ts';
import { kernels, output, scratch } from './runtime.ts';

/** The kernel rounds activations to whole numbers up to this. */
const LEVELS = 2047;
const HIDDEN_BYTES_PER_NODE = 2048;

export interface ElmProblem {
  /** In the unit ball; their count is a multiple of eight. */
  probes: Float32Array;
  targets: Float32Array;
  /** Four numbers for each node, applied to (x, y, z, 1); their count is a multiple of four. */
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
    largest = Math.max(largest, Math.hypot(nodes[j], nodes[j + 1], nodes[j + 2]) + Math.abs(nodes[j + 3]));
  }
  const gain = LEVELS / largest;
  const scaled = new Float32Array(nodes.map((weight) => gain * weight));
  const weights = new Float64Array(count);
  const work = [scratch(HIDDEN_BYTES_PER_NODE * count), scratch(8 * count * count)] as const;
  const data = [coordinateRuns(probes), targets, targets.length] as const;
  kernels.fitElm(...data, scaled, count, slope, ridge * gain ** 2, ...work, output(weights));
  return new Float32Array(weights.map((weight) => gain * weight));
}
