import { type Matrix, multiply, solvePositive, stackRows } from '../../kernels/matrix.ts';

/** Brings vectors to a mean of zero and a mean square of one. */
export interface Standard {
  mean: Float32Array;
  scale: number;
  /** Only where a zero stands for a missing value: how the standardised values vary together. */
  covariance?: Matrix;
}

/** The variance of a value's own noise, which keeps a guess from trusting any one of them. */
const RIDGE = 0.1;

export function fitStandard(vectors: Float32Array[], hasGaps: boolean): Standard {
  const isKnown = (value: number): boolean => !hasGaps || value !== 0;
  const mean = vectors[0].map((_, j) => {
    const known = vectors.map((vector) => vector[j]).filter(isKnown);
    return known.reduce((sum, value) => sum + value / known.length, 0);
  });
  const centred = stackRows(vectors.map((vector) => vector.map((value, j) => (isKnown(value) ? value - mean[j] : 0))));
  const squares = centred.values.reduce((sum, value) => sum + value * value, 0);
  const scale = squares > 0 ? Math.sqrt(centred.values.length / squares) : 1;
  if (!hasGaps) return { mean, scale };
  const scatter = multiply(centred, centred, { transposeA: true });
  const values = scatter.values.map((value) => (value * scale ** 2) / centred.rows);
  return { mean, scale, covariance: { ...scatter, values } };
}

/** A missing value becomes what the known ones lead one to expect. One that training never saw counts as missing. */
export function standardise({ mean, scale, covariance }: Standard, vector: Float32Array): Float32Array {
  const standard = vector.map((value, j) => (value - mean[j]) * scale);
  if (!covariance) return standard;
  const isKnown = (j: number): boolean => vector[j] !== 0 && mean[j] !== 0;
  const known = [...vector.keys()].filter(isKnown);
  const between = (a: number, b: number): number => covariance.values[a * covariance.columns + b];
  const system = new Float64Array(known.length ** 2);
  for (const [row, a] of known.entries()) {
    for (let column = 0; column <= row; column++) system[row * known.length + column] = between(a, known[column]);
    system[row * known.length + row] += RIDGE;
  }
  const weights = solvePositive(
    system,
    known.map((j) => standard[j]),
  ) as Float64Array;
  return standard.map((value, j) =>
    isKnown(j) ? value : known.reduce((sum, k, i) => sum + between(j, k) * weights[i], 0),
  );
}
