// Trains PointNet. Every thread of a team runs `trainPointNet`, on state that they all share.
import type { PoseMode } from '../../describe/method.ts';
import { gaussian, type Random, randomIndices, seededRandom, shuffled } from '../../geometry/random.ts';
import { gatherPoints } from '../../geometry/sample.ts';
import { compose, IDENTITY, movePoints, randomRotation, scaling } from '../../geometry/transform.ts';
import { asMatrix, type Matrix, rowOf } from '../../kernels/matrix.ts';
import { accuracyOf, type HeldOut, lossOf } from '../../learn/scores.ts';
import type { Team } from '../../learn/team.ts';
import { type TrainerState, trainEpoch } from '../../learn/trainer.ts';
import { architectureOf, dropoutWidths, type Weights } from './architecture.ts';
import { type Batch, type Differentiate, infer } from './network.ts';
import { part } from './pass.ts';

const BATCH = 32;
/** Batches of large clouds shrink to this many points, which bounds a step's memory at about 1.5 GB. */
const BATCH_POINTS = 2 ** 18;
export const RATES = { learningRate: 2e-3, weightDecay: 0.05 };
/** The share of each label's weight that is spread over all classes. */
const SMOOTHING = 0.1;
/** The weight of a batch in the running statistics. */
const STATISTICS_RATE = 0.1;
/** All but this last share of the epochs see thinned clouds, which teach nearly as much in a fraction of the time. */
const FULL_SIZE_SHARE = 0.08;
const THINNED = { share: 1 / 8, fewest: 256 };
/** Training curves use at most this many batches of validation clouds. */
const CURVE_BATCHES = 4;

/** A random subset of a cloud: with a seed always the same one, else a fresh one each time. */
export interface Draw {
  cloud: number;
  seed?: number;
}

/** Plain data that says how to train. With the clouds, it decides every number of the result. */
export interface Plan {
  /** Each cloud's class, counted from 0. Clouds that are never shown have -1. */
  classes: number[];
  /** An epoch shows each entry once. */
  training: Draw[];
  validation: number[];
  points: number;
  pose: PoseMode;
  /** The most that each axis is stretched or shrunk by, and the deviation of the noise on each coordinate. */
  disturbance: { stretch: number; noise: number };
  epochs: number;
  dropout: number;
  seed: number;
}

/** All that changes in training, and so all that a checkpoint holds. */
export interface State extends Weights, TrainerState {
  /** For each epoch: the training loss, the validation loss and the validation accuracy. */
  curve: Float32Array;
}

export interface Trainer {
  team: Team;
  plan: Plan;
  clouds: Float32Array[];
  state: State;
  differentiate: Differentiate;
}

export const batchSize = ({ points, training }: Plan): number =>
  Math.min(BATCH, Math.floor(BATCH_POINTS / points), training.length);

export const stepsPerEpoch = (plan: Plan): number => Math.ceil(plan.training.length / batchSize(plan));

function pointsInEpoch({ points, epochs }: Plan, epoch: number): number {
  if (epoch >= Math.floor(epochs * (1 - FULL_SIZE_SHARE))) return points;
  return Math.min(points, Math.max(THINNED.fewest, Math.round(points * THINNED.share)));
}

/** The points of one cloud from each of the first `steps` steps, which is what the time goes by. */
export function workDone(plan: Plan, steps: number): number {
  const each = stepsPerEpoch(plan);
  let points = 0;
  for (let epoch = 0; epoch * each < steps; epoch++) {
    points += Math.min(each, steps - epoch * each) * pointsInEpoch(plan, epoch);
  }
  return points;
}

/** Random numbers depend only on the seed and the epoch, so a resumed run ends like an unbroken one. */
export async function trainPointNet(trainer: Trainer, epoch: number): Promise<void> {
  const { team, plan, state } = trainer;
  const random = seededRandom(plan.seed + epoch);
  const order = shuffled(plan.training, random);
  const [size, points] = [batchSize(plan), pointsInEpoch(plan, epoch)];
  const differentiate = (gradient: Float32Array, step: number) => {
    const shown = Array.from({ length: size }, (_, i) => order[(step * size + i) % order.length]);
    return learnFrom(trainer, drawBatch(trainer, shown, points, random() * 2 ** 32), gradient);
  };
  await trainEpoch(
    state,
    { ...RATES, epochs: plan.epochs, stepsPerEpoch: stepsPerEpoch(plan) },
    epoch,
    differentiate,
    team,
  );
  for (const _ of team.share(1)) state.curve[3 * epoch] = state.progress[1];
  validate(trainer, epoch, points);
}

