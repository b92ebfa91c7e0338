import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { asMatrix, multiply, rowOf, solvePositive } from '../src/kernels/matrix.ts';

const randomMatrix = (rows, columns, random) =>
  asMatrix(
    new Float32Array(rows * columns).map(() => gaussian(random)),
    columns,
  );

for (const seed of [1, 2, 3]) {
  test(`products of any size and layout equal brute force (seed ${seed})`, () => {
    const random = seededRandom(seed);
    for (let trial = 0; trial < 24; trial++) {
      const [rows, depth, columns] = [19, trial < 4 ? 1200 : 40, 35].map((most) => 1 + Math.floor(random() * most));
      const [transposeA, transposeB] = [trial % 2 === 1, trial % 4 > 1];
      const a = transposeA ? randomMatrix(depth, rows, random) : randomMatrix(rows, depth, random);
      const b = transposeB ? randomMatrix(columns, depth, random) : randomMatrix(depth, columns, random);
      const at = (matrix, transposed, i, j) => (transposed ? rowOf(matrix, j)[i] : rowOf(matrix, i)[j]);
      multiply(a, b, { transposeA, transposeB }).values.forEach((value, n) => {
        let sum = 0;
        for (let k = 0; k < depth; k++) {
          sum += at(a, transposeA, Math.floor(n / columns), k) * at(b, transposeB, k, n % columns);
        }
        assert.ok(Math.abs(value - sum) < 1e-3, `${rows} × ${depth} × ${columns}: ${value} for ${sum}`);
      });
    }
  });

  test(`a positive definite system is solved (seed ${seed})`, () => {
    const random = seededRandom(seed);
    const size = 20 + seed;
    const tall = randomMatrix(60, size, random);
    const square = multiply(tall, tall, { transposeA: true });
    const wanted = randomMatrix(3, size, random);
    const found = solvePositive(Float64Array.from(square.values), multiply(wanted, square).values);
    assert.ok(found.every((value, i) => Math.abs(value - wanted.values[i]) < 1e-4));
  });
}

test('a row of a product does not depend on the other rows', () => {
  const random = seededRandom();
  const [a, b] = [randomMatrix(9, 700, random), randomMatrix(700, 21, random)];
  assert.deepEqual(multiply(asMatrix(rowOf(a, 2), 700), b).values, rowOf(multiply(a, b), 2));
});

test('a system that is not positive definite has no solution', () => {
  assert.equal(solvePositive(Float64Array.of(1, 2, 2, 1), [1, 1]), undefined);
});
