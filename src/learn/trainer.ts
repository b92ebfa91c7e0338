// AdamW on a cosine schedule, which trains every network here. A team's threads all run it on the state that they share.
import { meanOf } from '../geometry/measure.ts';
import { adamUpdate } from '../kernels/layers.ts';
import { SOLO } from './team.ts';

/** Adam's usual decay rates and floor. */
const [MOMENTUM, SMOOTHING, EPSILON] = [0.9, 0.99, 1e-8];
/** The share of the steps over which the learning rate rises. It then falls to zero along a cosine. */
const WARM_UP = 0.15;
/** Parameters updated in one job. */
const UPDATED = 32768;

export interface Schedule {
  epochs: number;
  stepsPerEpoch: number;
  learningRate: number;
  weightDecay: number;
}

/** One point of a training curve. */
export interface Epoch {
  loss: number;
  validationLoss?: number;
  validationAccuracy?: number;
}

/** All that the trainer changes. `progress` holds the steps done, and this epoch's mean loss. */
export type TrainerState = Record<'parameters' | 'means' | 'squares' | 'progress', Float32Array>;

export function startState(parameters: Float32Array): TrainerState {
  const [means, squares, progress] = [parameters.length, parameters.length, 2].map((size) => new Float32Array(size));
  return { parameters, means, squares, progress };
}

/** `differentiate` fills in the gradient of a fresh batch, and gives that batch's losses. */
export async function trainEpoch(
  { parameters, means, squares, progress }: TrainerState,
  { epochs, stepsPerEpoch, learningRate, weightDecay }: Schedule,
  epoch: number,
  differentiate: (gradient: Float32Array, step: number) => Float32Array | Promise<Float32Array>,
  team = SOLO,
): Promise<void> {
  for (let step = 0; step < stepsPerEpoch; step++) {
    team.release();
    const gradient = team.array(parameters.length);
    const losses = await differentiate(gradient, step);
    const done = epoch * stepsPerEpoch + step + 1;
    const rate = learningRate * rateAt((done - 0.5) / (epochs * stepsPerEpoch));
    const unbiased = (rate * Math.sqrt(1 - SMOOTHING ** done)) / (1 - MOMENTUM ** done);
    for (const job of team.share(Math.ceil(parameters.length / UPDATED))) {
      const some = [parameters, means, squares, gradient].map((all) =>
        all.subarray(job * UPDATED, (job + 1) * UPDATED),
      );
      adamUpdate(some, [unbiased, 1 - rate * weightDecay, MOMENTUM, SMOOTHING, EPSILON]);
    }
    for (const _ of team.share(1)) progress.set([done, (step * progress[1] + meanOf(losses)) / (step + 1)]);
  }
}

const rateAt = (share: number): number =>
  share < WARM_UP ? share / WARM_UP : (1 + Math.cos((Math.PI * (share - WARM_UP)) / (1 - WARM_UP))) / 2;
