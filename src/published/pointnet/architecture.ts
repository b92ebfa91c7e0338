// PointNet as published (Qi et al., 2017), written once for any way of computing its layers.
import { gaussian, type Random } from '../../geometry/random.ts';

export const DESCRIPTOR_LENGTH = 256;
/** Added to a variance before its root is taken. */
export const VARIANCE_FLOOR = 1e-5;
/** The weight of half the squared distance between the feature transform's Gram matrix and the identity. */
export const ORTHOGONALITY = 1e-3;
const [FEATURES, POOLED] = [64, 1024];

export interface Weights {
  classes: number;
  parameters: Float32Array;
  /** For each batch norm, its running means and then its running variances. */
  statistics: Float32Array;
}

/** A layer's widths, and where its numbers start in `Weights`. */
export interface Layer {
  /** A pooled layer's weights have a row for each output, the others' for each input. Only plain ones lack a norm. */
  kind: 'normed' | 'pooled' | 'plain';
  inputs: number;
  outputs: number;
  weights: number;
  /** A norm's gains; a plain layer has none. */
  gains: number;
  shifts: number;
  statistics: number;
}

export interface Operations<Tensor> {
  /** A product, batch norm and ReLU. Each cloud's rows are first multiplied by its own row of `turns`, as a matrix. */
  normed(inputs: Tensor, layer: Layer, turns?: Tensor): Tensor;
  /** The same, then the maximum over each cloud. */
  pooled(inputs: Tensor, layer: Layer): Tensor;
  plain(inputs: Tensor, layer: Layer): Tensor;
  /** The first or the second dropout. */
  dropout(inputs: Tensor, place: number): Tensor;
  /** A tensor for a second use. */
  keep(tensor: Tensor): Tensor;
}

export function architectureOf(classes: number) {
  const layers: Layer[] = [];
  const size = { parameters: 0, statistics: 0 };
  const add = (kind: Layer['kind'], inputs: number, outputs: number): Layer => {
    const norms = kind === 'plain' ? 0 : outputs;
    const gains = size.parameters + inputs * outputs;
    const { parameters: weights, statistics } = size;
    const layer = { kind, inputs, outputs, weights, gains, shifts: gains + norms, statistics };
    size.parameters = layer.shifts + outputs;
    size.statistics += 2 * norms;
    layers.push(layer);
    return layer;
  };
  const branch = (inputs: number, outputs: number) => ({
    perPoint: [add('normed', inputs, 64), add('normed', 64, 128)],
    pooled: add('pooled', 128, POOLED),
    dense: [add('normed', POOLED, 512), add('normed', 512, DESCRIPTOR_LENGTH)],
    last: add('plain', DESCRIPTOR_LENGTH, outputs),
  });
  return {
    turnInput: branch(3, 9),
    lift: [add('normed', 3, FEATURES), add('normed', FEATURES, FEATURES)],
    turnFeatures: branch(FEATURES, FEATURES ** 2),
    head: branch(FEATURES, classes),
    layers,
    size,
  };
}

export type Architecture = ReturnType<typeof architectureOf>;

/** The dropout masks of a batch: a row for each cloud, as wide as these. */
export const dropoutWidths = ({ head }: Architecture): number[] => head.dense.map(({ outputs }) => outputs);

export function runPointNet<Tensor>(operations: Operations<Tensor>, architecture: Architecture, clouds: Tensor) {
  const { normed, pooled, plain, dropout, keep } = operations;
  const pool = ({ perPoint, pooled: wide }: Architecture['head'], points: Tensor, turns?: Tensor): Tensor =>
    pooled(normed(normed(points, perPoint[0], turns), perPoint[1]), wide);
  const predictTurns = (branch: Architecture['head'], points: Tensor): Tensor =>
    plain(normed(normed(pool(branch, points), branch.dense[0]), branch.dense[1]), branch.last);

  const { turnInput, lift, turnFeatures, head } = architecture;
  const inputTurns = predictTurns(turnInput, keep(clouds));
  const features = normed(normed(clouds, lift[0], inputTurns), lift[1]);
  const turns = predictTurns(turnFeatures, keep(features));
  const hidden = dropout(normed(pool(head, features, keep(turns)), head.dense[0]), 0);
  const descriptors = normed(hidden, head.dense[1]);
  return { logits: plain(dropout(keep(descriptors), 1), head.last), descriptors, turns };
}

/** Both transforms start as the identity. */
export function randomWeights(classes: number, random: Random): Weights {
  const { layers, size, turnInput, turnFeatures } = architectureOf(classes);
  const [parameters, statistics] = [new Float32Array(size.parameters), new Float32Array(size.statistics)];
  for (const layer of layers) {
    const { inputs, outputs, weights, gains, shifts } = layer;
    if (layer === turnInput.last || layer === turnFeatures.last) {
      for (let i = 0; i < outputs; i += Math.sqrt(outputs) + 1) parameters[shifts + i] = 1;
      continue;
    }
    for (let i = weights; i < gains; i++) parameters[i] = gaussian(random) * Math.sqrt(2 / (inputs + outputs));
    parameters.fill(1, gains, shifts);
    if (layer.kind !== 'plain') statistics.fill(1, layer.statistics + outputs, layer.statistics + 2 * outputs);
  }
  return { classes, parameters, statistics };
}
