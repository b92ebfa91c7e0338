import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { measureClassifier } from '../src/evaluate/classifier.ts';
import { encodePly } from '../src/formats/encode.ts';
import { moveShape, scaling } from '../src/geometry/transform.ts';
import { classify, describe, evaluate, train } from '../src/index.ts';
import { decodeModel, encodeModel } from '../src/learn/model-file.ts';
import { fitTemperature } from '../src/learn/scores.ts';
import { pruneCache } from '../src/node/files/feature-cache.ts';
import { CLI, folderWith, shapeprint } from './cli.js';
import { cosine, familyShape } from './families.js';

const LABELS = ['ball', 'box', 'cone'];
const QUICK = { hidden: [32], epochs: 40, subsamples: 2, cache: false };

const shapesOf = (labels, count, firstSeed, options) =>
  labels.flatMap((label, n) =>
    Array.from({ length: count }, (_, i) => familyShape(label, firstSeed + 100 * n + i, options)),
  );

const filesOf = (shapes, pathOf) =>
  Object.fromEntries(shapes.map((shape, i) => [pathOf(shape.label, i), encodePly(shape)]));

const cwd = folderWith({
  ...filesOf(shapesOf(LABELS, 20, 0), (label, i) => `set/${label}/train/${i}.ply`),
  ...filesOf(shapesOf(LABELS, 5, 1000), (label, i) => `set/${label}/test/${i}.ply`),
});
const [set, model] = [join(cwd, 'set'), join(cwd, 'set.model')];
const newModel = () => join(folderWith(), 'new.model');
let trained;

before(async () => {
  trained = await train(set, { ...QUICK, out: model });
});

test('a model learns from the train folders and names turned test shapes', async () => {
  assert.deepEqual([trained.labels, trained.samples], [LABELS, 60]);
  const { samples, accuracy, unknown } = await evaluate(set, { model, rotate: true });
  assert.deepEqual([samples, accuracy], [15, 1]);
  assert.ok(unknown <= 1 / 15);
  const { history } = decodeModel(readFileSync(model), model);
  assert.ok(history.every((curve) => curve.length === QUICK.epochs && curve.at(-1).loss < curve[0].loss));
});

test('a shape unlike every class has no label, but still has its likeliest classes', async () => {
  for (const { label, top, novelty } of await classify(shapesOf(['ring'], 3, 0), { model })) {
    assert.deepEqual([label, top.length, novelty > 1], [null, 3, true]);
    assert.ok(top[0].probability < 0.5);
    assert.ok(Math.abs(top.reduce((sum, { probability }) => sum + probability, 0) - 1) < 1e-6);
  }
});

test('validation is on shapes that a network did not learn, so meaningless labels do badly', async () => {
  const shapes = shapesOf(['box'], 100, 0).map((shape, i) => ({ ...shape, label: `lot ${i % 4}` }));
  const out = newModel();
  const { validation } = await train(shapes, { ...QUICK, hidden: [64], pose: 'aligned', subsamples: 0, out });
  assert.ok(validation.accuracy < 0.6, `validation ${validation.accuracy}`);
  assert.ok((await evaluate(shapes, { model: out })).accuracy > 0.8);
});

test("a model's temperature softens its probabilities", async () => {
  const [decoded, shape] = [decodeModel(readFileSync(model)), familyShape('box', 3000)];
  const [[usual], [warm]] = await Promise.all(
    [1, 8].map((times) =>
      classify(shape, { model: encodeModel({ ...decoded, temperature: times * decoded.temperature }) }),
    ),
  );
  assert.ok(warm.top[0].probability < usual.top[0].probability - 0.1);
});

test("a model's vectors are closer within a class than between classes", async () => {
  const [a, b, other] = (await describe(shapesOf(['box', 'cone'], 2, 2000), { model })).map(({ vector }) => vector);
  assert.ok(cosine(a, b) > cosine(a, other));
});

