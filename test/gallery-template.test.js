import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openGallery } from '../src/gallery/open.ts';
import { RANKED_WHOLE } from '../src/gallery/search.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { moveShape, randomRotation } from '../src/geometry/transform.ts';
import { enroll, gallery, identify, train, verify } from '../src/index.ts';
import { decodeModel, encodeModel } from '../src/learn/model-file.ts';
import { openSearch } from '../src/node/galleries/open.ts';
import { reliefsOn } from '../src/retrieve/relief.ts';
import { prepareSurface } from '../src/surface/surface.ts';
import { folderWith } from './cli.js';
import { part, scanOf } from './parts.js';
import { needsPostgres, onServer, queryFile, STORES } from './stores.js';

const SIDE = 70;
const SHEETS = 13;

/** A range scan of one of a family of bumpy domes that differ a little everywhere. */
function sheet(number, scan = 0) {
  const [own, noise] = [seededRandom(number), seededRandom(100 * scan + number + 1000)];
  const bumps = Array.from({ length: 12 }, () => [own() - 0.5, own() - 0.5, 0.03 * gaussian(own)]);
  const all = [[0, 0, 0.3], [0.25, 0.1, 0.2], [-0.1, 0.3, -0.15], ...bumps];
  const points = Array.from({ length: SIDE ** 2 }, (_, i) => {
    const [x, y] = [((i % SIDE) + noise()) / SIDE - 0.5, (i / SIDE + noise()) / SIDE - 0.5];
    return [
      x,
      y,
      all.reduce(
        (z, [u, v, height]) => z + height * Math.exp(-25 * ((x - u) ** 2 + (y - v) ** 2)),
        -0.5 * x * x - y * y,
      ),
    ];
  });
  return { ...moveShape({ positions: Float32Array.from(points.flat()) }, randomRotation(noise)), label: `s${number}` };
}

const sheets = Array.from({ length: SHEETS }, (_, number) => sheet(number));
const probe = sheet(5, 1);
const folder = folderWith();
const whole = { gallery: join(folder, 'whole.db') };
const query = ({ gallery }, text) => queryFile(gallery, text);
const caches = (options) => [
  query(options, 'select * from attachments'),
  query(options, 'select * from fields order by key'),
  query(options, 'select * from relief_sketches order by key'),
];

function copyOfWhole(name) {
  copyFileSync(whole.gallery, join(folder, name));
  return { gallery: join(folder, name) };
}

await enroll(sheets, whole);

test('the template and reliefs do not depend on the order of enrolling', async () => {
  const inSteps = { gallery: join(folder, 'steps.db') };
  await enroll(sheets.slice(1).reverse(), inSteps);
  await enroll(sheets[0], inSteps);
  assert.equal(caches(whole)[1].length, SHEETS);
  assert.deepEqual(caches(inSteps), caches(whole));
  assert.equal((await identify(probe, inSteps))[0].id, 's5');
});

test('caches that a kill left unmade are worked out by a reader, and stored by the next search', async () => {
  const cut = copyOfWhole('cut.db');
  for (const table of ['fields', 'relief_sketches', 'attachments']) query(cut, `delete from ${table}`);
  const [found, expected] = [await (await openSearch(cut)).index(), await (await openSearch(whole)).index()];
  assert.deepEqual(found.entries, expected.entries);
  assert.deepEqual(caches(cut), [[], [], []]);
  await identify(probe, cut);
  assert.deepEqual(caches(cut), caches(whole));
});

test("an older method's template and reliefs are made again, and check finds a damaged template", async () => {
  const older = copyOfWhole('older.db');
  query(older, "update attachments set content = x'00'");
  assert.match((await gallery.check(older)).damage[0].message, /its template is damaged/);
  query(older, "update fields set field = x'00'");
  query(older, 'update shapeprint set method = 0');
  await identify(probe, older);
  assert.deepEqual(caches(older), caches(whole));
});

test('reliefs are not stored once another writer has changed their template', async () => {
  const raced = copyOfWhole('raced.db');
  query(raced, 'delete from fields');
  await enroll(sheets[0], {
    ...raced,
    onProgress: ({ stage }) => stage === 'indexing' && query(raced, "update attachments set source = 'another'"),
  });
  assert.equal(caches(raced)[1].length, 0);
});

test('a scan unlike the template is enrolled and found all the same', async () => {
  const mixed = copyOfWhole('mixed.db');
  await enroll(part(0), mixed);
  assert.deepEqual(
    (await identify([scanOf(0), probe], mixed)).map(({ id }) => id),
    ['p0', 's5'],
  );
  assert.equal(caches(mixed)[1].length, SHEETS + 1);
});

