import { meanOf, quantile } from '../../geometry/measure.ts';
import type { Random } from '../../geometry/random.ts';
import { asMatrix, stackRows, zeros } from '../../kernels/matrix.ts';
import { trainNetworks } from '../../learn/backpropagate.ts';
import { type Network, runNetwork } from '../../learn/network.ts';
import { pairLoss, sigmoid, type Validation, validationOf } from '../../learn/scores.ts';
import type { Surface } from '../../surface/surface.ts';
import { FEATURE_COUNT, type Head, type PairMeasures, pairFeatures } from './head.ts';
import { learnVariation } from './variation.ts';

export interface TrainingPair extends PairMeasures {
  /** Numbers the identity of the pair's probe. */
  identity: number;
  genuine: boolean;
}

interface Example extends Pick<TrainingPair, 'identity' | 'genuine'> {
  features: number[];
}

const FOLDS = 3;
const BATCH_PAIRS = 256;
const STEPS_PER_EPOCH = 20;
const DEFAULT_EPOCHS = 20;
/** The default threshold sits this many standard deviations past nearly all of the hardest impostors. */
const SAFETY = 0.4;
/** A few impostors do not show how far their tail reaches. It is taken for this many spreads, and more for few pairs. */
const UNSEEN_TAIL = { spreads: 3.2, pairs: 50 };
/** What a typical hard impostor costs, as it does untrained, so that the two kinds of score rank together. */
const IMPOSTOR_COST = 2.2;

/** Learns a head. Its validation is on identities that neither layer had seen. */
export async function trainHead(
  template: Surface,
  pairs: TrainingPair[],
  { epochs = DEFAULT_EPOCHS, random }: { epochs?: number; random: Random },
): Promise<{ head: Head; validation: Validation }> {
  const variationOf = (some: TrainingPair[]) =>
    learnVariation(
      template,
      some.filter(({ genuine }) => genuine).map(({ difference }) => difference),
      random,
    );
  // Each pair's features come from modes learned without its identity, as they will for a new one.
  const folds = Array.from({ length: FOLDS }, (_, fold): Example[] => {
    const variation = variationOf(pairs.filter(({ identity }) => identity % FOLDS !== fold));
    const own = pairs.filter(({ identity }) => identity % FOLDS === fold);
    return own.map((pair) => ({ ...pair, features: pairFeatures(pair, variation) }));
  });
  const [heldOut, ...rest] = folds;
  const validation = validate(await fitOdds(rest.flat(), epochs, random), heldOut);
  const odds = await fitOdds(folds.flat(), epochs, random);
  return { head: { variation: variationOf(pairs), network: asLogCost(odds, folds.flat()) }, validation };
}

const logOdds = (network: Network, examples: Example[]): Float32Array =>
  runNetwork(network, stackRows(examples.map(({ features }) => features))).values;

/** Cross-entropy on balanced batches. The features are standardised to train, and that is folded into the layer. */
async function fitOdds(examples: Example[], epochs: number, random: Random): Promise<Network> {
  const scales = Array.from({ length: FEATURE_COUNT }, (_, k) => {
    const mean = meanOf(examples.map(({ features }) => features[k]));
    const spread = Math.sqrt(meanOf(examples.map(({ features }) => (features[k] - mean) ** 2)));
    // A feature that hardly varied in training must not swing the answer when it does.
    return { mean, spread: Math.max(spread, 0.3) };
  });
  const sides = [true, false].map((side) => examples.filter(({ genuine }) => genuine === side));
  const draw = (_: unknown, i: number): number[] =>
    sides[i % 2][Math.floor(random() * sides[i % 2].length)].features.map(
      (x, k) => (x - scales[k].mean) / scales[k].spread,
    );
  const [[layer]] = await trainNetworks([[{ weights: zeros(FEATURE_COUNT, 1), biases: new Float32Array(1) }]], {
    epochs,
    stepsPerEpoch: STEPS_PER_EPOCH,
    learningRate: 0.1,
    weightDecay: 0.02,
    random,
    step(run) {
      const { outputs, back } = run(stackRows(Array.from({ length: BATCH_PAIRS }, draw)));
      const [loss, slopes] = pairLoss(outputs);
      back(slopes);
      return loss;
    },
  });
  const weights = layer.weights.values.map((weight, k) => weight / scales[k].spread);
  const shift = weights.reduce((sum, weight, k) => sum + weight * scales[k].mean, 0);
  return [{ weights: asMatrix(weights, 1), biases: layer.biases.map((bias) => bias - shift) }];
}

const validate = (odds: Network, examples: Example[]): Validation =>
  validationOf(Array.from(logOdds(odds, examples), (value, i) => sigmoid(examples[i].genuine ? value : -value)));

/** Even odds on balanced pairs would name too many strangers, so the default threshold moves past the impostors. */
function asLogCost(odds: Network, examples: Example[]): Network {
  const impostors = logOdds(
    odds,
    examples.filter(({ genuine }) => !genuine),
  );
  const middle = quantile(impostors, 0.5);
  // Only the upper side counts: an impostor that fits very badly says nothing of how well one might fit.
  const spread = Math.max(quantile(impostors, 0.84) - middle, 1e-3);
  const unseen = UNSEEN_TAIL.spreads * Math.sqrt(1 + UNSEEN_TAIL.pairs / impostors.length);
  const limit = Math.max(0, quantile(impostors, 0.998) + SAFETY * spread, middle + unseen * spread);
  const gain = Math.log(IMPOSTOR_COST) / (middle - limit);
  const [{ weights, biases }] = odds;
  const values = weights.values.map((weight) => gain * weight);
  return [{ weights: { ...weights, values }, biases: biases.map((bias) => gain * (bias - limit)) }];
}