test('neither threads nor a cold, warm or damaged cache change a model, and the seed does', async () => {
  const [cache, out, shapes] = [folderWith(), newModel(), shapesOf(LABELS, 2, 0)];
  const bytes = async (options) => {
    await train(shapes, { ...QUICK, epochs: 2, out, ...options });
    return readFileSync(out);
  };
  const wanted = await bytes({ threads: 1 });
  assert.ok(wanted.equals(await bytes({ cache, threads: 2 })));
  const [damaged, ...others] = readdirSync(cache).map((name) => join(cache, name));
  const written = () => others.map((path) => statSync(path).mtimeMs);
  const times = written();
  writeFileSync(damaged, readFileSync(damaged).fill(0, 100, 200));
  assert.ok(wanted.equals(await bytes({ cache })));
  assert.deepEqual([others.length, written()], [5, times]);
  assert.ok(!wanted.equals(await bytes({ cache, seed: 2 })));
  writeFileSync(join(cache, 'notes.txt'), 'mine');
  pruneCache(cache, 0);
  assert.deepEqual(readdirSync(cache), ['notes.txt']);
});

test('with --pose aligned, a shape is told from the same one upside down', async () => {
  const cones = (count, seed) =>
    shapesOf(['cone'], count, seed, { upright: true }).flatMap((shape) => [
      shape,
      { ...moveShape(shape, scaling(1, -1, -1)), label: 'funnel' },
    ]);
  const out = newModel();
  await train(cones(10, 0), { ...QUICK, pose: 'aligned', out });
  assert.equal((await evaluate(cones(4, 50), { model: out })).accuracy, 1);
  assert.ok((await evaluate(cones(10, 50), { model: out, rotate: true })).accuracy < 0.8);
});

test('elm learns aligned shapes from subsamples', async () => {
  const [labels, out] = [['ball', 'cone', 'ring'], newModel()];
  await train(shapesOf(labels, 16, 0, { upright: true }), {
    ...QUICK,
    method: 'elm',
    nodes: 32,
    probes: 2048,
    pose: 'aligned',
    out,
  });
  const { accuracy } = await evaluate(shapesOf(labels, 15, 50, { upright: true }), { model: out });
  assert.ok(accuracy > 0.8, `accuracy ${accuracy}`);
});

test('the commands train on two shapes a class, pass over a bad file, classify and evaluate', () => {
  const files = filesOf(shapesOf(['ring', 'box'], 2, 0), (label, i) => `few/${label}/${i}.ply`);
  const folder = folderWith({
    ...files,
    'few/box/cut.ply': files['few/box/2.ply'].subarray(0, 500),
    'new.ply': encodePly(familyShape('ring', 9)),
  });
  const run = shapeprint('train few --out m --hidden 16,8 --epochs 30 --no-cache --json'.split(' '), folder);
  assert.deepEqual([run.status, run.lines[0].samples, run.lines[0].failures.length], [2, 4, 1]);
  assert.match(run.stderr, /cut\.ply/);
  const [{ top }] = shapeprint('classify new.ply --model m --top 1 --json'.split(' '), folder).lines;
  assert.deepEqual(
    top.map(({ label }) => label),
    ['ring'],
  );
  assert.match(
    shapeprint('evaluate few --model m'.split(' '), folder).stdout,
    /#2 ring +100\.0% +0\.0% +0\.0% +100\.0% +\. +2/,
  );
});

test('a data set that cannot be learned is refused, and the earlier model stays', async () => {
  const earlier = readFileSync(model);
  for (const shapes of [shapesOf(['box'], 3, 0), shapesOf(LABELS, 2, 0).slice(1)]) {
    await assert.rejects(train(shapes, { ...QUICK, out: model }), { code: 'bad-data-set', message: /only one/ });
  }
  await assert.rejects(train(set, { ...QUICK, out: join(set, 'ball/train/0.ply') }), /this is an input/);
  for (const out of [cwd, join(model, 'below')]) {
    await assert.rejects(train(set, { ...QUICK, out, onProgress: assert.fail }), { code: 'write-failed' });
  }
  await assert.rejects(train(set, { ...QUICK, out: model, dropout: 1 }), /--dropout/);
  assert.ok(earlier.equals(readFileSync(model)));
});

