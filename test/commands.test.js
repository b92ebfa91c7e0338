import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { COMMANDS } from '../src/cli/commands.ts';
import { encodePly } from '../src/formats/encode.ts';
import { bounds } from '../src/geometry/measure.ts';
import { moveShape, scaling } from '../src/geometry/transform.ts';
import * as library from '../src/index.ts';
import { readShape } from '../src/node/files/read.ts';
import { folderWith, shapeprint } from './cli.js';
import { part, partFiles, scanOf } from './parts.js';
import { inFile } from './stores.js';

const scaledScan = (...factors) => encodePly(moveShape(scanOf(0), scaling(...factors)));
const folder = folderWith({
  ...partFiles([0, 1, 3, 6], [0, 1, 3, 9]),
  'metres.ply': scaledScan(0.001),
  'tenfold.ply': scaledScan(10),
  'mirrored.ply': scaledScan(-1, 1, 1),
  'empty.ply': '',
});
const run = (...args) => shapeprint(args, folder);

before(() => {
  const { status, lines } = run('enroll', 'parts', '--json');
  assert.deepEqual(
    [status, lines.map(({ file, id }) => `${file} ${id}`)],
    [0, [0, 1, 3, 6].map((n) => `parts/p${n}.stl p${n}`)],
  );
});

test('every command has an example in its help, a function in the library and a section in the reference', () => {
  const reference = readFileSync(new URL('../docs/reference.md', import.meta.url), 'utf8');
  for (const name of Object.keys(COMMANDS)) {
    const { status, stdout } = run(name, '--help');
    assert.equal(status, 0);
    assert.match(stdout, new RegExp(`Example:\\n  shapeprint ${name}`));
    assert.ok(name in library, name);
    assert.ok(reference.includes(`## ${name}\n`), name);
  }
});

test('a wrong call ends with status 2 and one line', () => {
  for (const args of [
    ['identify'],
    ['identify', 'scans', '--top', '0'],
    ['identify', 'scans', '--unit', 'furlong'],
    ['identify', 'scans', '--gallery', 'none.db'],
    ['verify', 'scans/p0.ply'],
    ['verify', 'scans/p0.ply', '--id', 'nobody'],
    ['verify', 'scans/p0.ply', 'parts/p0.stl', '--deviation', 'scans/p0.ply'],
    ['evaluate', 'scans'],
  ]) {
    const { status, stdout, stderr } = run(...args);
    assert.deepEqual([status, stdout, stderr.split('\n').length], [2, '', 2], args.join(' '));
  }
});

test('identify answers in input order, past a bad file, and alike with any threads or company', () => {
  const { status, lines, stderr } = run('identify', 'empty.ply', 'scans', '--json', '--top', '3', '--threads', '2');
  assert.deepEqual([status, stderr], [2, 'empty.ply: the file is empty.\n']);
  assert.deepEqual(
    lines.map(({ id, error }) => error?.code ?? id),
    ['empty-file', 'p0', 'p1', 'p3', null],
  );
  assert.ok(lines.slice(1).every(({ candidates }) => candidates.length === 3));
  assert.deepEqual(run('identify', 'scans/p9.ply', 'scans/p3.ply', '--json', '--top', '3', '--threads', '1').lines, [
    lines[4],
    lines[3],
  ]);
});

test('the table says what was guessed, hinted or mirrored', () => {
  const [, metres, tenfold, mirrored] = run('identify', 'metres.ply', 'tenfold.ply', 'mirrored.ply').stdout.split('\n');
  assert.match(metres, /^metres\.ply +p0 .*scaled by 1000/);
  assert.match(tenfold, /\(unknown\).*would match p0 if scaled by 1\/10/);
  assert.match(mirrored, /\(unknown\).*mirror image/);
});

test("verify's exit status is its verdict, on two files or an id", () => {
  const status = (...args) => run('verify', ...args).status;
  assert.deepEqual([status('scans/p0.ply', 'parts/p0.stl'), status('scans/p0.ply', 'parts/p3.stl')], [0, 1]);
  assert.deepEqual([status('scans/p0.ply', '--id', 'p0'), status('scans/p0.ply', '--id', 'p3')], [0, 1]);
  assert.equal(status('metres.ply', 'parts/p0.stl', '--unit', 'mm'), 1, 'stated units are not second-guessed');
  const bad = run('verify', 'scans/p0.ply', 'empty.ply', '--json');
  assert.deepEqual([bad.status, bad.lines[0].file, bad.lines[0].error.code], [2, 'empty.ply', 'empty-file']);
});

