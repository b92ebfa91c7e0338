// The steps of training a classifier that come before and after its networks, which may train in other threads.
import { ALL_MIRRORS } from '../describe/cube-symmetry.ts';
import type { Arrangement } from '../describe/method.ts';
import type { Random } from '../geometry/random.ts';
import { type Basis, mirrorSigns } from './basis.ts';
import { byClass, type Examples, harmlessMirrors, standsUpright } from './examples.ts';
import type { Network } from './network.ts';
import { fitNovelty } from './novelty.ts';
import { accuracyOf, fitTemperature, type HeldOut, lossOf, softmax } from './scores.ts';
import type { Epoch } from './trainer.ts';

/** Two networks train side by side on two cores. Each is validated on shapes that the other learns from. */
const NETWORKS = 2;
/** Each network holds out one shape in this many. */
const FOLDS = 10;
const DEFAULTS = { epochs: 40, hidden: [512, 256, 128], dropout: 0.2 };
/** A small data set gets more epochs by default, until about this many shapes have been shown. */
const FEWEST_SHOWN = 40000;
const MOST_EPOCHS = 80;

export interface HeadOptions {
  /** 40 by default, and up to 80 for a small data set. */
  epochs?: number;
  /** The widths of the hidden layers; 512, 256 and 128 by default. */
  hidden?: number[];
  /** The share of hidden units dropped in each step; 0.2 by default. */
  dropout?: number;
}

/** Plain data that says how to train one network. */
export interface NetworkPlan extends Required<HeadOptions> {
  training: number[];
  validation: number[];
  /** What each allowed mirroring does to a row. */
  signs: Float32Array[];
  /** Whether the given order of a training shape's axes means something. */
  upright: boolean;
  /** How much noise to add to a row. */
  noise: number;
  seed: number;
}

export interface TrainedNetwork {
  network: Network;
  history: Epoch[];
  heldOut: HeldOut[];
}

/** What held-out shapes say of a classifier: what its model keeps, and how well it did. `even` marks the coordinates to compare. */
export function calibrateClassifier(heldOut: HeldOut[], examples: Examples, even: Float32Array, random: Random) {
  const temperature = fitTemperature(heldOut);
  const confidences = heldOut.map(({ scores }) => Math.max(...softmax(scores, temperature)));
  const validation = { samples: heldOut.length, accuracy: accuracyOf(heldOut), loss: lossOf(heldOut, temperature) };
  return [{ temperature, novelty: fitNovelty(examples, even, confidences, random) }, validation] as const;
}

/** `shapes` stand in order of class, so each fold takes its share of every class and never the whole of one. */
export const holdOut = (shapes: number[], fold: number) => ({
  training: shapes.filter((_, i) => i % FOLDS !== fold),
  validation: shapes.filter((_, i) => i % FOLDS === fold),
});

export function planClassifier(
  examples: Examples,
  basis: Basis,
  { noise }: Arrangement,
  options: HeadOptions,
  random: Random,
) {
  const shapes = byClass(examples, random).flat();
  const triesPoses = examples.orders > 1;
  const mirrors = triesPoses ? ALL_MIRRORS : harmlessMirrors(examples, basis, random);
  const shared = {
    epochs: options.epochs ?? Math.max(DEFAULTS.epochs, Math.min(MOST_EPOCHS, Math.ceil(FEWEST_SHOWN / shapes.length))),
    hidden: options.hidden ?? DEFAULTS.hidden,
    dropout: options.dropout ?? DEFAULTS.dropout,
    signs: mirrors.map((mirror) => mirrorSigns(basis, mirror)),
    upright: triesPoses && standsUpright(examples, basis, random),
    noise,
  };
  const plan = (_: unknown, fold: number) => ({
    ...shared,
    ...holdOut(shapes, fold),
    seed: Math.floor(random() * 2 ** 32),
  });
  return { mirrors, plans: Array.from<unknown, NetworkPlan>({ length: NETWORKS }, plan) };
}
