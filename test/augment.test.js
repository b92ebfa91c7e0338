import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readShape } from '../src/node/files/read.ts';
import { folderWith, shapeprint } from './cli.js';

/** A hundred points whose x says which they are and whose y says which scan they are from. */
const cloud = (scan) => Array.from({ length: 100 }, (_, i) => `v ${i} ${scan} ${i % 7}\n`).join('');

const dataSet = () =>
  folderWith({
    'in/ann/train/a.obj': cloud(1),
    'in/ann/train/b.obj': cloud(2),
    'in/ann/test/c.obj': cloud(3),
    'in/bob/train/d.obj': cloud(4),
  });

test("type 1 takes an identity's scans in turn, and type 2 uses each alike", () => {
  const folder = dataSet();
  const counts = (type) =>
    shapeprint(['augment', 'in', '--out', type, '--type', type, '--subsamples', '5', '--json'], folder).lines.map(
      ({ written }) => written.length,
    );
  assert.deepEqual(counts('1'), [5, 3, 2, 5]);
  assert.deepEqual(counts('2'), [5, 5, 5, 5]);
  assert.ok(readdirSync(join(folder, '2/test/ann')).every((name) => name.startsWith('c-')));
});

test('a subset is half of its own scan, differs from the next, and repeats with the seed', async () => {
  const folder = dataSet();
  for (const out of ['one', 'two']) shapeprint(['augment', 'in', '--out', out, '--subsamples', '2'], folder);
  const { positions } = await readShape(join(folder, 'one/train/bob/d-1.ply'));
  assert.equal(new Set(positions.filter((_, i) => i % 3 === 0)).size, 50);
  assert.ok(positions.every((value, i) => i % 3 !== 1 || value === 4));
  const bytes = (path) => readFileSync(join(folder, path));
  assert.notDeepEqual(bytes('one/train/bob/d-1.ply'), bytes('one/train/bob/d-2.ply'));
  assert.deepEqual(bytes('one/train/bob/d-2.ply'), bytes('two/train/bob/d-2.ply'));
});

test('a label cannot lead out of the output folder, and two scans cannot share a name', () => {
  const folder = folderWith({
    'in/x/a.obj': cloud(1),
    'list.csv': 'file,label\nin/x/a.obj,../up\n',
    'more/x/a.obj': cloud(2),
  });
  const { status, lines } = shapeprint(['augment', 'in', '--out', 'out', '--labels', 'list.csv', '--json'], folder);
  assert.deepEqual([status, lines[0].error.code], [2, 'bad-data-set']);
  assert.match(shapeprint(['augment', 'in', 'more', '--out', 'out'], folder).stderr, /two inputs/);
  assert.deepEqual(readdirSync(folder).sort(), ['in', 'list.csv', 'more']);
});
