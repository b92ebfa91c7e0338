import { gaussian, type Random } from '../geometry/random.ts';
import { asMatrix, type Matrix, multiply } from '../kernels/matrix.ts';

export interface Layer {
  /** A row for each input. */
  weights: Matrix;
  biases: Float32Array;
}

/** Dense layers with a ReLU between each and the next. */
export type Network = Layer[];

/** A network with `widths[0]` inputs and `widths.at(-1)` outputs. */
export const randomNetwork = (widths: number[], random: Random): Network =>
  widths.slice(1).map((outputs, i) => ({
    weights: asMatrix(
      new Float32Array(widths[i] * outputs).map(() => gaussian(random) / Math.sqrt(2 * widths[i])),
      outputs,
    ),
    biases: new Float32Array(outputs),
  }));

/** The last layer's outputs for each row of `inputs`. `onHidden` may change each hidden layer's. */
export function runNetwork(network: Network, inputs: Matrix, onHidden?: (outputs: Matrix) => void): Matrix {
  return network.reduce((rows, { weights, biases }, i) => {
    const outputs = multiply(rows, weights);
    const { values, columns } = outputs;
    const isHidden = i < network.length - 1;
    for (let row = 0; row < values.length; row += columns) {
      for (let j = 0; j < columns; j++) {
        const sum = values[row + j] + biases[j];
        // Half of x + |x| is the ReLU without a branch, which would be guessed wrong half the time.
        values[row + j] = isHidden ? (sum + Math.abs(sum)) / 2 : sum;
      }
    }
    if (isHidden) onHidden?.(outputs);
    return outputs;
  }, inputs);
}
