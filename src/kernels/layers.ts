import { type Matrix, WORK_BYTES } from './matrix.ts';
import { inPlace, kernels, output, scratch } from './runtime.ts';

/** Rows of sums. With a `norm` (rows of means, scales and shifts) they stand for their batch norm and ReLU. */
export interface Sums extends Matrix {
  norm?: Float32Array;
}

/** Where the slopes of some `Sums` go. With a norm, `totals` gets what the norm's own slopes need. */
export interface Slopes {
  slopes: Float32Array;
  totals: Float32Array;
}

/** The points that the kernel searches at once, and the scores that it keeps of each. */
const [SEARCHED, SCORE_BYTES] = [1024, 128];

const work = scratch(WORK_BYTES);
const operands = ({ values, norm, rows, columns }: Sums) => [values, norm ?? 0, rows, columns] as const;
const optional = (array?: Float32Array) => (array ? output(array) : 0);

export function activate(sums: Sums, activations: Float32Array): void {
  kernels.activateRows(...operands(sums), output(activations));
}

/** Takes the slopes of activations back through their ReLU. */
export function gate({ values, norm, rows, columns }: Sums, { slopes, totals }: Slopes): void {
  kernels.gateSlopes(inPlace(slopes), values, norm ?? 0, rows, columns, output(totals));
}

/** `moments` gets each column's mean, then its sum of squared deviations. */
export function layerForward(inputs: Sums, weights: Matrix, sums: Float32Array, moments?: Float32Array): void {
  kernels.layerForward(...operands(inputs), weights.values, weights.columns, output(sums), optional(moments), work);
}

export function layerBackward(
  inputs: Sums,
  weights: Matrix,
  from: { sums?: Float32Array; slopes: Float32Array; pull?: Float32Array },
  weightSlopes?: Float32Array,
  to?: Slopes & { adds: boolean },
): void {
  kernels.layerBackward(
    ...operands(inputs),
    to ? weights.values : 0,
    weights.columns,
    from.sums ?? 0,
    from.pull ?? 0,
    from.slopes,
    optional(weightSlopes),
    to ? (to.adds ? inPlace : output)(to.slopes) : 0,
    Number(to?.adds ?? 0),
    optional(to?.totals),
    scratch(inputs.values.byteLength),
    work,
  );
}

/** `weights` has a row for each channel, and `packed` half as many numbers. */
export function packSearchWeights(weights: Matrix, gains: Float32Array, packed: Float32Array): void {
  kernels.packSearchWeights(weights.values, gains, weights.columns, weights.rows, output(packed));
}

/** `sums` has a row for each cloud of the inputs, and `winners` is opaque. `moments` gets the activated inputs' mean, then their scatter matrix. */
export function poolForward(
  inputs: Sums,
  { weights, gains, packed }: { weights: Matrix; gains: Float32Array; packed: Float32Array },
  { sums, winners, moments }: { sums: Float32Array; winners: Float32Array; moments?: Float32Array },
): void {
  kernels.poolForward(
    ...operands(inputs),
    sums.length / weights.rows,
    weights.values,
    gains,
    packed,
    weights.rows,

    output(sums),
    output(winners),
    optional(moments),
    scratch((SEARCHED + 4) * (SCORE_BYTES + 4 * (inputs.columns + 1))),
    work,
  );
}

export function poolBackward(
  inputs: Sums,
  weights: Matrix,
  from: { winners: Float32Array; slopes: Float32Array; scales: Float32Array; spread: Float32Array },
  weightSlopes: Float32Array,
  to: Slopes,
): void {
  kernels.poolBackward(
    ...operands(inputs),
    from.slopes.length / weights.rows,
    weights.values,
    weights.rows,
    from.winners,
    from.slopes,
    from.scales,
    from.spread,
    output(weightSlopes),
    output(to.slopes),
    output(to.totals),
    scratch(inputs.values.byteLength),
    work,
  );
}

type AdamRates = [rate: number, kept: number, momentum: number, smoothing: number, epsilon: number];

/** Changes the values and their two running averages. */
export function adamUpdate([values, means, squares, slopes]: Float32Array[], rates: AdamRates): void {
  kernels.adamUpdate(inPlace(values), inPlace(means), inPlace(squares), slopes, values.length, ...rates);
}
