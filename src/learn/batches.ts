import { type Random, shuffled } from '../geometry/random.ts';
import { rowOf, zeros } from '../kernels/matrix.ts';
import type { Examples } from './examples.ts';

/** The share of each label's weight that is spread over all classes. */
const SMOOTHING = 0.1;
/** How often a shape is shown as it is, and not as one of its variants. */
const PLAIN_SHARE = 0.35;

/** Draws each step's shapes, and their targets, weighted so that all classes count alike. */
export function batchesOf(
  { classes, classCount, variants }: Examples,
  training: number[],
  size: number,
  random: Random,
) {
  const counts = new Array<number>(classCount).fill(0);
  for (const shape of training) counts[classes[shape]]++;
  let waiting: number[] = [];
  return () => {
    const targets = zeros(size, classCount);
    targets.values.fill(SMOOTHING / classCount / size);
    const drawn = Array.from({ length: size }, (_, i) => {
      if (waiting.length === 0) waiting = shuffled(training, random);
      const shape = waiting.pop() as number;
      const weight = training.length / classCount / counts[classes[shape]];
      rowOf(targets, i)[classes[shape]] += ((1 - SMOOTHING) * weight) / size;
      const isPlain = variants === 1 || random() < PLAIN_SHARE;
      return { shape, variant: isPlain ? 0 : 1 + Math.floor(random() * (variants - 1)) };
    });
    return { drawn, targets };
  };
}
