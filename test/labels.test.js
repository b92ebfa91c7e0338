import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { findInputs } from '../src/node/files/inputs.ts';
import { findLabelled, labelOf } from '../src/node/files/labels.ts';
import { folderWith } from './cli.js';

const folderOf = (...paths) => folderWith(Object.fromEntries(paths.map((path) => [path, ''])));

const found = async (folder, options) => (await findInputs(folder, options)).map(({ file }) => relative(folder, file));

const labels = async (source, options = {}, split = undefined) =>
  (await findLabelled(source, options, split)).map((input) => input.error?.code ?? labelOf(input));

test('a folder is searched in name order, past other files, hidden files and links in a circle', async () => {
  const folder = folderOf('b/2.STL', 'b/._2.STL', 'a.ply', 'README.md', '.DS_Store', '.git/x.obj', 'c/face.lm3');
  symlinkSync(folder, join(folder, 'b/loop'));
  assert.deepEqual(await found(folder), ['a.ply', 'b/2.STL']);
});

test('--include matches a name or a path', async () => {
  const folder = folderOf('a/test/1.ply', 'a/train/2.ply', 'a/train/3.STL');
  assert.deepEqual(await found(folder, { include: '*.stl' }), ['a/train/3.STL']);
  assert.deepEqual(await found(folder, { include: '*/test/*' }), ['a/test/1.ply']);
  assert.deepEqual(await found(folder, { include: ['1.*', '**/train/*.ply'] }), ['a/test/1.ply', 'a/train/2.ply']);
  assert.equal((await findInputs(folder, { include: '*.obj' }))[0].error.code, 'not-found');
});

test('the label is the folder that holds the file, else its stem', async () => {
  const folder = folderOf('3001/model.stl', '3002.stl', '3003/Train/a.stl', 'test/3004.v2.ply.gz', 'x/3005/a.stl');
  assert.deepEqual(await labels(folder), ['3001', '3002', '3003', '3004.v2', '3005']);
  assert.deepEqual(await labels(join(folder, '3001/model.stl')), ['model']);
});

test('--id and --id-pattern name files, and a name that does not match is an error', async () => {
  const folder = folderOf('x/02463d452.ply', 'x/other.ply');
  assert.deepEqual(await labels(folder, { id: 'bracket' }), ['bracket', 'bracket']);
  assert.deepEqual(await labels(folder, { idPattern: '^(\\d+)d' }), ['02463', 'bad-data-set']);
  await assert.rejects(labels(folder, { idPattern: '(' }), { code: 'bad-option' });
  await assert.rejects(labels(folder, { id: 'a', idPattern: '(.)' }), { code: 'bad-option' });
});

test('a data set gives its own sides, in either nesting, and never one for the other', async () => {
  for (const paths of [
    ['bed/train/1.off', 'cup/test/2.off'],
    ['train/bed/1.off', 'test/cup/2.off'],
  ]) {
    const folder = folderOf(...paths);
    assert.deepEqual([await labels(folder, {}, 'train'), await labels(folder, {}, 'test')], [['bed'], ['cup']]);
  }
  assert.deepEqual(await labels(folderOf('bed/1.off', 'cup/2.off'), {}, 'test'), ['bed', 'cup']);
  const several = [folderOf('bed/train/1.off', 'bed/test/2.off'), folderOf('cup/3.off'), 'missing'];
  assert.deepEqual(await labels(several, {}, 'test'), ['bed', 'cup', 'missing']);
  await assert.rejects(labels(folderOf('bed/train/1.off'), {}, 'test'), /train files only/);
});

for (const [form, csv] of Object.entries({
  plain: 'file,label\nscans/a.ply,007\nscans/b.ply,"M6, long"\n',
  'saved by Excel': '\ufeffParts, 2024;\r\n;\r\nLabel;File\r\n007;scans\\a.ply\r\n;\r\nM6, long;scans\\b.ply\r\n',
  typed: 'note\t FILE \tlabel\n\nx\t./scans/a.ply \t 007\n\tscans/b.ply\tM6, long',
  'with spaces before quotes': 'file, label\n"scans/a.ply", "007"\nscans/b.ply, "M6, long"\n',
})) {
  test(`a list of labels, ${form}`, async () => {
    const folder = folderWith({ 'scans/a.ply': '', 'scans/b.ply': '', 'scans/c.ply': '', 'list.csv': csv });
    const options = { labels: join(folder, 'list.csv') };
    assert.deepEqual(await labels(join(folder, 'scans'), options), ['007', 'M6, long', 'bad-data-set']);
  });
}

test('a list of labels that cannot be trusted is refused', async () => {
  for (const [csv, cause] of [
    ['name,class\na.ply,x\n', /no row names the columns/],
    ['file,label\na.ply,x\na.ply,y\n', /row 3 calls a.ply "y"/],
    ['file,label\na.ply,"x\nb.ply,y\n', /quote/i],
    ['file,label\na.ply,M6, long\n', /row 2 has more cells/],
    [Buffer.from('file,label\na.ply,caf\xe9\n', 'latin1'), /not UTF-8/],
  ]) {
    const folder = folderWith({ 'a.ply': '', 'list.csv': csv });
    await assert.rejects(labels(folder, { labels: join(folder, 'list.csv') }), cause);
  }
});
