import { quantile } from '../../geometry/measure.ts';
import { gaussian, type Random } from '../../geometry/random.ts';
import { asMatrix, type Matrix, stackRows } from '../../kernels/matrix.ts';
import type { Validation } from '../../learn/classifier-plan.ts';
import { type Network, randomNetwork } from '../../learn/network.ts';
import { nn, np, trainNetworks } from '../../learn/trainer.ts';
import { codeOf, pairScore, type SiameseHead } from './head.ts';
import { fitStandard, standardise } from './standardise.ts';

/** The vector of one subset of one scan. */
export interface Example {
  id: string;
  scan: number;
  vector: Float32Array;
}

export interface SiameseOptions {
  /** Each is a fixed number of steps, since there are far more pairs than could be shown. */
  epochs?: number;
  /** The widths of the shared layers. */
  hidden?: number[];
  /** A zero in a vector stands for a missing value. */
  hasGaps: boolean;
}

const DEFAULTS = { epochs: 10, hidden: [128, 64] };
const [BATCH_PAIRS, STEPS_PER_EPOCH] = [128, 40];
const [LEARNING_RATE, WEIGHT_DECAY] = [2e-3, 0.3];
/** Added to the standardised vectors, so that the head cannot lean on the quirks of a few identities. */
const INPUT_NOISE = 0.3;
/** At the start, the log-odds of equal codes, and what each unit of their mean difference takes off. */
const START = { odds: 4, slope: 10 };
const VALIDATION_PAIRS = 20_000;

/** Draws a genuine pair, from two scans where the identity has them, or an impostor pair. */
function pairDrawer(examples: Example[], random: Random): (genuine: boolean) => [number, number] {
  const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)];
  const byId = new Map<string, number[]>();
  for (const [i, { id }] of examples.entries()) if (!byId.get(id)?.push(i)) byId.set(id, [i]);
  const groups = [...byId.values()];
  return (genuine) => {
    const own = Math.floor(random() * groups.length);
    const first = pick(groups[own]);
    if (!genuine) return [first, pick(groups[(own + 1 + Math.floor(random() * (groups.length - 1))) % groups.length])];
    const others = groups[own].filter((i) => examples[i].scan !== examples[first].scan);
    return [first, pick(others.length > 0 ? others : groups[own].filter((i) => i !== first))];
  };
}

/** Cross-entropy on equal numbers of genuine and impostor pairs. Each identity needs two examples. */
export async function trainSiamese(examples: Example[], options: SiameseOptions, random: Random): Promise<SiameseHead> {
  const { epochs = DEFAULTS.epochs, hidden = DEFAULTS.hidden, hasGaps } = options;
  const standard = fitStandard(
    examples.map(({ vector }) => vector),
    hasGaps,
  );
  const rows = examples.map(({ vector }) => standardise(standard, vector));
  const [inputs, width] = [rows[0].length, hidden[hidden.length - 1]];
  const noise = new Float32Array(256 * inputs).map(() => INPUT_NOISE * gaussian(random));
  const noisy = (i: number): Float32Array => {
    const at = Math.floor(random() * (noise.length - inputs));
    return rows[i].map((value, j) => value + noise[at + j]);
  };
  const draw = pairDrawer(examples, random);
  const isGenuine = Array.from({ length: BATCH_PAIRS }, (_, i) => i % 2 === 0);
  const signs = stackRows(isGenuine.map((genuine) => [genuine ? -1 : 1]));
  const batch = (): Matrix[] => [stackRows(isGenuine.flatMap((genuine) => draw(genuine).map(noisy))), signs];

  const judge = {
    weights: asMatrix(new Float32Array(width).fill(-START.slope / width), 1),
    biases: Float32Array.of(START.odds),
  };
  let networks: Network[] = [randomNetwork([inputs, ...hidden], random), [judge]];
  for await (const epoch of trainNetworks({
    networks,
    rows: [2 * BATCH_PAIRS, BATCH_PAIRS],
    epochs,
    stepsPerEpoch: STEPS_PER_EPOCH,
    learningRate: LEARNING_RATE,
    weightDecay: WEIGHT_DECAY,
    dropout: 0,
    random,
    batch,
    loss(run, [sides, sign]) {
      const opposed = np.array(Float32Array.of(1, -1), { shape: [1, 2, 1] });
      const difference = run(0, sides).reshape([BATCH_PAIRS, 2, width]).mul(opposed).sum(1);
      return nn.softplus(run(1, np.abs(difference)).mul(sign)).mean();
    },
  })) {
    networks = epoch.networks;
  }
  return { standard, shared: networks[0], judge: networks[1][0] };
}

/** Measures a head on balanced pairs of identities that it has not seen, and sets its threshold at their best impostor. */
export function validateSiamese(head: SiameseHead, examples: Example[], random: Random) {
  const codes = examples.map(({ vector }) => codeOf(head, vector));
  const draw = pairDrawer(examples, random);
  const [genuine, impostors] = [true, false].map((kind) =>
    Array.from({ length: Math.min(VALIDATION_PAIRS, examples.length ** 2) }, () => draw(kind)).map(([a, b]) =>
      pairScore(head, codes[a], codes[b]),
    ),
  );
  const chances = [...genuine, ...impostors.map((score) => 1 - score)];
  const validation: Validation = {
    samples: chances.length,
    accuracy: chances.filter((chance) => chance > 0.5).length / chances.length,
    loss: chances.reduce((sum, chance) => sum - Math.log(chance + Number.EPSILON), 0) / chances.length,
  };
  return { validation, threshold: Math.max(0.5, quantile(impostors, 1)) };
}
