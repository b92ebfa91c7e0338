// Trains one fold of a classifier. Its dense network scores a shape in one pose at a time, and one softmax spans poses and classes.
import { gaussian, type Random, randomIndices, seededRandom } from '../geometry/random.ts';
import { asMatrix, type Matrix, rowOf, zeros } from '../kernels/matrix.ts';
import { trainNetworks } from './backpropagate.ts';
import { writeMirrored } from './basis.ts';
import { batchesOf } from './batches.ts';
import { judge } from './classifier.ts';
import type { NetworkPlan, TrainedFold } from './classifier-plan.ts';
import { type Examples, keyPointsAt, variantOf } from './examples.ts';
import { randomNetwork, runNetwork } from './network.ts';
import { trainPointNetwork } from './point-training.ts';
import { accuracyOf, classScores, lossOf, poseLoss } from './scores.ts';
import type { Epoch } from './trainer.ts';

const BATCH = 64;
const LEARNING_RATE = 5e-3;
const WEIGHT_DECAY = 0.3;
/** In training, each input is multiplied by one plus a normal draw of this deviation. */
const GAIN_NOISE = 0.3;
/** The orders of the axes shown for each shape in a step. All six would teach a little more, and cost more. */
const ORDERS_SHOWN = 4;
/** In an upright data set, the share of the loss that asks for the given order of the axes and not just the class. */
const UPRIGHT_WEIGHT = 0.5;
/** Training curves use about this many validation shapes, unmirrored; the final figures use all, in every pose. */
const CURVE_SHAPES = 80;

/** Trains the dense network of one fold, and then its point network if the examples have key points. */
export async function trainFold(examples: Examples, plan: NetworkPlan, onEpoch?: () => unknown): Promise<TrainedFold> {
  const { network, history } = await trainDenseNetwork(examples, plan, onEpoch);
  const pointNetwork = examples.keyPoints && (await trainPointNetwork(examples, plan, network, onEpoch));
  const heldOut = plan.validation.map((shape) => {
    const seen = { projected: variantOf(examples, shape), keyPoints: keyPointsAt(examples, shape) };
    return { shape, label: examples.classes[shape], scores: judge(network, pointNetwork, seen, plan).scores };
  });
  return { network, pointNetwork, history, heldOut };
}

async function trainDenseNetwork(examples: Examples, plan: NetworkPlan, onEpoch?: () => unknown) {
  const { training, validation, epochs } = plan;
  const random = seededRandom(plan.seed);
  const shown = Math.min(ORDERS_SHOWN, examples.orders);
  const size = Math.min(BATCH, 4 * training.length);
  const start = randomNetwork([examples.rows.columns, ...plan.hidden, examples.classCount], random);
  const watched = validation.filter((_, i) => i % Math.ceil(validation.length / CURVE_SHAPES) === 0);
  const watchedRows = asMatrix(
    Float32Array.from(watched.flatMap((shape) => [...variantOf(examples, shape).values])),
    examples.rows.columns,
  );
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
      const logits = asMatrix(runNetwork(trained, watchedRows).values, examples.orders * examples.classCount);
      const heldOut = watched.map((shape, i) => ({
        scores: classScores(asMatrix(rowOf(logits, i), examples.classCount)),
        label: examples.classes[shape],
      }));
      history.push({ loss, validationLoss: lossOf(heldOut), validationAccuracy: accuracyOf(heldOut) });
      onEpoch?.();
    },
  });
  return { network, history };
}

/** Makes each step's inputs, `shown` rows a shape, and its targets. */
function batches(
  examples: Examples,
  { training, signs, upright, noise: spread }: NetworkPlan,
  size: number,
  shown: number,
  random: Random,
) {
  const { orders, rows } = examples;
  const below = (limit: number): number => Math.floor(random() * limit);
  const noise = new Float32Array(256 * rows.columns).map(() => gaussian(random));
  const [inputs, nextShapes] = [zeros(size * shown, rows.columns), batchesOf(examples, training, size, random)];
  return (): Matrix[] => {
    const { drawn, targets } = nextShapes();
    for (const [i, { shape, variant }] of drawn.entries()) {
      const own = variantOf(examples, shape, variant);
      const chosen = upright
        ? [0, ...randomIndices(orders - 1, shown - 1, random).map((j) => j + 1)]
        : randomIndices(orders, shown, random);
      const mirror = signs[below(signs.length)];
      const [gains, shifts] = [0, 1].map(() => noise.subarray(below(noise.length - rows.columns)));
      for (let k = 0; k < shown; k++) {
        writeMirrored(rowOf(own, chosen[k]), mirror, inputs, i * shown + k);
        const row = rowOf(inputs, i * shown + k);
        for (let j = 0; j < row.length; j++) row[j] += GAIN_NOISE * gains[j] * row[j] + spread * shifts[j];
      }
    }
    return [inputs, targets];
  };
}
