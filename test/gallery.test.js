import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Sqlite from 'libsql';
import { enroll, gallery, identify, verify } from '../dist/index.js';
import { CLI, folderWith, shapeprint } from './cli.js';
import { part, partFiles, scanOf } from './parts.js';

const newGallery = () => ({ gallery: join(folderWith(), 'g.db') });
const idsIn = async (options) => (await gallery.list(options)).map(({ id }) => id);
const query = (path, text) => new Sqlite(path).prepare(text).all();

async function galleryOf(...numbers) {
  const options = newGallery();
  await enroll(numbers.map(part), options);
  return options;
}

test('a gallery is one private file, and enrolling again adds nothing', async () => {
  const options = await galleryOf(0, 1);
  const before = readFileSync(options.gallery);
  assert.deepEqual(
    (await enroll([part(1), part(0)], options)).map(({ added }) => added),
    [false, false],
  );
  assert.ok(before.equals(readFileSync(options.gallery)));
  await enroll(scanOf(1), options);
  assert.deepEqual(await gallery.list(options), [
    { id: 'p0', scans: 1 },
    { id: 'p1', scans: 2 },
  ]);
  assert.equal(statSync(options.gallery).mode & 0o777, 0o600);
  assert.deepEqual(readdirSync(join(options.gallery, '..')), ['g.db']);
});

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

test('removing erases the name and every stored byte, also from a warm process', async () => {
  const options = await galleryOf(0, 1);
  await enroll(part(2), { ...options, id: 'very-private-name' });
  assert.equal((await verify(scanOf(2), { id: 'very-private-name' }, options)).match, true);
  const [row] = query(
    options.gallery,
    "select * from scans natural join surfaces natural join signatures where id like 'very%'",
  );
  const traces = [row.id, row.key, Buffer.from(row.surface, 5000, 48), Buffer.from(row.signature, 0, 48)];
  const present = () => traces.map((trace) => readFileSync(options.gallery).includes(trace));
  assert.deepEqual(present(), [true, true, true, true]);
  assert.deepEqual(await gallery.remove(row.id, options), [{ id: row.id, scans: 1 }]);
  assert.deepEqual(present(), [false, false, false, false]);
  assert.equal((await identify(scanOf(2), options))[0].id, null);
  await assert.rejects(verify(scanOf(2), { id: row.id }, options), { code: 'unknown-id' });
});

test('a failed command changes no gallery and makes none', async () => {
  const folder = folderWith({ 'bad.stl': 'solid' });
  for (const args of [
    ['enroll', 'bad.stl'],
    ['identify', 'bad.stl'],
    ['gallery', 'list'],
    ['gallery', 'remove', 'x'],
  ]) {
    assert.equal(shapeprint(args, folder).status, 2);
  }
  assert.deepEqual(readdirSync(folder), ['bad.stl']);
  const options = await galleryOf(0);
  const before = readFileSync(options.gallery);
  assert.ok((await enroll(join(folder, 'bad.stl'), options))[0].error);
  await assert.rejects(gallery.remove(['p0', 'nobody'], options), { code: 'unknown-id' });
  assert.ok(before.equals(readFileSync(options.gallery)));
});

test('a foreign or newer file is refused untouched', async () => {
  const altered = async (statement, options = newGallery()) => {
    new Sqlite(options.gallery).exec(statement);
    return options.gallery;
  };
  const folder = folderWith({ short: 'x', long: 'not a database. '.repeat(500) });
  for (const [path, cause] of [
    [join(folder, 'short'), /not a shapeprint gallery/],
    [join(folder, 'long'), /not a shapeprint gallery/],
    [await altered('create table notes (text)'), /not a shapeprint gallery/],
    [await altered('update shapeprint set format = format + 1', await galleryOf(0)), /newer/],
    [await altered('update shapeprint set method = method + 1', await galleryOf(0)), /newer/],
  ]) {
    const before = [readFileSync(path), statSync(path).mode];
    await assert.rejects(async () => enroll(part(1), { gallery: path }), cause);
    await assert.rejects(gallery.remove('p0', { gallery: path }), cause);
    assert.deepEqual([readFileSync(path), statSync(path).mode], before);
  }
});

