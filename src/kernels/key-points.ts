import { type Matrix, WORK_BYTES, zeros } from './matrix.ts';
import { inPlace, kernels, output, scratch } from './runtime.ts';

/** Two dense layers of one width. */
type Encoder = { weights: Matrix; biases: Float32Array }[];

const arraysOf = (encoder: Encoder) =>
  encoder.flatMap(({ weights, biases }) => [weights.values, biases]) as [
    Float32Array,
    Float32Array,
    Float32Array,
    Float32Array,
  ];

/**
 * Runs `encoder` on the rows of `points`, which are `clouds` of one size. Each cloud gets a row: every channel's
 * largest value, and then its mean after a ReLU. `kept` gets the two layers' outputs, for `encodeBack`.
 */
export function encode(encoder: Encoder, points: Matrix, clouds: number, kept?: Float32Array[]): Matrix {
  const width = encoder[0].biases.length;
  const pooled = zeros(clouds, 2 * width);
  const [hidden, sums] = [0, 1].map((layer) => (kept ? output(kept[layer]) : scratch(4 * points.rows * width)));
  const sizes = [clouds, points.rows / clouds, points.columns, width] as const;
  kernels.encodeKeyPoints(
    points.values,
    ...sizes,
    ...arraysOf(encoder),
    hidden,
    sums,
    output(pooled.values),
    scratch(WORK_BYTES),
  );
  return pooled;
}

/** Takes the `slopes` of what `encode` gave back to `gradient`. */
export function encodeBack(
  encoder: Encoder,
  points: Matrix,
  { kept: [hidden, sums], pooled, slopes }: { kept: Float32Array[]; pooled: Matrix; slopes: Matrix },
  gradient: Encoder,
): void {
  const [count, width] = [points.rows / pooled.rows, encoder[0].biases.length];
  const [a, b, c, d] = arraysOf(gradient).map((array) => inPlace(array.fill(0)));
  const given = [encoder[1].weights.values, hidden, sums, pooled.values, slopes.values] as const;
  const work = [scratch(4 * count * width), scratch(WORK_BYTES)] as const;
  kernels.encodeKeyPointsBack(points.values, pooled.rows, count, points.columns, width, ...given, a, b, c, d, ...work);
}
