/** Adam's usual decay rates and floor. */
export const ADAM = { momentum: 0.9, smoothing: 0.99, epsilon: 1e-8 };
/** The share of the steps over which the learning rate rises. It then falls to zero along a cosine. */
const WARM_UP = 0.15;

const schedule = (progress: number): number =>
  progress < WARM_UP ? progress / WARM_UP : (1 + Math.cos((Math.PI * (progress - WARM_UP)) / (1 - WARM_UP))) / 2;

/** For a step counted from 1: its unbiased learning rate, and the share of each value that weight decay leaves. */
export function adamRates(
  step: number,
  steps: number,
  learningRate: number,
  weightDecay: number,
): [rate: number, kept: number] {
  const rate = learningRate * schedule((step - 0.5) / steps);
  return [(rate * Math.sqrt(1 - ADAM.smoothing ** step)) / (1 - ADAM.momentum ** step), 1 - rate * weightDecay];
}