test('removing a scan erases the template that it shaped, and every relief measured on that', async () => {
  const fewer = copyOfWhole('fewer.db');
  const [[{ content }], fields, sketches] = caches(fewer);
  const traces = [content, ...[...fields, ...sketches].map(({ field, sketch }) => field ?? sketch)].map((bytes) =>
    bytes.subarray(200, 264),
  );
  const present = () => traces.filter((trace) => readFileSync(fewer.gallery).includes(trace)).length;
  assert.ok(present() > SHEETS / 2);
  await gallery.remove('s0', fewer);
  assert.deepEqual([present(), caches(fewer)[1].length], [0, SHEETS - 1]);
});

for (const store of STORES) {
  test(`${store.name}: a large gallery offers the template only the reliefs nearby`, { skip: store.skip }, async () => {
    const options = await store.fresh();
    await gallery.import(whole.gallery, options);
    const opened = await openGallery(options.gallery);
    // These have no surface, so they do not shape the template, and a search that read them would fail.
    const keys = Array.from({ length: RANKED_WHOLE }, (_, i) => `filler ${i}`);
    const empty = new Uint8Array();
    const rows = {
      surfaces: { checksum: '', surface: empty },
      scans: { id: 'filler' },
      fields: { checksum: '', field: empty },
    };
    for (const [table, row] of Object.entries(rows)) {
      await opened.change(({ db }) =>
        db
          .insertInto(table)
          .values(keys.map((key) => ({ key, ...row })))
          .execute(),
      );
    }
    const { entries, template, near, nearReliefs } = await (await openSearch(options)).searchIndex();
    assert.deepEqual(entries, []);
    for (const number of [2, 5, 11]) {
      const [key] = await nearReliefs(reliefsOn(template.surface, prepareSurface(sheet(number, 1))), 1);
      assert.deepEqual(await opened.idsOf(key), [`s${number}`]);
    }
    assert.deepEqual(await identify(probe, options), await identify(probe, whole));

    const offered = async () =>
      Object.fromEntries((await near(prepareSurface(probe), 1, 2, [])).map(({ id, relief }) => [id, relief]));
    const before = await offered();
    await opened.dropTemplate();
    assert.deepEqual(await offered(), before, 'a search that has begun keeps to its own template');
  });
}

test('PostgreSQL makes the same template and gives the same answer', needsPostgres, async () => {
  const served = await onServer.fresh();
  await gallery.import(whole.gallery, served);
  const sums = 'select checksum from attachments union all select * from (select checksum from fields order by key) f';
  assert.deepEqual(await onServer.query(served, sums), query(whole, sums));
  assert.deepEqual(await identify(probe, served), await identify(probe, whole));
  await gallery.remove(['s0', 's1'], served);
  assert.deepEqual(await onServer.query(served, sums), []);
});

test('a gallery keeps one trained matcher in place of its own template', async () => {
  const [model, other] = ['one.model', 'other.model'].map((name) => join(folder, name));
  const others = Array.from({ length: 24 }, (_, i) => sheet(100 + (i >> 1), i % 2));
  await train(others, { task: 'match', out: model, epochs: 1, subsamples: 1, threads: 1 });
  const decoded = decodeModel(readFileSync(model), model);
  writeFileSync(other, encodeModel({ ...decoded, note: 'another' }));

  const trained = copyOfWhole('trained.db');
  query(trained, 'update shapeprint set threshold = 0.625');
  for (const given of [model, model, undefined]) await enroll(sheets[0], { ...trained, model: given });
  await assert.rejects(async () => enroll(sheet(50), { ...trained, model: other }), { code: 'bad-model' });
  assert.deepEqual(query(trained, 'select threshold from shapeprint'), [{ threshold: null }]);
  await gallery.remove('s0', trained);
  const [attachments, fields] = caches(trained);
  assert.deepEqual([attachments.map(({ name }) => name), fields.length], [['model'], SHEETS - 1]);
  assert.equal((await identify(probe, trained))[0].candidates[0].id, 's5');
  const [withModel, without] = await Promise.all(
    [trained, whole].map((options) => verify(probe, { id: 's5' }, options)),
  );
  assert.ok(withModel.score >= without.score);
  const { template } = await (await openSearch(trained)).index();
  assert.deepEqual([template.trainedOn.length, Boolean(template.head)], [others.length, true]);

  const exported = { gallery: join(folder, 'exported.db') };
  await gallery.export(exported.gallery, trained);
  assert.deepEqual(caches(exported), caches(trained));

  const unmade = { gallery: join(folder, 'unmade.db') };
  await assert.rejects(async () => enroll(sheets[0], { ...unmade, model: whole.gallery }), { code: 'bad-model' });
  assert.ok(!existsSync(unmade.gallery));
});
