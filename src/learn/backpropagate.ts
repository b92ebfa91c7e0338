// Takes dense networks to the trainer.
import type { Random } from '../geometry/random.ts';
import { layerBackward } from '../kernels/layers.ts';
import { asMatrix, type Matrix, multiply, zeros } from '../kernels/matrix.ts';
import { type Network, runNetwork } from './network.ts';
import { type Schedule, startState, trainEpoch } from './trainer.ts';

/** Dropout masks are cut from one random strip, which costs far less than drawing each. */
const STRIP = 65536;

/** One run of a network. `back` takes the slopes of its outputs to its gradient, and to `ofInputs` if that is given. */
export interface Run {
  outputs: Matrix;
  back(slopes: Matrix, ofInputs?: Matrix): void;
}

/** Runs a network. One that is run in another way has its `gradient` filled in by the caller. */
type Runner = ((inputs: Matrix) => Run) & Record<'network' | 'gradient', Network>;

export interface Training extends Schedule {
  dropout?: number;
  random: Random;
  /** Runs each network once on a fresh batch, goes back through them, and gives the loss. */
  step(...runners: Runner[]): number;
  afterEpoch?(networks: Network[], loss: number): void;
}

export async function trainNetworks(start: Network[], training: Training): Promise<Network[]> {
  const { dropout = 0, random } = training;
  const numbers = start.flat().flatMap(({ weights, biases }) => [...weights.values, ...biases]);
  const state = startState(Float32Array.from(numbers));
  const networks = laidOver(state.parameters, start);
  const gain = 1 / (1 - dropout);
  const strip = new Float32Array(STRIP).map(() => (random() < dropout ? 0 : gain));

  function run(network: Network, gradient: Network, inputs: Matrix): Run {
    const seen = [inputs];
    const outputs = runNetwork(network, inputs, (hidden) => {
      const [{ values }, shift] = [hidden, Math.floor(random() * STRIP)];
      if (dropout) for (let i = 0; i < values.length; i++) values[i] *= strip[(i + shift) & (STRIP - 1)];
      seen.push(hidden);
    });
    function back(slopes: Matrix, ofInputs?: Matrix): void {
      for (let i = network.length - 1; i >= 0; i--) {
        const [{ rows, columns, values }, { weights, biases }] = [seen[i], gradient[i]];
        const earlier = i > 0 ? zeros(rows, columns) : ofInputs;
        const to = earlier && { slopes: earlier.values, totals: new Float32Array(), adds: false };
        layerBackward(seen[i], network[i].weights, { slopes: slopes.values }, weights.values, to);
        biases.set(multiply(asMatrix(new Float32Array(rows).fill(1), rows), slopes).values);
        if (i === 0 || !earlier) return;
        for (let j = 0; j < values.length; j++) earlier.values[j] *= gain * +(values[j] > 0);
        slopes = earlier;
      }
    }
    return { outputs, back };
  }

  for (let epoch = 0; epoch < training.epochs; epoch++) {
    await trainEpoch(state, training, epoch, (gradient) => {
      const runners = laidOver(gradient, start).map((slopes, n) =>
        Object.assign(run.bind(null, networks[n], slopes), { network: networks[n], gradient: slopes }),
      );
      return Float32Array.of(training.step(...runners));
    });
    training.afterEpoch?.(networks, state.progress[1]);
  }
  return networks;
}

/** Networks of the same sizes, whose numbers lie one after another in `values`. */
function laidOver(values: Float32Array, networks: Network[]): Network[] {
  let end = 0;
  const next = ({ length }: Float32Array): Float32Array => {
    end += length;
    return values.subarray(end - length, end);
  };
  return networks.map((network) =>
    network.map(({ weights, biases }) => ({
      weights: { ...weights, values: next(weights.values) },
      biases: next(biases),
    })),
  );
}
