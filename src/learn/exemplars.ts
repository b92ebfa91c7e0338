import { innerProduct } from '../describe/orthogonal.ts';
import { sumOf } from '../geometry/measure.ts';
import { type Matrix, multiply, rowOf, solvePositive, zeros } from '../kernels/matrix.ts';

/** Remembered shapes, laid out to be searched. */
export interface Exemplars {
  /** A column for each. */
  exemplars: Matrix;
  squares: Float32Array;
}

/** Keeps a blend of neighbours from reaching far past them, as a share of their mean squared distance. */
const RIDGE = 0.1;

export function inColumns({ rows, columns: width, values }: Matrix, columns: number[]): Matrix {
  const picked = zeros(rows, columns.length);
  for (let row = 0, at = 0; row < rows; row++)
    for (const column of columns) picked.values[at++] = values[row * width + column];
  return picked;
}

/** Remembers the first row of each. */
export function exemplarsOf(shapes: Matrix[]): Exemplars {
  const exemplars = zeros(shapes[0].columns, shapes.length);
  const firsts = shapes.map((shape) => rowOf(shape, 0));
  for (const [j, row] of firsts.entries())
    for (let i = 0; i < row.length; i++) exemplars.values[i * shapes.length + j] = row[i];
  return { exemplars, squares: Float32Array.from(firsts, (row) => innerProduct(row, row)) };
}

/** To each exemplar from the nearest of a shape's `rows`, which are its orders of the axes, and which row that is. */
export function squaredDistances(known: Exemplars, rows: Matrix) {
  const products = multiply(rows, known.exemplars);
  const [squares, orders] = [new Float64Array(products.columns).fill(Infinity), new Uint8Array(products.columns)];
  for (let order = 0; order < rows.rows; order++) {
    const [row, own] = [rowOf(products, order), innerProduct(rowOf(rows, order), rowOf(rows, order))];
    for (let j = 0; j < row.length; j++) {
      const square = own + known.squares[j] - 2 * row[j];
      if (square < squares[j]) [squares[j], orders[j]] = [square, order];
    }
  }
  return { squares, orders };
}

/**
 * The root mean square difference from the best blend of the `count` nearest exemplars. A new shape of a known class
 * often lies between known ones, though near none.
 */
export function distanceTo(known: Exemplars, rows: Matrix, count: number, skips?: (j: number) => boolean): number {
  const { squares, orders } = squaredDistances(known, rows);
  const offered = [...squares.keys()].filter((j) => !skips?.(j));
  const nearest = offered.sort((a, b) => squares[a] - squares[b]).slice(0, count);
  if (count === 1) return Math.sqrt(Math.max(0, squares[nearest[0]]) / rows.columns);
  const offsets = zeros(nearest.length, rows.columns);
  for (const [k, j] of nearest.entries()) {
    const [row, offset] = [rowOf(rows, orders[j]), rowOf(offsets, k)];
    for (let i = 0; i < row.length; i++) offset[i] = known.exemplars.values[i * squares.length + j] - row[i];
  }
  const gram = Float64Array.from(multiply(offsets, offsets, { transposeB: true }).values);
  const ridge = (RIDGE * innerProduct(offsets.values, offsets.values)) / nearest.length;
  for (let k = 0; k < gram.length; k += nearest.length + 1) gram[k] += ridge;
  const weights = solvePositive(gram, new Array(nearest.length).fill(1));
  return weights ? 1 / Math.sqrt(sumOf(weights) * rows.columns) : 0;
}
