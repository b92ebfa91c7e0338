import { inPlace, kernels, output, scratch } from './runtime.ts';

/** Row-major float32 values. */
export interface Matrix {
  rows: number;
  columns: number;
  values: Float32Array;
}

/** One panel of the kernel's depth, and one buffered row. */
export const WORK_BYTES = 32 * 513;

/** Views `values` as rows of `columns` numbers. */
export const asMatrix = (values: Float32Array, columns: number): Matrix => ({
  rows: values.length / columns,
  columns,
  values,
});

export const zeros = (rows: number, columns: number): Matrix => ({
  rows,
  columns,
  values: new Float32Array(rows * columns),
});

/** A view of one row. */
export const rowOf = ({ columns, values }: Matrix, row: number): Float32Array =>
  values.subarray(row * columns, (row + 1) * columns);

export function stackRows(rows: ArrayLike<number>[]): Matrix {
  const matrix = zeros(rows.length, rows[0]?.length ?? 0);
  for (const [i, row] of rows.entries()) matrix.values.set(row, i * matrix.columns);
  return matrix;
}

/** a × b, either side transposed on request. A row of the result does not depend on the other rows of `a`. */
export function multiply(a: Matrix, b: Matrix, { transposeA = false, transposeB = false } = {}): Matrix {
  const [rows, depth, ...aSteps] = stepsOf(a, transposeA);
  const [bDepth, columns, ...bSteps] = stepsOf(b, transposeB);
  if (depth !== bDepth) throw new RangeError(`Cannot multiply ${rows} × ${depth} by ${bDepth} × ${columns}.`);
  const product = zeros(rows, columns);
  const operands = [a.values, ...aSteps, b.values, ...bSteps] as const;
  kernels.multiplyMatrices(...operands, rows, depth, columns, output(product.values), scratch(WORK_BYTES));
  return product;
}

/** Rows, columns, and the step to the next of each. */
const stepsOf = ({ rows, columns }: Matrix, transposed: boolean): [number, number, number, number] =>
  transposed ? [columns, rows, 1, columns] : [rows, columns, columns, 1];

/**
 * Solves `matrix` × x = b for each b laid end to end in `sides`. Only the lower triangle is read.
 * Returns undefined when the matrix is not positive definite.
 */
export function solvePositive(matrix: Float64Array, sides: ArrayLike<number>): Float64Array | undefined {
  const size = Math.sqrt(matrix.length);
  const solutions = Float64Array.from(sides);
  return kernels.solveCholesky(matrix, size, inPlace(solutions), solutions.length / size) ? solutions : undefined;
}
