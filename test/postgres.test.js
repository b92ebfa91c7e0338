// What a gallery needs of a server that someone else administers.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openGallery } from '../src/gallery/open.ts';
import { byGraph } from '../src/gallery/postgres.ts';
import { openQueue } from '../src/gallery/queue.ts';
import { enroll, gallery, identify, worker } from '../src/index.ts';
import { SKETCH_LENGTH } from '../src/retrieve/sketch.ts';
import { folderWith, shapeprint } from './cli.js';
import { part, partFiles, scanOf } from './parts.js';
import { needsPostgres, onServer } from './stores.js';

const idsIn = async (options) => (await gallery.list(options)).map(({ id }) => id);
const withQuery = ({ gallery }, query) => ({ gallery: `${gallery}?${new URLSearchParams(query)}` });

test('each schema holds a gallery and a queue of its own, wherever pgvector lies', needsPostgres, async (t) => {
  const plain = await onServer.fresh();
  await onServer.query(plain, 'create schema one; create schema "Two ""more"""');
  const [one, two] = [withQuery(plain, { options: '-c search_path=one' }), withQuery(plain, { schema: 'Two "more"' })];
  for (const [number, options] of [one, plain].entries()) await enroll(part(number), options);
  t.after((await worker({ ...two, threads: 1 })).close);
  await enroll(join(folderWith(partFiles([2, 3])), 'parts'), { ...two, queue: true });
  assert.deepEqual([await idsIn(one), await idsIn(plain), await idsIn(two)], [['p0'], ['p1'], ['p2', 'p3']]);

  await onServer.query(plain, 'drop schema one cascade; create schema tools; alter extension vector set schema tools');
  assert.equal((await identify(scanOf(3), two))[0].id, 'p3');
  const { db, place } = await openGallery(two.gallery);
  for (const find of [await place.engine.finder(db, 'layouts'), await byGraph(db, 'sketches')]) {
    assert.equal((await find([new Int8Array(SKETCH_LENGTH).fill(1)], 5)).length, 2);
  }
  await assert.rejects(async () => enroll(part(0), one), /no schema one .*Create it first/);
});

test('a role with few rights is told what to ask for, and needs no more than that', needsPostgres, async (t) => {
  const admin = await onServer.fresh();
  await onServer.query(admin, "create role clerk login password 'clerks-own'");
  const url = Object.assign(new URL(admin.gallery), { username: 'clerk', password: 'clerks-own' });
  const clerk = { gallery: url.href };
  const enrolling = async () => enroll(part(0), clerk);
  await assert.rejects(enrolling, /Ask an administrator to run "create extension vector"/);
  await onServer.query(admin, 'create extension vector');
  await assert.rejects(enrolling, /schema public\. Ask an administrator .*CREATE/);
  await onServer.query(admin, 'create schema authorization clerk');
  assert.equal((await enrolling())[0].added, true);
  await assert.rejects(worker({ ...clerk, threads: 1 }), /for database .*Ask an administrator .*CREATE/);
  await onServer.query(admin, 'create schema shapeprint_jobs authorization clerk');
  t.after((await worker({ ...clerk, threads: 1 })).close);
  assert.equal((await identify(join(folderWith(partFiles([], [0])), 'scans'), { ...clerk, queue: true }))[0].id, 'p0');
});

test('with no worker, a queued command says so, gives up and withdraws its jobs', needsPostgres, async (t) => {
  const [options, warnings] = [await onServer.fresh(), []];
  let [now, step] = [Date.now(), 1000];
  t.mock.method(Date, 'now', () => {
    now += step;
    return now;
  });
  const onWarning = (text) => {
    warnings.push(text);
    step = 60_000;
  };
  const parts = join(folderWith(partFiles([0])), 'parts');
  await assert.rejects(async () => enroll(parts, { ...options, queue: true, onWarning }), /no worker.*run this again/);
  assert.match(warnings.join('\n'), /^[^\n]*no worker.*"shapeprint worker".*10 minutes\.$/);
  assert.deepEqual(await onServer.query(options, 'select id from shapeprint_jobs.job'), []);
});

test('a worker that is busy with a long job counts as one', needsPostgres, async (t) => {
  const queue = await openQueue((await onServer.fresh()).gallery, 1);
  t.after(queue.close);
  await queue.send([{ id: crypto.randomUUID(), job: {} }]);
  const seen = [await queue.isBeingWorked()];
  await queue.take(async () => seen.push(await queue.isBeingWorked()));
  assert.deepEqual([...seen, await queue.isBeingWorked()], [false, true, false]);
});

test('no other way of writing an address repeats its password, or becomes a file', () => {
  const folder = folderWith(partFiles([0]));
  const [pairs, spaced] = ["host=db.invalid password='my hunter2' dbname=x", 'postgres://me:my hunter2@db.invalid/x'];
  for (const args of [
    ...[pairs, ` ${spaced}`, 'jdbc:postgresql://db.invalid/x?password=hunter2'].map((address) => [
      'enroll',
      'parts',
      '--gallery',
      address,
    ]),
    ['gallery', 'list', `--galery=${spaced}`],
    ['info', pairs, spaced],
  ]) {
    const { status, stdout, stderr } = shapeprint(args, folder);
    assert.equal(status, 2);
    assert.doesNotMatch(stdout + stderr, /hunter2/);
  }
  assert.deepEqual(readdirSync(folder), ['parts']);
});
