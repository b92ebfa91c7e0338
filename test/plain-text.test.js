import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseShapes } from '../src/formats/index.ts';
import { Scanner } from '../src/formats/parsing/scanner.ts';
import { memorySource } from '../src/formats/source.ts';
import { seededRandom } from '../src/geometry/random.ts';
import { pcdHeader } from './sample-files.js';

/** Numbers as programs print them. One in `unusualStep` is beyond the kernel, which leaves it to the scanner. */
function numerals(count, unusualStep, random) {
  const oneOf = (...choices) => choices[Math.floor(random() * choices.length)];
  const digits = (most) => `${Math.floor(random() * 10 ** Math.ceil(random() * most))}`;
  return Array.from({ length: count }, (_, i) =>
    i % unusualStep === unusualStep - 1
      ? oneOf('1.5D3', '2,5', '1e-30', '0.12345678901234', '12345678901')
      : oneOf('', '-', '+') +
        oneOf(digits(9), `${digits(9)}.`, `.${digits(9)}`, `${digits(9)}.0${digits(8)}`) +
        oneOf('', '', `e${digits(1)}`, `E-0${digits(1)}`, `e+${digits(1)}`),
  );
}

function scanned(words) {
  const scanner = new Scanner(memorySource(Buffer.from(words.join('\n'))));
  return Float64Array.from(words, () => scanner.nextNumber());
}

const grouped = (items, size) =>
  Array.from({ length: items.length / size }, (_, i) => items.slice(size * i, size * (i + 1)));

const read = async (text, name) => (await parseShapes(Buffer.from(text), name)).shapes[0];

for (const [seed, [unusualStep, lineEnd]] of [
  [Infinity, '\n'],
  [20_011, '\r\n'],
  [7, '\r'],
].entries()) {
  test(`rows and facets give the scanner's own numbers, over several windows (seed ${seed})`, async () => {
    const words = numerals(9 * 6000, unusualStep, seededRandom(seed));
    const [points, wanted] = [grouped(words, 3), scanned(words)];

    const header = pcdHeader(points.length, 'ascii').replace(/FIELDS.*COUNT 1 1 1/s, 'FIELDS z label x y rgb');
    const rows = points.map(
      ([x, y, z], i) => ` ${z}\tleaf  ${x} ${y} 7${i % 5000 === 4999 ? `${lineEnd}# 1 2 3 4` : ''}`,
    );
    assert.deepEqual((await read(header + rows.join(lineEnd), 'a.pcd')).positions, wanted);

    const table = points.map((point) => `${point.join(' ')} 0 0 1`.replaceAll(',', '.'));
    const fromTable = (await read(`x y z nx ny nz${lineEnd}${table.join(lineEnd)}`, 'a.xyz')).positions;
    // A table's unusual rows are left to the engine, whose last bit may differ.
    assert.ok(wanted.every((value, i) => Math.abs(fromTable[i] - value) <= 1e-15 * Math.abs(value)));

    const vertices = points.map((point) => `VERTEX ${point.join(' ')}`);
    const facets = grouped(vertices, 3).map((three) => ['facet normal 0 0 1', 'outer loop', ...three, 'endloop']);
    const { positions, triangles } = await read(['solid vase', ...facets.flat(), 'endsolid'].join(lineEnd), 'a.stl');
    assert.deepEqual(positions, wanted);
    assert.deepEqual([...triangles], [...points.keys()]);
  });
}

test('a facet of four corners among plain ones is split, and one of two is reported on its line', async () => {
  const corners = ['0 0 0', '1 0 0', '1 1 0', '0 1 0'].map((point) => `vertex ${point}\n`);
  const stl = (...sizes) =>
    `solid\n${sizes.map((size) => `loop\n${corners.slice(0, size).join('')}endloop\n`).join('')}endsolid`;
  assert.deepEqual([...(await read(stl(3, 4, 3), 'a.stl')).triangles], [0, 1, 2, 3, 4, 5, 3, 5, 6, 7, 8, 9]);
  await assert.rejects(read(stl(3, 2, 3), 'a.stl'), /on line 10, a facet has fewer than three corners/);
});
