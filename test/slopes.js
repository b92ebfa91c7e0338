import assert from 'node:assert/strict';
import { gaussian } from '../src/geometry/random.ts';
import { asMatrix } from '../src/kernels/matrix.ts';

export const normals = (rows, columns, random) =>
  asMatrix(
    new Float32Array(rows * columns).map(() => gaussian(random)),
    columns,
  );

/** The slope of `loss` along each of `values`, by central differences. */
export const slopesOf = (loss, values) =>
  values.slice().map((value, i) => {
    const [high, low] = [2e-3, -2e-3, 0].map((step) => {
      values[i] = value + step;
      return loss();
    });
    return (high - low) / 4e-3;
  });

export function assertClose(found, wanted, within) {
  assert.equal(found.length, wanted.length);
  for (const [i, value] of wanted.entries()) assert.ok(Math.abs(found[i] - value) < within, `${found[i]} for ${value}`);
}
