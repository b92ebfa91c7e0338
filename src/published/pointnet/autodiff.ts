// PointNet in plain jax-js, every output at every point. A GPU trains with it, and the CPU's gradients are held to it.
import { jit, nn, numpy as np, tree, valueAndGrad } from '@jax-js/jax';
import {
  type Architecture,
  type Layer,
  type Operations,
  ORTHOGONALITY,
  runPointNet,
  VARIANCE_FLOOR,
} from './architecture.ts';
import type { Differentiate } from './network.ts';

/** For each layer: its weights, its shifts and, with a norm, its gains. */
type Parameters = np.Array[][];

const spans = ({ kind, inputs, outputs, weights, gains, shifts }: Layer) => [
  { start: weights, shape: kind === 'pooled' ? [outputs, inputs] : [inputs, outputs] },
  ...(kind === 'plain' ? [shifts] : [shifts, gains]).map((start) => ({ start, shape: [1, outputs] })),
];

const tensor = (values: Float32Array, shape: number[], start = 0): np.Array =>
  np.array(values.slice(start, start + shape[0] * shape[1]), { shape });

function lossOf(architecture: Architecture, parameters: Parameters, [clouds, targets, ...masks]: np.Array[]) {
  const [count] = clouds.shape;
  const statistics: np.Array[][] = architecture.layers.map(() => []);
  const parametersOf = (layer: Layer) => parameters[architecture.layers.indexOf(layer)];
  const perCloud = (rows: np.Array): np.Array => rows.reshape([count, -1, rows.shape[1]]);
  const asTurns = (rows: np.Array): np.Array => rows.reshape([count, -1, Math.sqrt(rows.shape[1])]);

  function normed(inputs: np.Array, layer: Layer, turns?: np.Array): np.Array {
    const [weights, shifts, gains] = parametersOf(layer);
    const turned = turns ? np.matmul(perCloud(inputs), asTurns(turns)).reshape([-1, layer.inputs]) : inputs;
    const sums = np.matmul(turned, layer.kind === 'pooled' ? weights.transpose() : weights);
    const means = sums.ref.mean(0);
    const centred = sums.sub(means.ref);
    const variances = np.square(centred.ref).mean(0);
    statistics[architecture.layers.indexOf(layer)] = [means, variances.ref];
    return nn.relu(centred.mul(gains.div(np.sqrt(variances.add(VARIANCE_FLOOR)))).add(shifts));
  }

  const operations: Operations<np.Array> = {
    normed,
    pooled: (inputs, layer) => perCloud(normed(inputs, layer)).max(1),
    plain: (inputs, layer) => np.matmul(inputs, parametersOf(layer)[0]).add(parametersOf(layer)[1]),
    dropout: (inputs, place) => inputs.mul(masks[place]),
    keep: (rows) => rows.ref,
  };
  const { logits, descriptors, turns } = runPointNet(operations, architecture, clouds.reshape([-1, 3]));
  descriptors.dispose();
  const matrices = asTurns(turns);
  const identity = np.eye(matrices.shape[1]);
  const excess = np.matmul(matrices.ref, matrices.transpose([0, 2, 1])).sub(identity);
  const penalties = np
    .square(excess)
    .sum([1, 2])
    .mul(ORTHOGONALITY / 2);
  const losses = penalties.sub(nn.logSoftmax(logits).mul(targets).sum(1));
  return [losses.ref.mean(), { losses, statistics }] as [np.Array, { losses: np.Array; statistics: np.Array[][] }];
}

/** Runs on the default device of jax-js, which the caller has started. */
export function differentiateWithJax(architecture: Architecture): Differentiate {
  const step = jit((parameters: Parameters, batch: np.Array[]) =>
    valueAndGrad((values: Parameters) => lossOf(architecture, values, batch), { hasAux: true })(parameters),
  );
  const read = async (from: np.Array, into: Float32Array, start: number) => into.set(await from.data(), start);
  return async ({ parameters }, { clouds, targets, masks }, into) => {
    const values = architecture.layers.map((layer) =>
      spans(layer).map(({ start, shape }) => tensor(parameters, shape, start)),
    );
    const batch = [clouds.values, targets.values, ...masks].map((rows) =>
      tensor(rows, [clouds.rows, rows.length / clouds.rows]),
    );
    const [[mean, { losses, statistics }], slopes] = step(values, batch);
    tree.dispose(mean);
    await Promise.all([
      read(losses, into.losses, 0),
      ...architecture.layers.flatMap((layer, i) => [
        ...spans(layer).map(({ start }, k) => read(slopes[i][k], into.gradient, start)),
        ...statistics[i].map((row, k) => read(row, into.statistics, layer.statistics + k * layer.outputs)),
      ]),
    ]);
  };
}
