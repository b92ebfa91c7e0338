// What a gallery does on any database.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test as anyTest } from 'node:test';
import { seededRandom } from '../src/geometry/random.ts';
import { enroll, gallery, identify, verify } from '../src/index.ts';
import { folderWith, shapeprint, startShapeprint } from './cli.js';
import { killEnroll } from './kills.js';
import { part, partFiles, scanOf } from './parts.js';
import { asFormat, inFile, needsPostgres, onServer, STORES } from './stores.js';

const NUMBERS = [0, 1, 2, 3, 4, 5, 6, 7];
const EACH_ONCE = NUMBERS.map((number) => ({ id: `p${number}`, scans: 1 }));
const idsIn = async (options) => (await gallery.list(options)).map(({ id }) => id);

for (const store of STORES) {
  const test = (title, body) => anyTest(`${store.name}: ${title}`, { skip: store.skip }, body);

  async function galleryOf(...numbers) {
    const options = await store.fresh();
    await enroll(numbers.map(part), options);
    return options;
  }

  test('a renamed identity keeps its scans, and never merges with another', async () => {
    const options = await galleryOf(0, 3);
    assert.deepEqual(await gallery.rename('p0', ' plate ', options), { id: 'plate', scans: 1 });
    assert.equal((await identify(scanOf(0), options))[0].id, 'plate');
    await assert.rejects(gallery.rename('plate', 'p3', options), { code: 'id-taken' });
    await assert.rejects(gallery.rename('p0', 'other', options), { code: 'unknown-id' });
    await assert.rejects(gallery.rename('p3', ' ', options), { code: 'bad-option' });
    assert.equal(shapeprint(['gallery', 'rename', 'p3', 'tee', '--gallery', options.gallery]).status, 0);
    assert.deepEqual(await idsIn(options), ['plate', 'tee']);
  });

  test('the order of enrolling changes no answer', async () => {
    const [forwards, backwards] = [await galleryOf(0, 3, 6), await galleryOf(6, 3, 0)];
    const [found] = await identify(scanOf(3), forwards);
    assert.equal(found.id, 'p3');
    assert.deepEqual(await identify(scanOf(3), backwards), [found]);
  });

  test('one shape under two ids is ambiguous, and survives the removal of one', async () => {
    const options = await galleryOf(0);
    const warnings = [];
    await enroll(part(0), { ...options, id: "x'; drop table scans; --", onWarning: (text) => warnings.push(text) });
    assert.match(warnings.join(), /also enrolled as "p0"/);
    const [both] = await identify(scanOf(0), options);
    assert.deepEqual([both.id, both.ambiguous], [null, true]);
    await gallery.remove('p0', options);
    assert.equal((await identify(scanOf(0), options))[0].id, "x'; drop table scans; --");
  });

  test('ids are listed in the order of their bytes, and a removed one leaves no row', async () => {
    const options = await galleryOf(0);
    for (const id of ['é', 'Z', 'a']) await enroll(part(1), { ...options, id });
    assert.deepEqual(await idsIn(options), ['Z', 'a', 'p0', 'é']);
    await gallery.remove(['é', 'Z', 'a'], options);
    for (const table of ['scans', 'surfaces', 'signatures', 'sketches', 'layouts', 'vectors', 'likenesses']) {
      assert.equal((await store.query(options, `select key from ${table}`)).length, 1);
    }
  });

  test("an older method's caches are rebuilt from the stored surfaces, and a newer gallery is refused", async () => {
    const options = await galleryOf(0, 3);
    const expected = await identify(scanOf(3), options);
    await store.query(options, 'update shapeprint set method = 0, threshold = 0.001');
    await store.query(options, `update signatures set signature = ${store.bytes('00')}`);
    assert.deepEqual(await identify(scanOf(3), options), expected);
    await store.query(options, 'update shapeprint set format = format + 1');
    await assert.rejects(async () => enroll(part(1), options), /newer/);
  });

  test('a gallery of format 1 gains layouts and keeps its threshold, even with a damaged scan', async () => {
    const options = await galleryOf(0, 3);
    await asFormat(store, options, 1);
    await store.query(options, 'update shapeprint set threshold = 0.625');
    await store.query(
      options,
      `update surfaces set surface = ${store.bytes('00')} where key in (select key from scans where id = 'p0')`,
    );
    assert.deepEqual(
      (await gallery.check(options)).damage.map(({ id }) => id),
      ['p0'],
    );
    await gallery.remove('p0', options);
    assert.equal((await gallery.check(options)).ok, true);
    const [{ id, threshold }] = await identify(scanOf(3), options);
    assert.deepEqual([id, threshold], ['p3', 0.625]);
  });

  test('writers that start at once, in processes or in one, all get in', async () => {
    const [folder, shared] = [folderWith(partFiles(NUMBERS)), await store.fresh()];
    const args = ['enroll', 'parts', '--threads', '1', '--gallery', shared.gallery, '--include'];
    const ended = await Promise.all(
      ['p[0-5].stl', 'p[2-7].stl'].map((glob) => startShapeprint([...args, glob], folder).ended),
    );
    assert.deepEqual(
      ended.map(({ status }) => status),
      [0, 0],
    );
    assert.equal(ended.flatMap(({ lines }) => lines).filter(({ added }) => added).length, NUMBERS.length);
    assert.deepEqual(await gallery.list(shared), EACH_ONCE);
    const options = await store.fresh();
    await Promise.all([0, 1, 2].map((number) => enroll(part(number), options)));
    assert.deepEqual(await idsIn(options), ['p0', 'p1', 'p2']);
  });

  test('a kill loses nothing that was printed (seed 1)', async () => {
    const [folder, options, random] = [folderWith(partFiles(NUMBERS)), await store.fresh(), seededRandom(1)];
    for (let kill = 0; kill < 3; kill++) await killEnroll(folder, options, random);
    await enroll(join(folder, 'parts'), options);
    assert.deepEqual(await gallery.list(options), EACH_ONCE);
  });

  test('an export, imported here, gives the same answers', async () => {
    const [first, second, file] = [await inFile.fresh(), await store.fresh(), join(folderWith(), 'export.db')];
    await enroll([part(0), part(3), scanOf(3, 9), { ...part(0), label: 'twin' }], first);
    await inFile.query(first, 'update shapeprint set threshold = 0.625');
    assert.deepEqual(await gallery.import(first.gallery, second), { scans: 4, added: 4, damage: [] });
    assert.deepEqual(await gallery.import(first.gallery, second), { scans: 4, added: 0, damage: [] });
    assert.deepEqual(await gallery.export(file, second), { scans: 4, added: 4, damage: [] });
    const answers = async (options) => [
      await gallery.list(options),
      await identify(scanOf(3), options),
      await verify(scanOf(0), { id: 'twin' }, options),
    ];
    const expected = await answers(first);
    assert.equal(expected[1][0].threshold, 0.625);
    assert.deepEqual([await answers(second), await answers({ gallery: file })], [expected, expected]);

    const [inUse, warnings] = [await galleryOf(1), []];
    await gallery.import(file, { ...inUse, onWarning: (text) => warnings.push(text) });
    assert.deepEqual(await idsIn(inUse), ['p0', 'p1', 'p3', 'twin']);
    assert.match(warnings.join(), /keeps its own threshold/);
  });

  test('check finds a cache that has gone', async () => {
    const options = await galleryOf(0);
    await store.query(options, 'delete from layouts');
    assert.match((await gallery.check(options)).damage[0].message, /"p0" has a damaged layout/);
  });

  test('check names the damaged scans, and an export saves all that can be saved', async () => {
    const options = await galleryOf(0, 1, 2);
    const spoil = (table, column, id) =>
      store.query(
        options,
        `update ${table} set ${column} = ${store.bytes('0102')} where key in (select key from scans where id = '${id}')`,
      );
    await spoil('surfaces', 'surface', 'p0');
    await spoil('signatures', 'signature', 'p2');
    const { ok, scans, damage } = await gallery.check(options);
    assert.deepEqual([ok, scans, damage.map(({ id }) => id)], [false, 3, ['p0', 'p2']]);
    await assert.rejects(verify(scanOf(0), { id: 'p0' }, options), /"p0" is damaged/);
    const saved = await inFile.fresh();
    assert.deepEqual(
      (await gallery.export(saved.gallery, options)).damage.map(({ id }) => id),
      ['p0'],
    );
    assert.deepEqual(await gallery.check(saved), { ok: true, scans: 2, damage: [] });
    await enroll(part(0), saved);
    assert.equal((await identify(scanOf(2), saved))[0].id, 'p2');
  });
}

