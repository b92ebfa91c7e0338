// What the layers of one forward and backward pass share, and the batch norm that most of them end in.
import type { Slopes, Sums } from '../../kernels/layers.ts';
import { asMatrix } from '../../kernels/matrix.ts';
import type { Team } from '../../learn/team.ts';
import { type Layer, VARIANCE_FLOOR, type Weights } from './architecture.ts';

/** What a training step finds, laid out like `Weights`. */
export interface Findings {
  gradient: Float32Array;
  /** The batch's own means and variances. */
  statistics: Float32Array;
}

export interface Pass {
  team: Team;
  weights: Weights;
  /** Only in training. Each layer adds its way back to `undo`. */
  training?: Findings & { undo: (() => void)[] };
}

/** Rows in equal blocks, each a job: a cloud's points, or all the rows of a batch after pooling. */
export interface Tensor extends Sums {
  blocks: number;
  /** Absent where no gradient is needed. */
  back?: Slopes & { written: boolean };
}

/** Numbers summed in one job. */
const SUMMED = 8192;

export function createTensor({ team, training }: Pass, rows: number, columns: number, blocks = 1): Tensor {
  const back = training && {
    slopes: team.array(rows * columns),
    totals: team.array(2 * blocks * columns),
    written: false,
  };
  return { rows, columns, values: team.array(rows * columns), blocks, back };
}

/** One of `count` equal parts. */
export const part = (values: Float32Array, count: number, i: number): Float32Array =>
  values.subarray((i * values.length) / count, ((i + 1) * values.length) / count);

export const blockOf = ({ values, columns, blocks, norm }: Tensor, i: number): Sums => ({
  ...asMatrix(part(values, blocks, i), columns),
  norm,
});

export function slopesOf({ back, blocks }: Tensor, i = 0): Slopes {
  const { slopes, totals } = back as Slopes;
  return { slopes: part(slopes, blocks, i), totals: part(totals, blocks, i) };
}

export const weightsOf = (values: Float32Array, layer: Layer): Float32Array =>
  values.subarray(layer.weights, layer.gains);

/** Adds the equal parts of `parts` to `total`, in their order. */
export function addParts(team: Team, parts: Float32Array, total: Float32Array): void {
  const { length } = total;
  for (const job of team.share(Math.ceil(length / SUMMED))) {
    const [start, end] = [job * SUMMED, Math.min(length, (job + 1) * SUMMED)];
    let at = 0;
    // Four at a time, because going through `total` costs more than adding.
    for (; at + 4 * length <= parts.length; at += 4 * length) {
      const [a, b, c, d] = [0, 1, 2, 3].map((k) => parts.subarray(at + k * length));
      for (let i = start; i < end; i++) total[i] += a[i] + b[i] + c[i] + d[i];
    }
    for (; at < parts.length; at += length) for (let i = start; i < end; i++) total[i] += parts[at + i];
  }
}

/** A layer's means and variances: the batch's in training, else the running ones. */
function statisticsOf({ weights, training }: Pass, { statistics: start, outputs }: Layer): Float32Array[] {
  const both = (training ?? weights).statistics.subarray(start, start + 2 * outputs);
  return [part(both, 2, 0), part(both, 2, 1)];
}

/** The norm that the readers of a layer's sums apply. In training, `measure` first fills in the batch's statistics. */
export function createNorm(pass: Pass, layer: Layer, measure: (means: Float32Array, variances: Float32Array) => void) {
  const { outputs, gains, shifts } = layer;
  const { parameters } = pass.weights;
  const norm = pass.team.array(3 * outputs);
  for (const _ of pass.team.share(1)) {
    const [means, variances] = statisticsOf(pass, layer);
    if (pass.training) measure(means, variances);
    for (let j = 0; j < outputs; j++) {
      norm[j] = means[j];
      norm[outputs + j] = parameters[gains + j] / Math.sqrt(variances[j] + VARIANCE_FLOOR);
      norm[2 * outputs + j] = parameters[shifts + j];
    }
  }
  return norm;
}

/**
 * Writes the gradient of a norm over `count` rows, and returns its pull: rows of means, scales, gains and offsets.
 * The slope of a sum is then scale × its activation's slope + gain × (sum − mean) + offset.
 */
export function undoNorm(pass: Pass, layer: Layer, sums: Tensor, count: number): Float32Array {
  const { outputs, gains, shifts } = layer;
  const [{ gradient }, { totals }, norm] = [pass.training as Findings, sums.back as Slopes, sums.norm as Float32Array];
  const pull = pass.team.array(4 * outputs);
  for (const _ of pass.team.share(1)) {
    const [, variances] = statisticsOf(pass, layer);
    pull.set(norm);
    for (let j = 0; j < outputs; j++) {
      let [plain, weighted] = [0, 0];
      for (let at = j; at < totals.length; at += 2 * outputs) {
        plain += totals[at];
        weighted += totals[at + outputs];
      }
      const [scale, variance] = [norm[outputs + j], variances[j] + VARIANCE_FLOOR];
      gradient[gains + j] = weighted / Math.sqrt(variance);
      gradient[shifts + j] = plain;
      pull[2 * outputs + j] = (-scale * weighted) / variance / count;
      pull[3 * outputs + j] = (-scale * plain) / count;
    }
  }
  return pull;
}
