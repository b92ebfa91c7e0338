// Decides how a classifier's networks will train, which they may do in other threads.
import { ALL_MIRRORS } from '../describe/cube-symmetry.ts';
import type { Arrangement } from '../describe/method.ts';
import type { Random } from '../geometry/random.ts';
import { type Basis, mirrorSigns } from './basis.ts';
import { type Examples, harmlessMirrors, standsUpright } from './examples.ts';
import type { Network } from './network.ts';
import type { PointNetwork } from './point-network.ts';
import type { HeldOut } from './scores.ts';
import type { Fold } from './split.ts';
import type { Epoch } from './trainer.ts';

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

/** Plain data that says how to train the networks of one fold. */
export interface NetworkPlan extends Required<HeadOptions>, Fold {
  /** The allowed mirrorings, and what each does to a row. */
  mirrors: number[];
  signs: Float32Array[];
  /** Whether the given order of a training shape's axes means something. */
  upright: boolean;
  /** How much noise to add to a row. */
  noise: number;
  seed: number;
}

export interface TrainedFold {
  network: Network;
  pointNetwork?: PointNetwork;
  history: Epoch[];
  heldOut: (HeldOut & { shape: number })[];
}

export function planClassifier(
  examples: Examples,
  folds: Fold[],
  basis: Basis,
  { noise }: Arrangement,
  options: HeadOptions,
  random: Random,
) {
  const triesPoses = examples.orders > 1;
  const mirrors = triesPoses ? ALL_MIRRORS : harmlessMirrors(examples, basis, random);
  const shared = {
    epochs:
      options.epochs ??
      Math.max(DEFAULTS.epochs, Math.min(MOST_EPOCHS, Math.ceil(FEWEST_SHOWN / examples.classes.length))),
    hidden: options.hidden ?? DEFAULTS.hidden,
    dropout: options.dropout ?? DEFAULTS.dropout,
    mirrors,
    signs: mirrors.map((mirror) => mirrorSigns(basis, mirror)),
    upright: triesPoses && standsUpright(examples, basis, random),
    noise,
  };
  return folds.map((fold): NetworkPlan => ({ ...shared, ...fold, seed: Math.floor(random() * 2 ** 32) }));
}
