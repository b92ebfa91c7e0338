// A wide layer, its batch norm and the maximum over each cloud. The outputs at all points are never formed: their
// statistics follow from the mean and covariance of the inputs, and the rest of the gradient reaches only the winners.
import { packSearchWeights, poolBackward, poolForward } from '../../kernels/layers.ts';
import { asMatrix, type Matrix, multiply } from '../../kernels/matrix.ts';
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

/** Each job copies the weights in and a gradient out, so small clouds go together, up to this many points. */
const JOB_POINTS = 1024;

function jobCount(clouds: number, points: number): number {
  let together = Math.max(1, Math.floor(JOB_POINTS / points));
  while (clouds % together) together--;
  return clouds / together;
}

export function pooledLayer(pass: Pass, inputs: Tensor, layer: Layer): Tensor {
  const { team, training } = pass;
  const { rows, blocks, columns: depth } = inputs;
  const jobs = jobCount(blocks, rows / blocks);
  const grouped = { ...inputs, blocks: jobs };
  const weights = asMatrix(weightsOf(pass.weights.parameters, layer), depth);
  const gains = pass.weights.parameters.subarray(layer.gains, layer.shifts);
  const packed = team.array(weights.values.length / 2);
  for (const _ of team.share(1)) packSearchWeights(weights, gains, packed);

  const sums = createTensor(pass, blocks, layer.outputs);
  const winners = team.array(sums.values.length);
  const moments = training && team.array(jobs * (depth + 1) * depth);
  for (const i of team.share(jobs)) {
    const into = { sums: part(sums.values, jobs, i), winners: part(winners, jobs, i) };
    poolForward(
      blockOf(grouped, i),
      { weights, gains, packed },
      { ...into, moments: moments && part(moments, jobs, i) },
    );
  }

  const centre = team.array(depth);
  /** For each channel, the covariance of its sum with each input. */
  const covariances = team.array(training ? weights.values.length : 0);
  sums.norm = createNorm(pass, layer, (means, variances) => {
    covariances.set(multiply(weights, mergeScatter(moments as Float32Array, rows, centre)).values);
    for (let channel = 0, at = 0; channel < layer.outputs; channel++) {
      let [mean, variance] = [0, 0];
      for (let k = 0; k < depth; k++, at++) {
        mean += weights.values[at] * centre[k];
        variance += weights.values[at] * covariances[at];
      }
      [means[channel], variances[channel]] = [mean, Math.max(0, variance)];
    }
  });

  // The inputs' totals come from each job, and not from each of their own blocks.
  if (inputs.back) inputs.back.totals = part(inputs.back.totals, blocks / jobs, 0);
  training?.undo.push(() => {
    const pull = undoNorm(pass, layer, sums, rows);
    const [scales, pullGains, offsets] = [1, 2, 3].map((row) => part(pull, 4, row));
    const total = weightsOf(training.gradient, layer);
    const spread = team.array((depth + 2) * depth);
    for (const job of team.share(2)) {
      if (job === 0) writeSpread(weights, centre, pullGains, offsets, spread);
      else {
        for (let channel = 0, at = 0; channel < layer.outputs; channel++) {
          for (let k = 0; k < depth; k++, at++) {
            total[at] = rows * (pullGains[channel] * covariances[at] + offsets[channel] * centre[k]);
          }
        }
      }
    }
    const parts = team.array(jobs * total.length);
    for (const i of team.share(jobs)) {
      const from = {
        winners: part(winners, jobs, i),
        slopes: part(slopesOf(sums).slopes, jobs, i),
        scales,
        spread,
      };
      poolBackward(blockOf(grouped, i), weights, from, part(parts, jobs, i), slopesOf(grouped, i));
    }
    addParts(team, parts, total);
  });
  return sums;
}

/** From each block's mean and scatter matrix to the covariance of all `rows`. Their mean goes to `centre`. */
function mergeScatter(moments: Float32Array, rows: number, centre: Float32Array): Matrix {
  const depth = centre.length;
  const step = (depth + 1) * depth;
  const blocks = moments.length / step;
  centre.fill(0);
  for (let at = 0; at < moments.length; at += step)
    for (let k = 0; k < depth; k++) centre[k] += moments[at + k] / blocks;
  const offsets = new Float32Array(blocks * depth).map(
    (_, i) => (moments[Math.floor(i / depth) * step + (i % depth)] - centre[i % depth]) / Math.sqrt(blocks),
  );
  const covariance = multiply(asMatrix(offsets, depth), asMatrix(offsets, depth), { transposeA: true });
  const [{ values }, share] = [covariance, 1 / rows];
  for (let at = depth; at < moments.length; at += step) {
    for (let i = 0; i < values.length; i++) values[i] += moments[at + i] * share;
  }
  return covariance;
}

/** The statistics' pull on an input is affine in it, so one small matrix stands for all the channels. */
function writeSpread(
  weights: Matrix,
  centre: Float32Array,
  gains: Float32Array,
  offsets: Float32Array,
  spread: Float32Array,
): void {
  const { rows, columns, values } = weights;
  const pulled = new Float32Array(values.length);
  for (let channel = 0, at = 0; channel < rows; channel++) {
    for (let k = 0; k < columns; k++, at++) pulled[at] = gains[channel] * values[at];
  }
  spread.set(centre);
  spread.set(multiply(asMatrix(offsets, rows), weights).values, columns);
  spread.set(multiply(asMatrix(pulled, columns), weights, { transposeA: true }).values, 2 * columns);
}
