import { cross } from '../geometry/transform.ts';
import { asMatrix, type Matrix, multiply, solvePositive, stackRows, zeros } from '../kernels/matrix.ts';
import { inPlace, kernels, output, scratch } from '../kernels/runtime.ts';
import { perSurface } from '../surface/derived.ts';
import type { Surface } from '../surface/surface.ts';

/** How two reliefs of one object may differ. Heights are first divided by `spreads`. */
export interface Variation {
  /** The usual difference at each disc that the modes do not account for. */
  spreads: Float32Array;
  /** One pattern of difference a row, each as large as it usually comes. */
  modes: Matrix;
}

/** What is left of each difference after the best fit of a variation. */
export interface Remainders {
  /** The robust size of the remainder, in spreads. */
  gaps: Float32Array;
  /** How much of each mode was used, a row for each relief. */
  amounts: Matrix;
}

/** In the template's radii: the usual gap between two scans of one object, and the usual error of a pose. */
const PLAIN_SPREAD = 0.007;
const POSE_ERROR = 0.05;
/** The loss narrows through these widths, in spreads, so that the fit settles on the part that agrees best. */
const WIDTHS = Float32Array.of(10, 7, 5, 4, 3, 2, 2, 1.5);
/** The mean robust weight that each step assumes. It converges for any value above a half. */
const MEAN_WEIGHT = 0.6;
/** Neighbouring discs err together, so this many count as one measurement. */
const DISCS_PER_MEASUREMENT = 4;

/** The change of height that each of the six small rigid motions makes, in the template's radii. */
export const rigidModes = ({ points, normals, cover }: Surface): Float32Array[] =>
  [0, 1, 2, 3, 4, 5].map((k) =>
    cover.map((_, i) => {
      const normal = normals.subarray(3 * i, 3 * i + 3);
      return POSE_ERROR * (k < 3 ? normal[k] : cross(points.subarray(3 * i, 3 * i + 3), normal)[k - 3]);
    }),
  );

/** With no training, only what is left of the pose may differ. */
export const rigidVariation = perSurface(
  (template): Variation => ({
    spreads: template.cover.map(() => PLAIN_SPREAD),
    modes: stackRows(rigidModes(template).map((mode) => mode.map((height) => height / PLAIN_SPREAD))),
  }),
);

/** Fits a variation to the difference between a probe's heights and each of `others`. */
export function compareReliefs(probe: Float32Array, others: Float32Array[], { spreads, modes }: Variation): Remainders {
  const [rows, columns] = [others.length, probe.length];
  const amounts = zeros(rows, modes.rows);
  const totals = new Float32Array(2 * rows);
  const reliefs = [probe, stackRows(others).values, rows, columns, spreads] as const;
  const schedule = [stepMatrix(probe, modes).values, WIDTHS, WIDTHS.length, DISCS_PER_MEASUREMENT] as const;
  const work = scratch(4 * (2 * columns + modes.rows));
  kernels.fitModes(...reliefs, modes.values, modes.rows, ...schedule, work, inPlace(amounts.values), output(totals));
  const gapOf = (row: number): number => Math.sqrt((totals[2 * row + 1] + 1) / (totals[2 * row] + 0.01) - 1);
  return { gaps: new Float32Array(rows).map((_, row) => WIDTHS[WIDTHS.length - 1] * gapOf(row)), amounts };
}

/** The inverse of a bound on every row's curvature, which therefore serves them all. */
function stepMatrix(probe: Float32Array, modes: Matrix): Matrix {
  const seen = asMatrix(modes.values.slice(), modes.columns);
  for (let i = 0; i < probe.length; i++) {
    if (Number.isNaN(probe[i])) for (let at = i; at < seen.values.length; at += probe.length) seen.values[at] = 0;
  }
  const identity = new Float64Array(modes.rows ** 2).map((_, i) => Number(i % (modes.rows + 1) === 0));
  const { values } = multiply(seen, seen, { transposeB: true });
  const curvature = identity.map((one, i) => MEAN_WEIGHT * values[i] + DISCS_PER_MEASUREMENT * one);
  return asMatrix(Float32Array.from(solvePositive(curvature, identity) ?? identity.fill(0)), modes.rows);
}