test('Ctrl-C during training leaves the earlier model and no other file', async () => {
  const folder = folderWith({ m: 'earlier' });
  const args = ['train', set, '--out', join(folder, 'm'), '--epochs', '1000000', '--subsamples', '0', '--no-cache'];
  const child = spawn(process.execPath, [CLI, ...args]);
  child.stderr.on('data', (text) => /training/.test(text) && child.kill('SIGINT'));
  await once(child, 'exit');
  assert.deepEqual([readdirSync(folder), readFileSync(join(folder, 'm'), 'utf8')], [['m'], 'earlier']);
});

test('a missing, foreign, damaged, newer or outdated model gets one line that names it', () => {
  const bytes = readFileSync(model);
  const decoded = decodeModel(bytes, model);
  const changed = (at, value) => Buffer.from(bytes).fill(value, at, at + 1);
  const cases = {
    foreign: ['ply\n', /not a shapeprint model/],
    cut: [bytes.subarray(0, 4000), /cut short/],
    flipped: [changed(bytes.length - 9, ~bytes.at(-9)), /damaged/],
    newer: [changed(16, 99), /newer shapeprint/],
    outdated: [
      encodeModel({ ...decoded, settings: { ...decoded.settings, version: 0 } }),
      /version 0 of the field method/,
    ],
    matcher: [encodeModel({ ...decoded, task: 'match' }), /--task match/],
    missing: [undefined, /no such file/],
  };
  for (const [name, [contents, message]] of Object.entries(cases)) {
    const { status, stderr } = shapeprint(
      ['classify', set, '--model', name],
      folderWith(contents && { [name]: contents }),
    );
    assert.equal(status, 2);
    assert.match(stderr, new RegExp(`^${name}: .*\n$`));
    assert.match(stderr, message);
  }
});

test('calibration makes a probability match how often it is right', () => {
  const heldOut = Array.from({ length: 1000 }, (_, i) => ({ scores: [6, 0], label: Number(i % 10 === 0) }));
  assert.ok(Math.abs(1 / (1 + Math.exp(-6 / fitTemperature(heldOut))) - 0.9) < 0.01);
});

test('the measures count the first guess, and list the surest mistakes first', () => {
  const answer = (file, truth, guess, probability, label = guess) => ({
    file,
    truth,
    label,
    top: [{ label: guess, probability }],
  });
  const answers = [
    answer('1', 'a', 'a', 0.9, null),
    answer('2', 'a', 'b', 0.6),
    answer('3', 'c', 'a', 0.8),
    answer('4', 'b', 'b', 1),
  ];
  const measures = measureClassifier(answers, ['a', 'b']);
  assert.deepEqual([measures.accuracy, measures.balancedAccuracy, measures.unknown], [0.5, 0.5, 0.25]);
  assert.deepEqual(
    [measures.right, measures.wrong, measures.withheld, measures.classes[0].right],
    [0.25, 0.5, 0.25, 0],
  );
  assert.deepEqual(measures.confusion, {
    labels: ['a', 'b', 'c'],
    counts: [
      [1, 1, 0],
      [0, 1, 0],
      [1, 0, 0],
    ],
  });
  assert.deepEqual(
    measures.mistakes.map(({ file }) => file),
    ['3', '2'],
  );
  assert.ok(Math.abs(measures.calibrationError - (0.1 + 0.6 + 0.8) / 4) < 1e-9);
});

test('running a model needs neither Node nor jax-js', () => {
  const modules = new Set([import.meta.resolve('../src/methods.ts')]);
  const packages = new Set();
  for (const module of modules) {
    for (const [, name] of readFileSync(new URL(module), 'utf8').matchAll(/^import [^']*'(.+)';$/gm)) {
      if (name.startsWith('.')) modules.add(new URL(name, module).href);
      else packages.add(name);
    }
  }
  assert.ok(modules.size > 10);
  assert.deepEqual(
    [...packages].filter((name) => /^node:|jax/.test(name)),
    [],
  );
});
