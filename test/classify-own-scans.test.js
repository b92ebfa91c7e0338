import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { encodePly } from '../src/formats/encode.ts';
import { centroid, lengthAt, quantile } from '../src/geometry/measure.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { moveShape, randomRotation, scaling } from '../src/geometry/transform.ts';
import { classify, evaluate, train } from '../src/index.ts';
import { stackRows } from '../src/kernels/matrix.ts';
import { distanceTo, exemplarsOf } from '../src/learn/exemplars.ts';
import { fitNovelty, noveltyOf } from '../src/learn/novelty.ts';
import { sizeOf } from '../src/learn/size.ts';
import { foldsOf, objectsOf } from '../src/learn/split.ts';
import { viewerOf } from '../src/learn/views.ts';
import { folderWith, shapeprint } from './cli.js';
import { familyShape } from './families.js';
import { viewOf } from './scans.js';
import { box, cylinder, joined, sampled, sphere } from './solids.js';

const QUICK = { hidden: [48], epochs: 30, subsamples: 0, cache: false };
const range = (length) => [...Array(length).keys()];
const shapesOf = (label, count, seed, options) =>
  range(count).map((i) => familyShape(label, seed + i, { points: 200, ...options }));

async function trained(shapes, options) {
  const [model, warnings] = [join(folderWith(), 'model'), []];
  const result = await train(shapes, { ...QUICK, out: model, onWarning: (text) => warnings.push(text), ...options });
  return { ...result, warnings: warnings.join('\n') };
}

/** Labels that mean nothing can only be learned by heart. */
const lots = (count) =>
  shapesOf('box', count, 0, { upright: true }).map((shape, i) => ({ ...shape, label: `lot ${i % 4}` }));

test('near copies fall on one side of the validation (seed 1)', async () => {
  const random = seededRandom(1);
  const copyOf = (shape) => ({ ...shape, positions: shape.positions.map((value) => value + 0.001 * gaussian(random)) });
  const { validation } = await trained(
    lots(60).flatMap((shape) => [shape, copyOf(shape), copyOf(shape)]),
    { pose: 'aligned' },
  );
  assert.ok(validation.accuracy < 0.6, `validation ${validation.accuracy}`);
});

test('the files of one object in --labels are held out together', async () => {
  const shapes = ['ball', 'ring'].flatMap((label) => shapesOf(label, 12, 0));
  const rows = shapes.map(({ label }, i) => `set/${i}.ply,${label},thing ${Math.floor(i / 4)}`);
  const folder = folderWith({
    ...Object.fromEntries(shapes.map((shape, i) => [`set/${i}.ply`, encodePly(shape)])),
    'labels.csv': ['file,label,Object', ...rows].join('\n'),
  });
  const { validation } = await trained(join(folder, 'set'), { labels: join(folder, 'labels.csv'), epochs: 1 });
  assert.equal(validation.samples, 8);
});

test('objects join through shared names and pairs, and no fold takes the whole of a class', () => {
  const objects = objectsOf([['a'], ['b', 'x'], ['c', 'x'], ['d'], ['e'], ['f']], [[0, 1]]);
  assert.deepEqual(
    objects.map((object) => objects.indexOf(object)),
    [0, 0, 0, 3, 4, 5],
  );
  const folds = foldsOf({ classes: [0, 0, 0, 1, 1, 1], classCount: 2 }, objects, 2, seededRandom());
  assert.deepEqual(
    folds.map(({ training, validation }) => [training.length, validation.length]),
    [
      [6, 0],
      [5, 1],
    ],
  );
});

test('a shape between known ones is nearer to their blend than one as far off to the side', () => {
  const known = exemplarsOf(
    [
      [-1, 0],
      [1, 0],
    ].map((point) => stackRows([point])),
  );
  const [between, aside] = [
    [0, 0],
    [1, 1],
  ].map((point) => [1, 2].map((count) => distanceTo(known, stackRows([point]), count)));
  assert.equal(between[0], aside[0]);
  assert.ok(between[1] < aside[1] / 3);
});

test('the limit passes about 95% of new known shapes, and more where left-out classes lie far off (seed 2)', () => {
  const random = seededRandom(2);
  const draw = (label, gap) => [stackRows([range(24).map((i) => gaussian(random) + (i === label ? gap : 0))])];
  const [crowded, apart] = [1, 30].map((gap) => {
    const shapes = range(256).map((i) => ({
      label: i % 2,
      rival: 1 - (i % 2),
      object: i,
      evidence: [draw(i % 2, gap)],
    }));
    const novelty = fitNovelty(shapes, range(24));
    assert.ok(gap === 1 || noveltyOf(novelty, { evidence: draw(2, gap) }, 0) > 1);
    return range(500).filter((i) => noveltyOf(novelty, { evidence: draw(i % 2, gap) }, i % 2) <= 1).length / 500;
  });
  assert.ok(crowded > 0.92 && crowded < 0.98 && apart > crowded + 0.015, `${crowded} and ${apart}`);
});

