// The steps of training a classifier that come before and after its networks, which may train in other threads.
import { ALL_MIRRORS } from '../describe/cube-symmetry.ts';
import type { Settings } from '../describe/method.ts';
import { ShapeprintError } from '../errors.ts';
import type { Random } from '../geometry/random.ts';
import { type Basis, mirrorSigns } from './basis.ts';
import type { ClassifierModel } from './classifier.ts';
import { byClass, type Examples, evenCoordinates, harmlessMirrors, standsUpright } from './examples.ts';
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
const WIDEST_LAYER = 4096;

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
  seed: number;
}

export interface TrainedNetwork {
  network: Network;
  history: Epoch[];
  heldOut: HeldOut[];
}

/** How single networks did on the shapes that they did not train on. */
export interface Validation {
  samples: number;
  accuracy: number;
  loss: number;
}

export function checkHead({ epochs = 1, hidden = [1], dropout = 0 }: HeadOptions): void {
  const refuse = (cause: string): never => {
    throw new ShapeprintError('bad-option', cause);
  };
  const isCount = (value: number): boolean => Number.isInteger(value) && value > 0;
  if (!isCount(epochs)) refuse(`--epochs must be a whole number above 0, not ${epochs}.`);
  if (!(dropout >= 0 && dropout < 1)) refuse(`--dropout must be at least 0 and below 1, not ${dropout}.`);
  if (hidden.length === 0 || !hidden.every((width) => isCount(width) && width <= WIDEST_LAYER)) {
    refuse(`--hidden must list layer widths from 1 to ${WIDEST_LAYER}, such as 512,256,128.`);
  }
}

/** What the scores of held-out shapes say about a classifier. */
export function calibrateClassifier(heldOut: HeldOut[]) {
  const temperature = fitTemperature(heldOut);
  const confidences = heldOut.map(({ scores }) => Math.max(...softmax(scores, temperature)));
  const validation = { samples: heldOut.length, accuracy: accuracyOf(heldOut), loss: lossOf(heldOut, temperature) };
  return { temperature, confidences, validation };
}

export function planClassifier(
  examples: Examples,
  basis: Basis,
  settings: Settings,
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
  };
  // Shapes stand in order of class, so each fold takes its share of every class and never the whole of one.
  const plans = Array.from(
    { length: NETWORKS },
    (_, fold): NetworkPlan => ({
      ...shared,
      training: shapes.filter((_, i) => i % FOLDS !== fold),
      validation: shapes.filter((_, i) => i % FOLDS === fold),
      seed: Math.floor(random() * 2 ** 32),
    }),
  );

  function assemble(labels: string[], trained: TrainedNetwork[]): { model: ClassifierModel; validation: Validation } {
    const heldOut = trained.flatMap((each) => each.heldOut);
    const networks = trained.map(({ network }) => network);
    const history = trained.map((each) => each.history);
    const { temperature, confidences, validation } = calibrateClassifier(heldOut);
    const novelty = fitNovelty(examples, evenCoordinates(basis), confidences, random);
    return {
      model: { task: 'classify', settings, labels, basis, mirrors, networks, temperature, novelty, history },
      validation,
    };
  }

  return { plans, assemble };
}