anyTest('no output repeats a password', needsPostgres, async () => {
  const right = new URL((await onServer.fresh()).gallery);
  const { username, host, pathname, password } = right;
  const wrong = `postgres://${username}:hunter2@${host}${pathname}`;
  for (const args of [
    ['gallery', 'list', '--gallery', wrong],
    ['worker', '--gallery', wrong],
    ['gallery', 'list', '--gallery', `postgres://${username}@${host}${pathname}?password=hunter2`],
    ['gallery', 'list', '--gallery', `postgres://${host}/hunter2@${host}${pathname}`],
    ['gallery', 'list', '--gallery', wrong.replace('postgres', 'mysql')],
    ['gallery', 'list', '--gallery', `${right}-missing`],
    ['gallery', 'list', `--galery=${right}`],
    ['gallery', 'remove', 'nobody', '--gallery', right.href],
    ['info', right.href, '--json'],
  ]) {
    const { status, stdout, stderr } = shapeprint(args, folderWith());
    assert.equal(status, 2);
    assert.doesNotMatch(stdout + stderr, new RegExp(`hunter2|${password}|\\n +at `));
  }
});

anyTest("a database with another program's tables of the same names is left as it is", needsPostgres, async () => {
  const options = await onServer.fresh();
  await onServer.query(options, 'create table scans (note text)');
  await assert.rejects(async () => enroll(part(0), options), { code: 'bad-gallery' });
  const tables = await onServer.query(options, "select tablename from pg_tables where schemaname = 'public'");
  assert.deepEqual(tables, [{ tablename: 'scans' }]);
});
