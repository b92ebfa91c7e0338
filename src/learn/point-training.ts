// Trains a point network. The dense network of the same fold says in which order each shape's axes are to be taken.
import { KEY_POINTS, leaningOf, POINT_WIDTH } from '../describe/key-points.ts';
import { gaussian, type Random, randomIndices, seededRandom } from '../geometry/random.ts';
import { encode, encodeBack } from '../kernels/key-points.ts';
import { asMatrix, type Matrix, rowOf, zeros } from '../kernels/matrix.ts';
import { trainNetworks } from './backpropagate.ts';
import { batchesOf } from './batches.ts';
import { orderChances } from './classifier.ts';
import type { NetworkPlan } from './classifier-plan.ts';
import { type Examples, keyPointsAt } from './examples.ts';
import { type Network, randomNetwork, runNetwork } from './network.ts';
import { ALL_KEY_POINTS, mirrorFor, type PointNetwork, type Scaling, scaled, writePosed } from './point-network.ts';
import { poseLoss } from './scores.ts';

const BATCH = 32;
const LEARNING_RATE = 5e-3;
const WEIGHT_DECAY = 0.1;
const WIDTHS = { encoder: 64, head: 128 };
/** A step sees this many of a shape's key points. */
const SHOWN_POINTS = 128;
/** Deviations of the noise on a shape: on the gain and shift of each standardised column, and on how it leans. */
const NOISE = { gain: 0.1, shift: 0.15, leaning: 0.03 };
/** A column that hardly varies is raised no further than one with this deviation. */
const LEAST_DEVIATION = { points: 0.05, pooled: 0.003 };
/** The scalings are measured on this many shapes. */
const SURVEYED = 256;

export async function trainPointNetwork(
  examples: Examples,
  plan: NetworkPlan,
  dense: Network,
  onEpoch?: () => unknown,
): Promise<PointNetwork> {
  const { training, epochs, dropout } = plan;
  const random = seededRandom(plan.seed + 1);
  const size = Math.min(BATCH, 4 * training.length);
  const write = poser(examples, plan, dense, random);
  const surveyed = Array.from(randomIndices(training.length, SURVEYED, random), (i) => training[i]);
  function survey(scaling: Scaling): Matrix {
    const all = zeros(surveyed.length * KEY_POINTS, POINT_WIDTH);
    for (const [i, shape] of surveyed.entries())
      write(shape, 0, ALL_KEY_POINTS, scaling, all.values.subarray(i * KEY_POINTS * POINT_WIDTH));
    return all;
  }
  const unscaled = { gains: new Float32Array(POINT_WIDTH).fill(1), shifts: new Float32Array(POINT_WIDTH) };
  const ofPoints = standardising(survey(unscaled), LEAST_DEVIATION.points);
  const disturbed = (): Scaling => {
    const factors = ofPoints.gains.map(() => 1 + NOISE.gain * gaussian(random));
    return {
      gains: ofPoints.gains.map((gain, j) => gain * factors[j]),
      shifts: ofPoints.shifts.map((shift, j) => shift * factors[j] + NOISE.shift * gaussian(random)),
    };
  };

  const nextBatch = batchesOf({ ...examples, variants: examples.keyPoints?.variants ?? 0 }, training, size, random);
  const points = zeros(size * SHOWN_POINTS, POINT_WIDTH);
  const kept = [0, 1].map(() => new Float32Array(points.rows * WIDTHS.encoder));
  const start = [
    randomNetwork([POINT_WIDTH, WIDTHS.encoder, WIDTHS.encoder], random),
    randomNetwork([2 * WIDTHS.encoder, WIDTHS.head, examples.classCount], random),
  ];
  const [encoder, head] = await trainNetworks(start, {
    epochs,
    stepsPerEpoch: Math.ceil(training.length / size),
    learningRate: LEARNING_RATE,
    weightDecay: WEIGHT_DECAY,
    dropout,
    random,
    step({ network, gradient }, runHead) {
      const [{ drawn, targets }, chosen] = [nextBatch(), randomIndices(KEY_POINTS, SHOWN_POINTS, random)];
      for (const [i, { shape, variant }] of drawn.entries())
        write(shape, variant, chosen, disturbed(), points.values.subarray(i * SHOWN_POINTS * POINT_WIDTH));
      const pooled = encode(network, points, size, kept);
      const norm = batchNorm(pooled);
      const { outputs, back } = runHead(norm.outputs);
      const [[loss, ofOutputs], slopes] = [poseLoss(outputs, targets, 0), zeros(size, pooled.columns)];
      back(ofOutputs, slopes);
      encodeBack(network, points, { kept, pooled, slopes: norm.back(slopes) }, gradient);
      return loss;
    },
    afterEpoch: onEpoch,
  });
  const ofPooled = standardising(encode(encoder, survey(ofPoints), surveyed.length), LEAST_DEVIATION.pooled);
  return { scalings: { points: ofPoints, pooled: ofPooled }, encoder, head };
}

