// The ids that paths give: one for each object, and never one for two.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import { encodePly, encodeStl } from '../src/formats/encode.ts';
import { seededRandom } from '../src/geometry/random.ts';
import { rotationAbout } from '../src/geometry/transform.ts';
import { enroll, gallery, identify } from '../src/index.ts';
import { folderWith, shapeprint } from './cli.js';
import { part, scanOf } from './parts.js';
import { npyOf } from './sample-files.js';
import { viewOf } from './scans.js';
import { box, cylinder, joined, posed, sampled, sphere, stretched, subdivided } from './solids.js';
import { STORES } from './stores.js';

const model = (number) => encodeStl(part(number));
const view = (number, angle, seed = 1) =>
  encodePly(viewOf(part(number), rotationAbout([1, 0, 0], angle), seededRandom(seed), { step: 0.7 }));
const [FRONT, BACK] = [0.5, 0.5 + Math.PI];

/** A folder of `files` and a gallery. `ids` enrolls paths in it, and gives each file's id or error code. */
function library(files, options = { gallery: join(folderWith(), 'g.db') }) {
  const [folder, warnings] = [folderWith(files), []];
  const run = (paths, more) =>
    enroll(
      [paths].flat().map((path) => join(folder, path)),
      { ...options, threads: 1, onWarning: (text) => warnings.push(text), ...more },
    );
  return {
    folder,
    options,
    warnings,
    run,
    ids: async (paths, more) => (await run(paths, more)).map(({ id, error }) => id ?? error.code),
    scans: async () =>
      (await gallery.scans([], options)).map(({ id, file }) => `${id} ${relative(folder, file)}`).sort(),
    write(path, bytes) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), bytes);
    },
  };
}

for (const [paths, given, expected] of [
  [['lib/A1/stl/A1.stl', 'lib/B2/stl/B2.stl'], 'lib', ['A1', 'B2']],
  [['lib/A1/stl/model.stl', 'lib/B2/stl/model.stl'], 'lib', ['A1', 'B2']],
  [['p/A1/model.stl', 'p/B2/model.stl'], undefined, ['A1', 'B2']],
  [['lib/pump/body.stl', 'lib/pump/lid.stl'], 'lib', ['body', 'lid']],
  [['lib/a/base.stl', 'lib/a/lid.stl', 'lib/b/base.stl', 'lib/b/top.stl'], 'lib', ['a/base', 'lid', 'b/base', 'top']],
].map(([paths, given, expected]) => [paths, given ?? paths, expected])) {
  test(`look-alike models at ${paths.join(' and ')} get ids of their own, and keep them`, async () => {
    const { ids, run, warnings } = library(Object.fromEntries(paths.map((path, i) => [path, model(i)])));
    assert.deepEqual(await ids(given), expected);
    assert.match(warnings[0], /2 different objects.*--id or --labels/);
    assert.deepEqual(
      (await run(given)).map(({ id, added }) => [id, added]),
      expected.map((id) => [id, false]),
    );
  });
}

test('a model that joins a library later is named as the others were', async () => {
  const { ids, write } = library({
    'lib/bricks/a.stl': model(0),
    'lib/bricks/b.stl': model(1),
    'lib/A/stl/m.stl': model(2),
    'lib/B/stl/m.stl': model(3),
  });
  assert.deepEqual(await ids('lib'), ['A', 'B', 'a', 'b']);
  write('lib/C/stl/m.stl', model(4));
  assert.deepEqual(await ids('lib'), ['A', 'B', 'C', 'a', 'b']);
  write('lib/bricks/c.stl', model(5));
  assert.deepEqual(await ids('lib', { include: 'c.stl' }), ['c']);
});

test('files of one object share its id, in whatever form and pose', async () => {
  const files = (name, number) => [
    [`lib/${name}/ply/${name}.ply`, encodePly(posed(part(number), 1))],
    [`lib/${name}/stl/${name}.stl`, model(number)],
  ];
  const pump = {
    'lib/pump/model.stl': model(6),
    'lib/pump/round.ply': encodePly(scanOf(6)),
    'lib/pump/side.ply': view(6, FRONT),
  };
  const { ids } = library({ ...Object.fromEntries([...files('A', 0), ...files('B', 1)]), ...pump });
  assert.deepEqual(await ids('lib'), ['A', 'A', 'B', 'B', 'pump', 'pump', 'pump']);
});

test('two designs are one object only if they coincide, in whatever unit and however finely meshed', async () => {
  const plate = box([60, 40, 10]);
  const { ids, write } = library({
    'lib/plate/a.stl': encodeStl(plate),
    'lib/plate/b.stl': encodeStl(stretched(subdivided(plate), 1 / 25.4, 1 / 25.4, 1 / 25.4)),
    'lib/rod/coarse.stl': encodeStl(cylinder(48, 10, 30)),
    'lib/rod/fine.stl': encodeStl(cylinder(96, 10, 30)),
  });
  assert.deepEqual(await ids('lib'), ['plate', 'plate', 'rod', 'rod']);
  write('next/plate.stl', encodeStl(joined(plate, box([0.5, 0.5, 0.5], [9, 9, 10]))));
  assert.deepEqual(await ids('next'), ['id-taken']);
});

test('beside two models, each scan goes with the one that it shows', async () => {
  const { ids } = library({
    'lib/kit/a.stl': model(0),
    'lib/kit/b.stl': model(10),
    'lib/kit/s1.ply': view(10, FRONT),
    'lib/kit/s2.ply': view(0, FRONT),
  });
  assert.deepEqual(await ids('lib'), ['a', 'b', 'b', 'a']);
});

