import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { shapeprint } from './cli.js';
import { needsShared, shared } from './shared.js';

function assertAgrees(found, expected, { tolerance, unit }) {
  assert.equal(found.error, undefined);
  assert.equal(found.points, expected.points);
  assert.equal(found.label, expected.label);
  assert.equal(found.unit, unit);
  if (expected.triangles) assert.equal(found.triangles, expected.triangles);
  if (expected.area) assert.ok(Math.abs(found.area / expected.area - 1) <= tolerance, `area ${found.area}`);
  const diagonal = Math.hypot(...expected.max.map((end, k) => end - expected.min[k]));
  for (const corner of ['min', 'max']) {
    const close = found[corner].every((value, k) => Math.abs(value - expected[corner][k]) <= tolerance * diagonal);
    assert.ok(close, `${corner} ${found[corner]}`);
  }
}

test('info agrees with independent readers on ordinary files', needsShared, async (t) => {
  const answers = JSON.parse(readFileSync(shared('formats/expected.json'), 'utf8'));
  const files = Object.keys(answers);
  const { status, lines } = shapeprint(['info', ...files, '--json'], shared('formats'));
  assert.equal(files.length, 103);
  assert.equal(status, 0);
  for (const [file, answer] of Object.entries(answers)) {
    await t.test(file, () => {
      const found = lines.filter((line) => line.file === file);
      const expected = answer.shapes ?? [answer];
      assert.equal(found.length, expected.length);
      for (const [i, shape] of expected.entries()) assertAgrees(found[i], shape, answer);
    });
  }

  await t.test('a search of their folder finds all but the landmarks, and nothing else', () => {
    const found = new Set(
      shapeprint(['info', '.', '--json'], shared('formats')).lines.map(({ file }) => file.slice(2)),
    );
    assert.deepEqual([...found].sort(), files.filter((file) => !file.endsWith('.lm3')).sort());
  });
});
