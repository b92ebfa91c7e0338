// Trains one network of a classifier. It scores a shape in one pose at a time, and one softmax spans poses and classes.
import { sumOf } from '../geometry/measure.ts';
import { gaussian, type Random, randomIndices, seededRandom, shuffled } from '../geometry/random.ts';
import { asMatrix, type Matrix, rowOf, zeros } from '../kernels/matrix.ts';
import { trainNetworks } from './backpropagate.ts';
import { writeMirrored } from './basis.ts';
import { allPoses } from './classifier.ts';
import type { NetworkPlan, TrainedNetwork } from './classifier-plan.ts';
import { type Examples, variantOf } from './examples.ts';
import { type Network, randomNetwork, runNetwork } from './network.ts';
import { accuracyOf, classScores, logSumExp, lossOf } from './scores.ts';
import type { Epoch } from './trainer.ts';

const BATCH = 64;
const LEARNING_RATE = 5e-3;
const WEIGHT_DECAY = 0.3;
/** The share of each label's weight that is spread over all classes. */
const SMOOTHING = 0.1;
/** In training, each input is multiplied by one plus a normal draw of this deviation. */
const GAIN_NOISE = 0.3;
/** How often a shape is shown as it is, and not as one of its variants. */
const PLAIN_SHARE = 0.35;
/** The orders of the axes shown for each shape in a step. All six would teach a little more, and cost more. */
const ORDERS_SHOWN = 4;
/** In an upright data set, the share of the loss that asks for the given order of the axes and not just the class. */
const UPRIGHT_WEIGHT = 0.5;
/** Training curves use about this many validation shapes; the final figures use all. */
const CURVE_SHAPES = 80;

export async function trainClassifierNetwork(
  examples: Examples,
  plan: NetworkPlan,
  onEpoch?: () => unknown,
): Promise<TrainedNetwork> {
  const { training, validation, signs, epochs } = plan;
  const random = seededRandom(plan.seed);
  const shown = Math.min(ORDERS_SHOWN, examples.orders);
  const size = Math.min(BATCH, 4 * training.length);
  const start = randomNetwork([examples.rows.columns, ...plan.hidden, examples.classCount], random);
  const judge = (judged: Network, shapes: number[]) =>
    shapes.map((shape) => ({
      shape,
      scores: classScores(runNetwork(judged, allPoses(variantOf(examples, shape), signs))),
      label: examples.classes[shape],
    }));
  const watched = validation.filter((_, i) => i % Math.ceil(validation.length / CURVE_SHAPES) === 0);
  const history: Epoch[] = [];
  const nextBatch = batches(examples, plan, size, shown, random);
  const [network] = await trainNetworks([start], {
    epochs,
    stepsPerEpoch: Math.ceil(training.length / size),
    learningRate: LEARNING_RATE,
    weightDecay: WEIGHT_DECAY,
    dropout: plan.dropout,
    random,
    step(run) {
      const [inputs, targets] = nextBatch();
      const { outputs, back } = run(inputs);
      const [loss, slopes] = poseLoss(outputs, targets, plan.upright ? UPRIGHT_WEIGHT : 0);
      back(slopes);
      return loss;
    },
    afterEpoch([trained], loss) {
      const heldOut = judge(trained, watched);
      history.push({ loss, validationLoss: lossOf(heldOut), validationAccuracy: accuracyOf(heldOut) });
      onEpoch?.();
    },
  });
  return { network, history, heldOut: judge(network, validation) };
}

/** Makes each step's inputs, `shown` rows a shape, and its targets, weighted so that all classes count alike. */
function batches(
  examples: Examples,
  { training, signs, upright, noise: spread }: NetworkPlan,
  size: number,
  shown: number,
  random: Random,
) {
  const { classes, classCount, variants, orders, rows } = examples;
  const counts = new Array<number>(classCount).fill(0);
  for (const shape of training) counts[classes[shape]]++;
  const below = (limit: number): number => Math.floor(random() * limit);
  const noise = new Float32Array(256 * rows.columns).map(() => gaussian(random));
  const [inputs, targets] = [zeros(size * shown, rows.columns), zeros(size, classCount)];
  let waiting: number[] = [];
  return (): Matrix[] => {
    targets.values.fill(SMOOTHING / classCount / size);
    for (let i = 0; i < size; i++) {
      if (waiting.length === 0) waiting = shuffled(training, random);
      const shape = waiting.pop() as number;
      const variant = variantOf(
        examples,
        shape,
        variants === 1 || random() < PLAIN_SHARE ? 0 : 1 + below(variants - 1),
      );
      const chosen = upright
        ? [0, ...randomIndices(orders - 1, shown - 1, random).map((j) => j + 1)]
        : randomIndices(orders, shown, random);
      const mirror = signs[below(signs.length)];
      const [gains, shifts] = [0, 1].map(() => noise.subarray(below(noise.length - rows.columns)));
      for (let k = 0; k < shown; k++) {
        writeMirrored(rowOf(variant, chosen[k]), mirror, inputs, i * shown + k);
        const row = rowOf(inputs, i * shown + k);
        for (let j = 0; j < row.length; j++) row[j] += GAIN_NOISE * gains[j] * row[j] + spread * shifts[j];
      }
      rowOf(targets, i)[classes[shape]] +=
        ((1 - SMOOTHING) * training.length) / classCount / counts[classes[shape]] / size;
    }
    return [inputs, targets];
  };
}

/** The cross-entropy over the poses of each shape, and its slopes. `upright` is the weight of asking for its first pose. */
export function poseLoss(logits: Matrix, targets: Matrix, upright: number): [number, Matrix] {
  const { rows, columns } = targets;
  const slopes = zeros(logits.rows, columns);
  let loss = 0;
  for (let shape = 0; shape < rows; shape++) {
    const [own, into] = [logits, slopes].map(({ values }) => rowOf(asMatrix(values, values.length / rows), shape));
    const [wanted, total, scores] = [rowOf(targets, shape), logSumExp(own), classScores(asMatrix(own, columns))];
    const weight = sumOf(wanted);
    for (let i = 0; i < own.length; i++) {
      const share = (1 - upright) * Math.exp(own[i] - scores[i % columns]) + (i < columns ? upright : 0);
      into[i] = weight * Math.exp(own[i] - total) - wanted[i % columns] * share;
    }
    loss += sumOf(wanted.map((target, i) => target * (total - (1 - upright) * scores[i] - upright * own[i])));
  }
  return [loss, slopes];
}
