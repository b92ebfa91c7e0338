// Ordinary layers with their gradients written by hand.
import { activate, gate, layerBackward, layerForward } from '../../kernels/layers.ts';
import { asMatrix } from '../../kernels/matrix.ts';
import type { Layer } from './architecture.ts';
import {
  addParts,
  blockOf,
  createNorm,
  createTensor,
  type Pass,
  part,
  slopesOf,
  type Tensor,
  undoNorm,
  weightsOf,
} from './pass.ts';

function weightTensor({ weights, training }: Pass, layer: Layer): Tensor {
  const back = training && { slopes: weightsOf(training.gradient, layer), totals: new Float32Array(), written: false };
  return { ...asMatrix(weightsOf(weights.parameters, layer), layer.outputs), blocks: 1, back };
}

/** `weights` is one matrix for all blocks of the inputs, or one for each. `normed` is the layer whose norm follows. */
function product(pass: Pass, inputs: Tensor, weights: Tensor, normed?: Layer): Tensor {
  const { team, training } = pass;
  const { rows, blocks } = inputs;
  const sums = createTensor(pass, rows, weights.columns, blocks);
  const weightsFor = (i: number) => blockOf(weights, i % weights.blocks);
  const moments = normed && training && team.array(2 * blocks * weights.columns);
  for (const i of team.share(blocks)) {
    layerForward(blockOf(inputs, i), weightsFor(i), part(sums.values, blocks, i), moments && part(moments, blocks, i));
  }
  if (normed) sums.norm = createNorm(pass, normed, (...into) => mergeMoments(moments as Float32Array, rows, ...into));

  training?.undo.push(() => {
    const pull = normed && undoNorm(pass, normed, sums, rows);
    const total = weights.back?.slopes as Float32Array;
    const parts = blocks === weights.blocks ? total : team.array(blocks * total.length);
    // A single block makes two jobs: the slopes of its weights, and those of its inputs.
    const isSplit = blocks === 1 && inputs.back !== undefined;
    for (const job of team.share(isSplit ? 2 : blocks)) {
      const i = job % blocks;
      const from = { sums: part(sums.values, blocks, i), slopes: slopesOf(sums, i).slopes, pull };
      const to = inputs.back && { ...slopesOf(inputs, i), adds: inputs.back.written };
      const [ofWeights, ofInputs] = [!isSplit || job === 0, !isSplit || job === 1];
      layerBackward(
        blockOf(inputs, i),
        weightsFor(i),
        from,
        ofWeights ? part(parts, blocks, i) : undefined,
        ofInputs ? to : undefined,
      );
    }
    if (inputs.back) inputs.back.written = true;
    if (parts === total) return;
    for (const _ of team.share(1)) total.fill(0);
    addParts(team, parts, total);
  });
  return sums;
}

/** From each block's means and squared deviations to those of all `rows`. */
function mergeMoments(moments: Float32Array, rows: number, means: Float32Array, variances: Float32Array): void {
  const step = 2 * means.length;
  const blocks = moments.length / step;
  for (let j = 0; j < means.length; j++) {
    let [mean, variance] = [0, 0];
    for (let at = j; at < moments.length; at += step) mean += moments[at] / blocks;
    for (let at = j; at < moments.length; at += step) {
      variance += moments[at + means.length] / rows + (moments[at] - mean) ** 2 / blocks;
    }
    [means[j], variances[j]] = [mean, variance];
  }
}

/** Turning the weights, once for each cloud, gives the same sums as turning every point. */
export function normedLayer(pass: Pass, inputs: Tensor, layer: Layer, turns?: Tensor): Tensor {
  const weights = weightTensor(pass, layer);
  if (!turns) return product(pass, inputs, weights, layer);
  const turned = product(pass, { ...turns, ...asMatrix(turns.values, layer.inputs) }, weights);
  return product(pass, inputs, { ...turned, blocks: inputs.blocks }, layer);
}

export function plainLayer(pass: Pass, inputs: Tensor, layer: Layer): Tensor {
  const { team, weights, training } = pass;
  const sums = product(pass, inputs, weightTensor(pass, layer));
  const { values, columns } = sums;
  for (const _ of team.share(1)) {
    for (let at = 0; at < values.length; at += columns) {
      for (let j = 0; j < columns; j++) values[at + j] += weights.parameters[layer.shifts + j];
    }
  }
  training?.undo.push(() => {
    const total = training.gradient.subarray(layer.shifts, layer.shifts + columns);
    for (const _ of team.share(1)) total.fill(0);
    addParts(team, slopesOf(sums).slopes, total);
  });
  return sums;
}

/** A tensor's activations, each multiplied by its entry of `mask` if there is one. */
export function activations(pass: Pass, inputs: Tensor, mask?: Float32Array): Tensor {
  const outputs = createTensor(pass, inputs.rows, inputs.columns);
  for (const _ of pass.team.share(1)) {
    activate(inputs, outputs.values);
    if (mask) for (let i = 0; i < mask.length; i++) outputs.values[i] *= mask[i];
  }
  pass.training?.undo.push(() => {
    for (const _ of pass.team.share(1)) {
      const to = slopesOf(inputs);
      to.slopes.set(slopesOf(outputs).slopes);
      if (mask) for (let i = 0; i < mask.length; i++) to.slopes[i] *= mask[i];
      gate(inputs, to);
    }
  });
  return outputs;
}
