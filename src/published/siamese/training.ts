import { quantile } from '../../geometry/measure.ts';
import { gaussian, type Random } from '../../geometry/random.ts';
import { asMatrix, stackRows, zeros } from '../../kernels/matrix.ts';
import { trainNetworks } from '../../learn/backpropagate.ts';
import { randomNetwork } from '../../learn/network.ts';
import { pairLoss, validationOf } from '../../learn/scores.ts';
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
  const groups = [...Map.groupBy(examples.keys(), (i) => examples[i].id).values()];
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

  const judge = {
    weights: asMatrix(new Float32Array(width).fill(-START.slope / width), 1),
    biases: Float32Array.of(START.odds),
  };
  const [shared, judges] = await trainNetworks([randomNetwork([inputs, ...hidden], random), [judge]], {
    epochs,
    stepsPerEpoch: STEPS_PER_EPOCH,
    learningRate: LEARNING_RATE,
    weightDecay: WEIGHT_DECAY,
    random,
    step(runShared, runJudge) {
      const pairs = isGenuine.map(draw);
      const sides = runShared(stackRows([0, 1].flatMap((side) => pairs.map((pair) => noisy(pair[side])))));
      const [codes, half] = [sides.outputs.values, BATCH_PAIRS * width];
      const difference = (i: number) => codes[i] - codes[(i + half) % codes.length];
      const judged = runJudge(
        asMatrix(
          new Float32Array(half).map((_, i) => Math.abs(difference(i))),
          width,
        ),
      );
      const [[loss, slopes], ofGaps] = [pairLoss(judged.outputs), zeros(BATCH_PAIRS, width)];
      judged.back(slopes, ofGaps);
      sides.back(
        asMatrix(
          codes.map((_, i) => Math.sign(difference(i)) * ofGaps.values[i % half]),
          width,
        ),
      );
      return loss;
    },
  });
  return { standard, shared, judge: judges[0] };
}

/** Measures a head on balanced pairs of identities that it has not seen, and finds their best impostor's score. */
export function validateSiamese(head: SiameseHead, examples: Example[], random: Random) {
  const codes = examples.map(({ vector }) => codeOf(head, vector));
  const draw = pairDrawer(examples, random);
  const [genuine, impostors] = [true, false].map((kind) =>
    Array.from({ length: Math.min(VALIDATION_PAIRS, examples.length ** 2) }, () => draw(kind)).map(([a, b]) =>
      pairScore(head, codes[a], codes[b]),
    ),
  );
  const validation = validationOf([...genuine, ...impostors.map((score) => 1 - score)]);
  return { validation, threshold: quantile(impostors, 1) };
}
