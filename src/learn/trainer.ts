// The functions of jax-js consume their arguments; `.ref` keeps an array for another use.
import { defaultDevice, init, jit, nn, numpy as np, tree, valueAndGrad } from '@jax-js/jax';
import type { Random } from '../geometry/random.ts';
import { asMatrix, type Matrix } from '../kernels/matrix.ts';
import { ADAM, adamRates } from './adam.ts';
import type { Network } from './network.ts';

export { nn, np };

const { momentum: MOMENTUM, smoothing: SMOOTHING, epsilon: EPSILON } = ADAM;
/** Dropout masks are cut from one random strip, which costs far less than drawing each. */
const STRIP_SLACK = 65536;

/** Runs the network at a place in `Training.networks`, with dropout. Use each network once: stack the rows it needs. */
export type Run = (network: number, inputs: np.Array) => np.Array;

export interface Training {
  networks: Network[];
  /** How many rows each network is run on in a step. */
  rows: number[];
  epochs: number;
  stepsPerEpoch: number;
  learningRate: number;
  weightDecay: number;
  dropout: number;
  random: Random;
  /** The next step's data, of the same sizes every time. */
  batch(): Matrix[];
  loss(run: Run, batch: np.Array[]): np.Array;
}

/** One point of a training curve. */
export interface Epoch {
  loss: number;
  validationLoss?: number;
  validationAccuracy?: number;
}

const tensor = ({ values, rows, columns }: Matrix): np.Array =>
  np.array(values as Float32Array<ArrayBuffer>, { shape: [rows, columns] });

/** Trains with AdamW, and yields the networks and their mean loss after each epoch. */
export async function* trainNetworks(training: Training): AsyncGenerator<{ networks: Network[]; loss: number }> {
  await init('wasm');
  defaultDevice('wasm');
  const { networks, epochs, stepsPerEpoch } = training;
  const nextMasks = dropoutMasks(training);
  const step = jit(adamStep(training));
  let values = networks
    .flat()
    .flatMap(({ weights, biases }) => [weights, asMatrix(biases, biases.length)])
    .map(tensor);
  let [means, squares] = [0, 1].map(() => values.map(({ shape }) => np.zeros(shape)));
  try {
    for (let epoch = 0, done = 1; epoch < epochs; epoch++) {
      let total = 0;
      for (let i = 0; i < stepsPerEpoch; i++, done++) {
        const rates = adamRates(done, epochs * stepsPerEpoch, training.learningRate, training.weightDecay).map(
          (value) => tensor(asMatrix(Float32Array.of(value), 1)),
        );
        let loss: np.Array;
        [loss, values, means, squares] = step(values, means, squares, rates, nextMasks(), training.batch().map(tensor));
        total += loss.dataSync()[0];
      }
      const trained = values.map((value) => (value.ref.dataSync() as Float32Array).slice());
      const layer = ({ biases }: Network[0]) => ({
        weights: asMatrix(trained.shift() as Float32Array, biases.length),
        biases: trained.shift() as Float32Array,
      });
      yield { networks: networks.map((network) => network.map(layer)), loss: total / stepsPerEpoch };
    }
  } finally {
    tree.dispose([values, means, squares]);
    step.dispose();
  }
}

/** Makes a mask for each hidden layer of each network. */
function dropoutMasks({ networks, rows, dropout, random }: Training): () => np.Array[][] {
  const widths = networks.map((network) => network.slice(0, -1).map(({ biases }) => biases.length));
  const longest = Math.max(...rows) * Math.max(0, ...widths.flat());
  const strip = new Float32Array(longest + STRIP_SLACK).map(() => (random() < dropout ? 0 : 1 / (1 - dropout)));
  const cut = (count: number, width: number): np.Array => {
    const start = Math.floor(random() * STRIP_SLACK);
    return tensor(asMatrix(strip.subarray(start, start + count * width), width));
  };
  return () => widths.map((hidden, n) => hidden.map((width) => cut(rows[n], width)));
}

type Tensors = np.Array[];

function adamStep({ networks, loss }: Training) {
  const lossOf = (values: Tensors, masks: Tensors[], batch: Tensors): np.Array => {
    const run: Run = (n, inputs) => {
      const first = 2 * networks.slice(0, n).flat().length;
      return networks[n].reduce((rows, _, i) => {
        const sums = np.matmul(rows, values[first + 2 * i]).add(values[first + 2 * i + 1]);
        return i < masks[n].length ? nn.relu(sums).mul(masks[n][i]) : sums;
      }, inputs);
    };
    return loss(run, batch);
  };
  return (
    values: Tensors,
    means: Tensors,
    squares: Tensors,
    [rate, kept]: Tensors,
    masks: Tensors[],
    batch: Tensors,
  ) => {
    const [value, gradients] = valueAndGrad(lossOf)(tree.ref(values), masks, batch);
    const nextMeans = gradients.map((slope, i) => means[i].mul(MOMENTUM).add(slope.ref.mul(1 - MOMENTUM)));
    const nextSquares = gradients.map((slope, i) => squares[i].mul(SMOOTHING).add(np.square(slope).mul(1 - SMOOTHING)));
    const nextValues = values.map((old, i) =>
      old.mul(kept.ref).sub(nextMeans[i].ref.mul(rate.ref).div(np.sqrt(nextSquares[i].ref).add(EPSILON))),
    );
    tree.dispose([rate, kept]);
    return [value, nextValues, nextMeans, nextSquares] as [np.Array, Tensors, Tensors, Tensors];
  };
}
