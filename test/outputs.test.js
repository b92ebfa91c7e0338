import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { demoFiles } from '../src/commands/demo.ts';
import { makePart } from '../src/demo/parts.ts';
import { encodePly } from '../src/formats/encode.ts';
import { augment, clean, demo, describe, duplicates, enroll, evaluate, train, verify } from '../src/index.ts';
import { checkOutputs } from '../src/node/files/outputs.ts';
import { folderWith, shapeprint } from './cli.js';
import { npyOf } from './sample-files.js';

const names = ['a/0', 'a/1', 'a/2', 'b/3', 'b/4', 'b/5'].map((name) => `${name}.ply`);
const parts = folderWith(Object.fromEntries(names.map((name, i) => [name, encodePly(makePart(i))])));
const part = join(parts, names[0]);
const gallery = join(folderWith(), 'parts.db');
await enroll(join(parts, names[1]), { gallery, id: 'a' });

/** Each output's name in a new folder, and a call that writes it. */
const WRITERS = {
  'clean.ply': (out, options) => clean(part, { out, ...options }),
  '0/0-1.ply': (out, options) => augment(part, { out: join(out, '../..'), subsamples: 1, points: 50, ...options }),
  'map.ply': (deviation, options) => verify(part, part, { deviation, ...options }),
  'vectors.csv': (out, options) => describe(part, { out, ...options }),
  'vectors.npy': (out, options) => describe(part, { out, ...options }),
  'names.files.csv': (out, options) => describe(part, { out: out.replace('.files.csv', '.npy'), ...options }),
  'copies.html': (report, options) => duplicates(part, { report, ...options }),
  'report.html': (report, options) => evaluate(part, { gallery, report, ...options }),
  'scores.csv': (scores, options) => evaluate(part, { gallery, scores, ...options }),
  'parts.model': (out, options) => train(parts, { out, epochs: 1, subsamples: 0, cache: false, ...options }),
};

for (const [name, write] of Object.entries(WRITERS)) {
  test(`${name} replaces its own kind, another file only by force, and a gallery never`, async () => {
    const theirs = name.endsWith('.npy')
      ? npyOf("'<f4'", [1, 1], Float32Array.of(1))
      : Buffer.from(encodePly(makePart(9)));
    const path = join(folderWith({ [name]: theirs }), name);
    await assert.rejects(async () => write(path), { code: 'bad-option', message: /--force/ });
    assert.deepEqual(readFileSync(path), theirs);
    await write(path, { force: true });
    assert.notDeepEqual(readFileSync(path), theirs);
    await write(path);
    copyFileSync(gallery, path);
    await assert.rejects(async () => write(path, { force: true }), /this is a gallery/);
    assert.deepEqual(readFileSync(path), readFileSync(gallery));
  });
}

test('an output of another kind is kept, and an empty file is not', async () => {
  const path = join(folderWith({ 'out.ply': '' }), 'out.ply');
  await clean(part, { out: path });
  await assert.rejects(verify(part, part, { deviation: path }), /is no deviation map/);
});

test('an input stays, whatever it is called and even by force', async () => {
  const folder = folderWith({ 'labels.csv': `file,label\n${part},a\n` });
  symlinkSync(part, join(folder, 'link.ply'));
  await assert.rejects(async () => clean(part, { out: join(folder, 'link.ply'), force: true }), /this is an input/);
  const labels = join(folder, 'labels.csv');
  await assert.rejects(evaluate(part, { gallery, labels, scores: labels, force: true }), /this is an input/);
});

test('the demo writes over its own files only', async () => {
  const files = demoFiles();
  const folder = folderWith(Object.fromEntries(files));
  const paths = [...files.keys()].map((path) => join(folder, path));
  checkOutputs({ 'demo file': paths }, [], {});
  writeFileSync(paths[3], 'solid mine');
  await assert.rejects(async () => demo(folder), /is no demo file/);
});

test('a report whose name was forgotten does not take the first model', () => {
  const folder = folderWith({ 'a.ply': readFileSync(part), 'b.ply': readFileSync(part) });
  const { status, stderr } = shapeprint(['duplicates', '--report', 'a.ply', 'b.ply'], folder);
  assert.match(stderr, /a\.ply: this exists, and is no duplicates report/);
  assert.deepEqual([status, readFileSync(join(folder, 'a.ply'))], [2, readFileSync(part)]);
  assert.equal(shapeprint(['duplicates', '--force', '--report', 'a.ply', 'b.ply'], folder).status, 0);
});