test('a second model of the same name is refused, unless an id is given', async () => {
  const { ids, run, scans } = library({
    'a/part.stl': model(0),
    'b/part.stl': model(1),
    'c/part.stl': encodeStl(posed(part(0), 1)),
  });
  await run('a/part.stl');
  assert.match((await run('b/part.stl'))[0].error.message, /b.part\.stl: .*"part".*--replace.*--id/);
  assert.deepEqual(await scans(), ['part a/part.stl']);
  assert.deepEqual(await ids('c/part.stl'), ['part']);
  assert.deepEqual(await ids(['a', 'b'], { id: 'both' }), ['both', 'both']);
  assert.deepEqual(await ids(['a', 'b'], { idPattern: '^(pa)' }), ['pa', 'pa']);
});

test('of two models that race for a free id, one is refused', async () => {
  const { ids } = library({ 'a/part.stl': model(0), 'b/part.stl': model(1) });
  assert.deepEqual((await Promise.all([ids('a'), ids('b')])).flat().sort(), ['id-taken', 'part']);
});

test('the unlabelled shapes of one file do not become one object', async () => {
  const clouds = [box([3, 2, 1]), sphere(24)].flatMap((mesh) => [...sampled(mesh, 3000, 1).positions]);
  const { ids } = library({ 'set.npy': npyOf("'<f4'", [2, 3000, 3], Float32Array.from(clouds)) });
  assert.deepEqual(await ids('set.npy'), ['set', 'id-taken']);
  assert.deepEqual(await ids('set.npy', { id: 'one' }), ['one', 'one']);
});

const DAYS = {
  'day1/pump/back.ply': view(0, BACK),
  'day1/pump/front.ply': view(0, FRONT),
  'day2/pump/end.ply': view(0, 1.9, 2),
  'day2/pump/front.ply': view(0, FRONT, 2),
  'day3/pump/front.ply': view(11, FRONT),
};

test("a folder's partial scans share its id, and another folder's join only if one of them matches", async () => {
  const { ids, write } = library(DAYS);
  assert.deepEqual(await ids('day1', { include: 'front.ply' }), ['pump']);
  assert.deepEqual(await ids('day1', { include: 'back.ply' }), ['pump']);
  assert.deepEqual(await ids('day2'), ['pump', 'pump']);
  assert.deepEqual(await ids('day3'), ['id-taken']);
  write('other/pump.ply', view(11, FRONT));
  assert.deepEqual(await ids('other'), ['id-taken']);
  assert.deepEqual(await library(DAYS).ids('.'), ['day1/pump', 'day1/pump', 'day1/pump', 'day1/pump', 'day3/pump']);
});

for (const { name, skip, fresh } of STORES) {
  test(`${name}: a revised model takes the place of the old one, but a bad file of nothing`, { skip }, async () => {
    const { ids, run, scans, write, options, warnings } = library(
      { 'lib/pump/model.stl': model(0), 'lib/tee.stl': model(3) },
      await fresh(),
    );
    await run('lib');
    write('lib/pump/model.stl', model(1));
    assert.deepEqual(await ids('lib'), ['id-taken', 'tee']);
    assert.deepEqual(
      (await run('lib', { replace: true })).map(({ id, added, replaced }) => [id, added, replaced]),
      [
        ['pump', true, 1],
        ['tee', false, 0],
      ],
    );
    assert.deepEqual(
      (await identify([scanOf(1), scanOf(0)], options)).map(({ id }) => id),
      ['pump', null],
    );

    write('new/pump/a.stl', model(2));
    write('new/pump/b.stl', 'solid');
    await run('new', { replace: true });
    assert.deepEqual(await scans(), ['pump lib/pump/model.stl', 'pump new/pump/a.stl', 'tee lib/tee.stl']);
    assert.match(warnings.at(-1), /"pump" keeps its older scans/);
  });

  test(`${name}: one scan can be listed and taken out, and an export keeps where each came from`, {
    skip,
  }, async () => {
    const { folder, run, scans, options } = library(DAYS, await fresh());
    await run(['day1', 'day3'], { id: 'pump' });
    const copy = join(folderWith(), 'copy.db');
    await gallery.export(copy, options);
    const cli = (...args) => shapeprint(['gallery', ...args, '--json', '--gallery', options.gallery]);
    const { lines } = cli('scans', 'pump');
    assert.deepEqual(await gallery.scans('pump', { gallery: copy }), lines);
    const bad = lines.find(({ file }) => file.includes('day3'));
    await assert.rejects(gallery.remove('pump', { ...options, scan: [bad.scan, 'other'] }), { code: 'not-found' });
    await assert.rejects(gallery.scans('nobody', options), { code: 'unknown-id' });
    assert.deepEqual(cli('remove', 'pump', '--scan', bad.scan).lines, [{ id: 'pump', scans: 1 }]);
    await gallery.remove('pump', { ...options, scan: join(folder, 'day1/pump/back.ply') });
    assert.deepEqual(await scans(), ['pump day1/pump/front.ply']);
    assert.deepEqual(await gallery.check(options), { ok: true, scans: 1, damage: [] });
  });
}

test('a replaced revision keeps the id that was chosen for it, and no chosen id replaces a stranger', async () => {
  const { ids, scans, write } = library({
    'lib/A/stl/m.stl': model(0),
    'lib/B/stl/m.stl': model(1),
    'new/kit/B.stl': model(3),
    'new/kit/C.stl': model(4),
  });
  await ids('lib');
  write('lib/A/stl/m.stl', model(2));
  assert.deepEqual(await ids('lib', { replace: true, include: 'A/**' }), ['A']);
  assert.deepEqual(await ids('new', { replace: true }), ['kit/B', 'C']);
  assert.ok((await scans()).includes('B lib/B/stl/m.stl'));
});
