import { type Matrix, rowOf } from '../kernels/matrix.ts';

/** A row that keeps less than this share of its length lay in the span of the rows before it. */
const DEPENDENT = 1e-5;

export function innerProduct(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Makes the rows orthonormal in place, each against those before it. Dependent rows become zero. */
export function orthonormalise(matrix: Matrix): Matrix {
  const rows = Array.from({ length: matrix.rows }, (_, i) => rowOf(matrix, i));
  for (const [i, row] of rows.entries()) {
    const before = Math.sqrt(innerProduct(row, row));
    for (let j = 0; j < i; j++) {
      const other = rows[j];
      const shared = innerProduct(row, other);
      for (let k = 0; k < row.length; k++) row[k] -= shared * other[k];
    }
    const length = Math.sqrt(innerProduct(row, row));
    for (let k = 0; k < row.length; k++) row[k] = length > DEPENDENT * before ? row[k] / length : 0;
  }
  return matrix;
}