/** Fills in a batch's gradient, and moves the running statistics. Returns each cloud's loss. */
export async function learnFrom({ team, state, differentiate }: Trainer, batch: Batch, gradient: Float32Array) {
  const [statistics, losses] = [team.array(state.statistics.length), team.array(batch.clouds.rows)];
  await differentiate(state, batch, { gradient, statistics, losses });
  for (const _ of team.share(1)) {
    for (let i = 0; i < statistics.length; i++) {
      state.statistics[i] += STATISTICS_RATE * (statistics[i] - state.statistics[i]);
    }
  }
  return losses;
}

/** `count` points of a draw of `size`. A cloud with too few points repeats them, which changes no maximum. */
export function drawPoints(
  cloud: Float32Array,
  size: number,
  seed: number,
  count = size,
  random?: Random,
): Float32Array {
  const subset = randomIndices(cloud.length / 3, size, seededRandom(seed));
  const drawn = random ? randomIndices(subset.length, count, random).map((i) => subset[i]) : subset;
  return gatherPoints(
    cloud,
    new Uint32Array(count).map((_, i) => drawn[i % drawn.length]),
  );
}

function drawBatch({ team, plan, clouds, state }: Trainer, shown: Draw[], points: number, seed: number): Batch {
  const rows = (columns: number): Matrix => asMatrix(team.array(shown.length * columns), columns);
  const masks = dropoutWidths(architectureOf(state.classes)).map((width) => rows(width).values);
  const batch = { clouds: rows(3 * points), targets: rows(state.classes), masks };
  const { stretch, noise } = plan.disturbance;
  for (const i of team.share(shown.length)) {
    const random = seededRandom(seed + i);
    const { cloud, seed: subset = random() * 2 ** 32 } = shown[i];
    const factor = (): number => stretch ** (2 * random() - 1);
    const turn = plan.pose === 'any' ? randomRotation(random) : IDENTITY;
    const moved = movePoints(
      drawPoints(clouds[cloud], plan.points, subset, points, random),
      compose(turn, scaling(factor(), factor(), factor())),
    );
    rowOf(batch.clouds, i).set(noise ? moved.map((value) => value + noise * gaussian(random)) : moved);
    rowOf(batch.targets, i).fill(SMOOTHING / state.classes)[plan.classes[cloud]] += 1 - SMOOTHING;
    for (const mask of masks) {
      const row = part(mask, shown.length, i);
      for (let j = 0; j < row.length; j++) row[j] = random() < plan.dropout ? 0 : 1 / (1 - plan.dropout);
    }
  }
  return batch;
}

function validate({ team, plan, clouds, state }: Trainer, epoch: number, points: number): void {
  const size = batchSize(plan);
  const watched = plan.validation.filter((_, i, all) => i % Math.ceil(all.length / size / CURVE_BATCHES) === 0);
  for (let first = 0; first < watched.length; first += size) {
    team.release();
    const shown = watched.slice(first, first + size);
    const batch = asMatrix(team.array(shown.length * 3 * points), 3 * points);
    for (const i of team.share(shown.length)) rowOf(batch, i).set(drawPoints(clouds[shown[i]], points, plan.seed));
    const { logits } = infer(state, batch, team);
    for (const _ of team.share(1)) {
      const heldOut = shown.map((cloud, i): HeldOut => ({ scores: [...rowOf(logits, i)], label: plan.classes[cloud] }));
      state.curve[3 * epoch + 1] += (lossOf(heldOut) * shown.length) / watched.length;
      state.curve[3 * epoch + 2] += (accuracyOf(heldOut) * shown.length) / watched.length;
    }
  }
}
