import assert from 'node:assert/strict';
import { test } from 'node:test';
import { makePart } from '../src/demo/parts.ts';
import { keyOf } from '../src/gallery/key.ts';

test('parts from all over the family differ', () => {
  const numbers = Array.from({ length: 120 }, (_, i) => (i % 2 ? i : i * 39_366));
  assert.equal(new Set(numbers.map((number) => keyOf(makePart(number)))).size, numbers.length);
});

test('a part is a closed surface: each edge is walked once in each direction', () => {
  for (const number of [0, 1, 2]) {
    const { positions } = makePart(number);
    const corner = (i) =>
      Array.from(positions.subarray(3 * i, 3 * i + 3), (value) => Math.round(1000 * value) + 0).join();
    const edges = Array.from({ length: positions.length / 3 }, (_, i) => [
      corner(i),
      corner(i % 3 === 2 ? i - 2 : i + 1),
    ]);
    assert.deepEqual(
      edges.map((edge) => edge.join(' ')).sort(),
      edges.map((edge) => edge.toReversed().join(' ')).sort(),
    );
  }
});