test('a URL is refused without repeating its password', async () => {
  await assert.rejects(
    gallery.list({ gallery: 'postgres://ann:secret@db.invalid/x' }),
    ({ code, message }) => code === 'unsupported' && !message.includes('secret'),
  );
});

test("an older method's caches are rebuilt from the stored surfaces", async () => {
  const options = await galleryOf(0, 3);
  const expected = await identify(scanOf(3), options);
  new Sqlite(options.gallery).exec(
    "update shapeprint set method = 0, threshold = 0.001; update signatures set signature = x'00'",
  );
  assert.deepEqual(await identify(scanOf(3), options), expected);
});

test('a file left empty by a kill is an empty gallery, and becomes private when used', async () => {
  const options = newGallery();
  writeFileSync(options.gallery, '', { mode: 0o644 });
  assert.deepEqual(await idsIn(options), []);
  await assert.rejects(async () => identify(scanOf(0), options), /nothing is enrolled/);
  await enroll(part(0), options);
  assert.deepEqual([await idsIn(options), statSync(options.gallery).mode & 0o777], [['p0'], 0o600]);
});

const NUMBERS = [0, 1, 2, 3, 4, 5, 6, 7];
const ALL_IDS = NUMBERS.map((number) => `p${number}`);

function startEnroll(folder, ...args) {
  const child = spawn(process.execPath, [CLI, 'enroll', 'parts', '--json', '--threads', '1', ...args], { cwd: folder });
  let printed = '';
  child.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  const ended = once(child, 'close').then(([status]) => ({
    status,
    ids: printed
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line).id),
  }));
  return { child, ended };
}

test('writers that start at once, in processes or in one, all get in', async () => {
  const folder = folderWith(partFiles(NUMBERS));
  const writers = ['p[0-5].stl', 'p[2-7].stl'].map((glob) => startEnroll(folder, '--include', glob).ended);
  assert.deepEqual(
    (await Promise.all(writers)).map(({ status }) => status),
    [0, 0],
  );
  assert.deepEqual(
    await gallery.list({ gallery: join(folder, 'shapeprint.db') }),
    ALL_IDS.map((id) => ({ id, scans: 1 })),
  );
  const options = newGallery();
  await Promise.all([0, 1, 2].map((number) => enroll(part(number), options)));
  assert.deepEqual(await idsIn(options), ['p0', 'p1', 'p2']);
});

test('a kill loses nothing that was printed', async () => {
  const folder = folderWith(partFiles(NUMBERS));
  const options = { gallery: join(folder, 'shapeprint.db') };
  for (const delay of [0, 45, 130]) {
    const { child, ended } = startEnroll(folder);
    child.stdout.once('data', () => setTimeout(() => child.kill('SIGKILL'), delay));
    const { ids } = await ended;
    assert.deepEqual((await idsIn(options)).slice(0, ids.length), ids);
  }
  await enroll(join(folder, 'parts'), options);
  assert.deepEqual(await idsIn(options), ALL_IDS);
  assert.deepEqual(query(options.gallery, 'pragma integrity_check'), [{ integrity_check: 'ok' }]);
});

test('when the file can grow no more, what was printed is kept and the error is one line', async () => {
  const folder = folderWith(partFiles(NUMBERS));
  const limited = [
    '-c',
    'trap "" XFSZ; ulimit -f 1000; exec "$@"',
    'sh',
    process.execPath,
    CLI,
    'enroll',
    'parts',
    '--json',
  ];
  const { status, stdout, stderr } = spawnSync('sh', limited, { cwd: folder, encoding: 'utf8' });
  const printed = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).id);
  assert.equal(status, 2);
  assert.match(stderr, /^shapeprint\.db: .*\n$/);
  assert.deepEqual(await idsIn({ gallery: join(folder, 'shapeprint.db') }), printed);
});
