import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { enroll, gallery, identify, verify } from '../src/index.ts';
import { CLI, folderWith, shapeprint } from './cli.js';
import { part, partFiles, scanOf } from './parts.js';
import { queryFile as query } from './stores.js';

const newGallery = () => ({ gallery: join(folderWith(), 'g.db') });
const idsIn = async (options) => (await gallery.list(options)).map(({ id }) => id);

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

test('removing erases the name and every stored byte, also from a warm process', async () => {
  const options = await galleryOf(0, 1);
  await enroll(part(2), { ...options, id: 'very-private-name' });
  assert.equal((await verify(scanOf(2), { id: 'very-private-name' }, options)).match, true);
  const [row] = query(
    options.gallery,
    "select * from scans join surfaces using (key) join signatures using (key) where id like 'very%'",
  );
  const traces = [row.id, row.key, row.surface.subarray(5000, 5048), row.signature.subarray(0, 48)];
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
    query(options.gallery, statement);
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

test('a file left empty by a kill is an empty gallery, and becomes private when used', async () => {
  const options = newGallery();
  writeFileSync(options.gallery, '', { mode: 0o644 });
  assert.deepEqual(await idsIn(options), []);
  await assert.rejects(async () => identify(scanOf(0), options), /nothing is enrolled/);
  await enroll(part(0), options);
  assert.deepEqual([await idsIn(options), statSync(options.gallery).mode & 0o777], [['p0'], 0o600]);
});

const NUMBERS = [0, 1, 2, 3, 4, 5, 6, 7];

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

test('check finds a changed byte or a lost page anywhere that matters', async () => {
  const options = await galleryOf(0, 1);
  const sound = readFileSync(options.gallery);
  const [row] = query(
    options.gallery,
    `select surface, sketches.sketch, layouts.sketch as layout from scans
      join surfaces using (key) join sketches using (key) join layouts using (key) where id = 'p1'`,
  );
  const checked = (damage) => {
    const [bytes, path] = [Buffer.from(sound), newGallery().gallery];
    writeFileSync(path, damage(bytes) ?? bytes);
    return shapeprint(['gallery', 'check', '--json', '--gallery', path]);
  };
  for (const trace of [row.surface.subarray(9000, 9032), row.sketch.subarray(0, 64), row.layout.subarray(0, 64)]) {
    const { status, lines } = checked((bytes) =>
      bytes.fill(trace[0] ^ 1, sound.indexOf(trace), sound.indexOf(trace) + 1),
    );
    assert.deepEqual([status, lines[0].damage.map(({ id }) => id)], [2, ['p1']]);
  }
  assert.equal(checked((bytes) => bytes.subarray(0, sound.length / 2)).status, 2);
  assert.equal(checked((bytes) => bytes.fill(0, 4 * 4096, 5 * 4096)).status, 2);
  assert.equal(checked(() => {}).status, 0);
});

test('no call leaves the file open, which on Windows would bar renaming or deleting it', {
  skip: process.platform !== 'linux',
}, async () => {
  const options = await galleryOf(0);
  const folder = join(options.gallery, '..');
  await gallery.export(join(folder, 'out.db'), options);
  await identify(scanOf(0), options);
  const links = readdirSync('/proc/self/fd').map((fd) => `/proc/self/fd/${fd}`);
  const open = links.filter((link) => existsSync(link)).map((link) => readlinkSync(link));
  assert.deepEqual(
    open.filter((path) => path.startsWith(folder)),
    [],
  );
});

test('an export is private, and never takes the place of another file', async () => {
  const options = await galleryOf(0);
  const folder = folderWith({ taken: 'notes' });
  await assert.rejects(gallery.export(join(folder, 'taken'), options), { code: 'write-failed' });
  const late = join(folderWith(), 'late');
  const onProgress = () => writeFileSync(late, 'notes');
  await assert.rejects(gallery.export(late, { ...options, onProgress }), { code: 'write-failed' });
  assert.deepEqual([readdirSync(join(late, '..')), readFileSync(late, 'utf8')], [['late'], 'notes']);
  await assert.rejects(gallery.export(options.gallery, options), { code: 'write-failed' });
  await assert.rejects(gallery.import(join(folder, 'taken'), { gallery: join(folder, 'new.db') }), {
    code: 'bad-gallery',
  });
  assert.equal(shapeprint(['gallery', 'export', 'out.db', '--gallery', options.gallery], folder).status, 0);
  assert.deepEqual([readdirSync(folder), readFileSync(join(folder, 'taken'), 'utf8')], [['out.db', 'taken'], 'notes']);
  assert.equal(statSync(join(folder, 'out.db')).mode & 0o777, 0o600);
});