test('a tolerance decides, and the deviation map lies on the reference', async () => {
  const [loose] = run(
    'verify',
    'scans/p0.ply',
    'parts/p0.stl',
    '--tolerance',
    '10',
    '--deviation',
    'map.ply',
    '--json',
  ).lines;
  assert.ok(loose.match && loose.rms < loose.p95 && loose.p95 <= loose.max && !('inspection' in loose));
  assert.equal(run('verify', 'scans/p0.ply', 'parts/p0.stl', '--tolerance', '0.001').status, 1);
  const [{ positions }, { min, max }] = [await readShape(join(folder, 'map.ply')), bounds(part(0).positions)];
  const outside = positions.filter((value, i) => value < min[i % 3] - loose.max || value > max[i % 3] + loose.max);
  assert.ok(outside.length < positions.length / 30, 'only noise and spikes lie off the model');
  assert.ok(readFileSync(join(folder, 'map.ply')).includes('property uchar red'));
});

test('evaluate measures members and strangers, in any rotation, and writes the scores', () => {
  const [found] = run(
    'evaluate',
    'scans',
    '--gallery',
    'shapeprint.db',
    '--rotate',
    '--scores',
    'scores.csv',
    '--json',
  ).lines;
  assert.deepEqual([found.rank1, found.eer, found.auc, found.strangers, found.strangersNamed], [1, 0, 1, 1, 0]);
  const [header, ...rows] = readFileSync(join(folder, 'scores.csv'), 'utf8').trim().split('\n');
  assert.deepEqual([header, rows.length], ['file,truth,id,genuine,rank,score', 16]);
  assert.match(rows[0], /^scans\/p0\.ply,p0,p0,1,1,0\.\d+$/);
  const { status, stdout } = run('evaluate', 'scans/p0.ply', 'empty.ply', '--gallery', 'shapeprint.db');
  assert.equal(status, 2);
  assert.match(stdout, /^rank-1 +100\.00% {2}\(\d/m);
});

test('evaluate refuses a probe that is enrolled', () => {
  const { status, stdout, stderr } = run('evaluate', 'parts', '--gallery', 'shapeprint.db', '--rotate');
  assert.deepEqual([status, stdout], [2, '']);
  assert.match(stderr, /parts\/p0\.stl: this very scan is enrolled/);
});

test('calibrate keeps the default on little evidence, and says why', async () => {
  writeFileSync(join(folder, 'tuned.db'), readFileSync(join(folder, 'shapeprint.db')));
  const tuned = (...args) => run(...args, '--gallery', 'tuned.db', '--json');
  const inUse = () => tuned('verify', 'scans/p0.ply', '--id', 'p0').lines[0].threshold;
  const usual = inUse();
  const tighten = () => inFile.query({ gallery: join(folder, 'tuned.db') }, 'update shapeprint set threshold = 0.75');
  await tighten();
  assert.match(tuned('calibrate', 'scans/p0.ply', '--far', '0.001').stderr, /too few pairs.* give 3\b/);
  assert.equal(inUse(), 0.75);
  const [{ threshold, reason }] = tuned('calibrate', 'scans', '--include', 'p[01].ply', '--far', '0.9').lines;
  assert.match(reason, /The default stays/);
  assert.deepEqual([threshold, inUse()], [usual, usual]);
  await tighten();
  tuned('calibrate', '--reset');
  assert.equal(inUse(), usual);
});

test('a table spells out control characters in a name', () => {
  const { stdout, stderr } = run(
    'enroll',
    'parts/p0.stl',
    'no\x1b[2Jfile.ply',
    '--gallery',
    'odd.db',
    '--id',
    'a\u202eb',
  );
  assert.match(stderr, /^no\\u001b\[2Jfile/);
  assert.match(stdout, /a\\u202eb/);
});

test('the demo shows a dent and a scene, and succeeds', () => {
  const { status, stdout } = shapeprint(['demo'], folderWith());
  assert.equal(status, 0);
  assert.match(stdout, /^1 +missing +-0\.[89]/m);
  assert.equal(stdout.match(/^demo.scene\.ply +(plate-007|bracket-008|tee-009) /gm).length, 4);
});

test('the demo names each scan but the stranger, and leaves files to go on with', () => {
  const empty = folderWith();
  const { status, lines } = shapeprint(['demo', '--json'], empty);
  assert.equal(status, 0);
  assert.deepEqual(
    lines.map(({ id }) => `demo/scans/${id ?? 'stranger'}.ply`),
    lines.map(({ file }) => file),
  );
  assert.equal(shapeprint(['verify', lines[0].file, `demo/parts/${lines[0].id}.stl`], empty).status, 0);
});