/** Writes a shape's key points in a pose that is drawn as the dense network would choose it. */
function poser(examples: Examples, { mirrors }: NetworkPlan, dense: Network, random: Random) {
  const { rows, variants, orders } = examples;
  const known = new Map<number, Record<'chances' | 'leaning', number[]>[]>();
  // All of a shape's variants at once, since a few rows cost a network nearly as much as many.
  function posesOf(shape: number) {
    const [length, size] = [examples.keyPoints?.variants ?? 0, orders * rows.columns];
    const own = asMatrix(
      rows.values.subarray(shape * variants * size, (shape * variants + length) * size),
      rows.columns,
    );
    const logits = orders > 1 && asMatrix(runNetwork(dense, own).values, orders * examples.classCount);
    return Array.from({ length }, (_, variant) => ({
      chances: logits ? orderChances(rowOf(logits, variant), orders) : [1],
      leaning: leaningOf(keyPointsAt(examples, shape, variant) as Int8Array),
    }));
  }
  return (shape: number, variant: number, chosen: Uint32Array, scaling: Scaling, target: Float32Array): void => {
    const keyPoints = keyPointsAt(examples, shape, variant) as Int8Array;
    const { chances, leaning } = known.getOrInsertComputed(shape, posesOf)[variant];
    let [order, left] = [0, random()];
    while (order < chances.length - 1 && left > chances[order]) left -= chances[order++];
    const mirror = mirrorFor(
      leaning.map((lean) => lean + NOISE.leaning * gaussian(random)),
      mirrors,
    );
    writePosed(keyPoints, chosen, { order, mirror }, scaling, target);
  };
}

function standardising({ rows, columns, values }: Matrix, least: number): Scaling {
  const [means, squares] = [0, 1].map(() => new Float64Array(columns));
  for (let row = 0; row < values.length; row += columns) {
    for (let j = 0; j < columns; j++) {
      means[j] += values[row + j] / rows;
      squares[j] += values[row + j] ** 2 / rows;
    }
  }
  const gains = Float32Array.from(means, (mean, j) => 1 / Math.sqrt(squares[j] - mean ** 2 + least ** 2));
  return { gains, shifts: gains.map((gain, j) => -gain * means[j]) };
}

/** Standardises columns over a batch. `back` turns the slopes of the outputs into those of the inputs. */
export function batchNorm(inputs: Matrix) {
  const { rows, columns } = inputs;
  const scaling = standardising(inputs, LEAST_DEVIATION.pooled);
  const outputs = scaled(inputs, scaling);
  function back({ values }: Matrix): Matrix {
    const slopes = new Float32Array(values.length);
    for (let j = 0; j < columns; j++) {
      let [mean, along] = [0, 0];
      for (let i = j; i < values.length; i += columns) {
        mean += values[i] / rows;
        along += (values[i] * outputs.values[i]) / rows;
      }
      for (let i = j; i < values.length; i += columns)
        slopes[i] = scaling.gains[j] * (values[i] - mean - along * outputs.values[i]);
    }
    return asMatrix(slopes, columns);
  }
  return { outputs, back };
}