test('evaluate tells right from withheld, says what the model was trained on, and heeds --novelty', async () => {
  const shapes = ['ball', 'ring'].flatMap((label) => shapesOf(label, 8, 0));
  const { model } = await trained(shapes);
  const warnings = [];
  const some = [...shapes.slice(0, 3), ...shapesOf('ring', 2, 50)];
  const usual = await evaluate(some, { model, rotate: true, onWarning: (text) => warnings.push(text) });
  assert.deepEqual([usual.right, usual.split, usual.trainedOn], [1, 'all', 3]);
  assert.match(warnings[0], /trained on 3 of these 5 shapes/);
  const strict = await evaluate(some, { model, novelty: 0.01 });
  assert.deepEqual([strict.accuracy, strict.right, strict.wrong, strict.withheld], [1, 0, 0, 1]);

  const folder = folderWith({ m: readFileSync(model), 'set/test/ring/1.ply': encodePly(familyShape('ring', 9)) });
  assert.match(
    shapeprint('evaluate set --model m'.split(' '), folder).stdout,
    /the test side; the model was trained on none of them\nright/,
  );
  const [{ label, novelty }] = shapeprint('classify set --model m --novelty 0.01 --json'.split(' '), folder).lines;
  assert.deepEqual([label, novelty > 0.01], [null, true]);
  await assert.rejects(async () => await classify(some, { model, novelty: 0 }), /--novelty must be/);
});

const balls = (label, metres, count, seed) =>
  shapesOf('ball', count, seed).map((shape) => ({ ...moveShape(shape, scaling(metres)), label, unit: 'meter' }));

test('--size tells classes of one shape apart, converts units, and knows a size that no class has', async () => {
  const [pea] = balls('pea', 0.004, 1, 500);
  const inMillimetres = (shape) => ({ ...moveShape(shape, scaling(1000)), unit: 'millimeter' });
  const shapes = [...balls('melon', 0.1, 10, 0), ...balls('pea', 0.004, 10, 100).map(inMillimetres)];
  const { model, validation } = await trained(shapes, { size: true });
  assert.equal(validation.accuracy, 1);
  const tiny = { positions: moveShape(pea, scaling(0.01)).positions };
  const answers = await classify([pea, inMillimetres(pea), ...balls('melon', 0.1, 1, 600), tiny], {
    model,
    novelty: 1.5,
  });
  assert.deepEqual(
    answers.map(({ label }) => label),
    ['pea', 'pea', 'melon', null],
  );
  assert.deepEqual(
    answers.map(({ hint }) => hint?.scale > 80),
    [false, false, false, true],
  );
  assert.match(answers[3].hint.text, /times too small .* not the meter, give --unit/);
  await assert.rejects(trained(shapes, { size: true, task: 'match' }), /--size is for a classifier/);
});

test("neither a shape's place nor a stray point changes its size", () => {
  const { positions } = familyShape('ball', 1);
  const [near, far] = [positions, Float64Array.of(...positions.map((value) => value + 4e6), 0, 0, 0)];
  assert.ok(Math.abs(sizeOf({ positions: far }).radius / sizeOf({ positions: near }).radius - 1) < 1e-4);
});

test('training names --size and --pose aligned where they would help, and not elsewhere', async () => {
  const sized = await trained([...balls('melon', 0.1, 50, 0), ...balls('pea', 0.004, 50, 100)], { epochs: 2 });
  assert.match(sized.warnings, /^These classes differ in size.*--size\.$/);
  const standing = ['cone', 'ring'].flatMap((label) => shapesOf(label, 50, 0, { upright: true }));
  const sameSize = standing.map((shape, i) => moveShape(shape, scaling((1 + (i % 5)) / sizeOf(shape).radius)));
  assert.match((await trained(sameSize, { epochs: 2 })).warnings, /^These shapes share an upright.*--pose aligned\.$/);
});

test('a view of a mesh or of its cloud shows one side, at its true size (seed 3)', () => {
  const [ball, random] = [moveShape(sphere(24), scaling(50)), seededRandom(3)];
  for (const viewFrom of [ball, sampled(ball, 3000, 1)].map(viewerOf)) {
    const views = range(9).map(() => viewFrom(random).positions);
    const radii = views.map((view) =>
      quantile(
        range(view.length / 3).map((i) => lengthAt(view, i)),
        0.5,
      ),
    );
    const offsets = views.map((view) => Math.hypot(...centroid(view)));
    assert.ok(Math.abs(quantile(radii, 0.5) - 50) < 4, `radii ${radii}`);
    assert.ok(quantile(offsets, 0.5) > 25, `offsets ${offsets}`);
  }
});

test('--views learns from one mesh a class to name single views by another scanner (seed 4)', async () => {
  const random = seededRandom(4);
  const meshes = Object.entries({
    ball: moveShape(sphere(24), scaling(10)),
    rod: cylinder(16, 3, 40),
    angle: joined(box([20, 20, 3]), box([3, 20, 20])),
  }).map(([label, mesh]) => ({ ...mesh, label }));
  await assert.rejects(trained(meshes), /only one shape.*--views/);
  const { model, samples, validation } = await trained(meshes, { views: true, subsamples: 40 });
  assert.deepEqual([samples, validation.samples], [3, 24]);
  const scans = meshes.flatMap((mesh) =>
    range(4).map(() => ({ ...viewOf(mesh, randomRotation(random), random), label: mesh.label })),
  );
  const { accuracy, right } = await evaluate(scans, { model });
  assert.ok(accuracy > 0.9 && right > 0.8, `accuracy ${accuracy}, right ${right}`);
  await assert.rejects(trained(meshes, { views: true, method: 'pointnet' }), /--views is for/);
});
