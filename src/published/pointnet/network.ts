// PointNet on the CPU.
import { asMatrix, type Matrix, multiply, rowOf } from '../../kernels/matrix.ts';
import { logSumExp } from '../../learn/scores.ts';
import { SOLO, type Team } from '../../learn/team.ts';
import { architectureOf, type Operations, ORTHOGONALITY, runPointNet, type Weights } from './architecture.ts';
import { activations, normedLayer, plainLayer } from './layers.ts';
import { type Findings, type Pass, part, slopesOf, type Tensor } from './pass.ts';
import { pooledLayer } from './pooled-layer.ts';

export interface Batch {
  /** A row of x, y, z triples for each cloud. */
  clouds: Matrix;
  /** Each cloud's wanted probabilities. */
  targets: Matrix;
  /** What each dropout multiplies its inputs by. */
  masks: Float32Array[];
}

/** Fills in a batch's findings, and each cloud's loss. */
export type Differentiate = (weights: Weights, batch: Batch, into: Findings & { losses: Float32Array }) => unknown;

/** Bounds on the working memory of a training step, in floats. */
const FLOATS = { point: 1500, cloud: 600_000, class: 264, fixed: 5_000_000 };

export const stepFloats = (clouds: number, points: number, classes: number): number =>
  FLOATS.fixed + clouds * (FLOATS.cloud + points * FLOATS.point + classes * FLOATS.class);

function forward(pass: Pass, clouds: Matrix, masks?: Float32Array[]) {
  const operations: Operations<Tensor> = {
    normed: (inputs, layer, turns) => normedLayer(pass, inputs, layer, turns),
    pooled: (inputs, layer) => pooledLayer(pass, inputs, layer),
    plain: (inputs, layer) => plainLayer(pass, inputs, layer),
    dropout: (inputs, place) => (masks ? activations(pass, inputs, masks[place]) : inputs),
    keep: (tensor) => tensor,
  };
  return runPointNet(operations, architectureOf(pass.weights.classes), {
    ...asMatrix(clouds.values, 3),
    blocks: clouds.rows,
  });
}

/** Each cloud's class scores and descriptor, which do not depend on the other clouds. */
export function infer(weights: Weights, clouds: Matrix, team = SOLO): { logits: Matrix; descriptors: Matrix } {
  const pass = { team, weights };
  const { logits, descriptors } = forward(pass, clouds);
  return { logits, descriptors: activations(pass, descriptors) };
}

export const differentiateOnCpu =
  (team: Team): Differentiate =>
  (weights, { clouds, targets, masks }, { losses, ...findings }) => {
    const undo: (() => void)[] = [];
    const { logits, turns } = forward({ team, weights, training: { ...findings, undo } }, clouds, masks);
    const { rows } = clouds;
    for (const i of team.share(rows)) {
      losses[i] =
        crossEntropy(rowOf(logits, i), rowOf(targets, i), part(slopesOf(logits).slopes, rows, i), 1 / rows) +
        skewness(rowOf(turns, i), part(slopesOf(turns).slopes, rows, i), 1 / rows);
    }
    if (turns.back) turns.back.written = true;
    for (const step of undo.reverse()) step();
  };

function crossEntropy(logits: Float32Array, targets: Float32Array, slopes: Float32Array, weight: number): number {
  const total = logSumExp(logits);
  slopes.set(logits.map((logit, i) => weight * (Math.exp(logit - total) - targets[i])));
  return targets.reduce((loss, target, i) => loss + target * (total - logits[i]), 0);
}

/** The penalty on a transform that is not orthogonal. */
function skewness(turn: Float32Array, slopes: Float32Array, weight: number): number {
  const matrix = asMatrix(turn, Math.sqrt(turn.length));
  const excess = multiply(matrix, matrix, { transposeB: true });
  for (let i = 0; i < turn.length; i += matrix.rows + 1) excess.values[i]--;
  const { values } = multiply(excess, matrix);
  let squares = 0;
  for (let i = 0; i < turn.length; i++) {
    slopes[i] = 2 * ORTHOGONALITY * weight * values[i];
    squares += excess.values[i] ** 2;
  }
  return (ORTHOGONALITY * squares) / 2;
}
