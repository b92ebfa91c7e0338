import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { enroll, gallery, identify, worker } from '../src/index.ts';
import { folderWith, shapeprint, startShapeprint } from './cli.js';
import { part, partFiles } from './parts.js';
import { crashAndRestartServer, needsPostgres, onServer } from './stores.js';

test('workers give the results that one process would', needsPostgres, async (t) => {
  const folder = folderWith({ ...partFiles([0, 1, 2], [0, 2]), 'scans/bad.ply': 'ply' });
  const options = await onServer.fresh();
  t.after((await worker({ ...options, threads: 2 })).close);
  const { lines } = await startShapeprint(['enroll', 'parts', '--queue', '--gallery', options.gallery], folder).ended;
  assert.deepEqual(
    lines,
    [0, 1, 2].map((number) => ({ file: `parts/p${number}.stl`, id: `p${number}`, added: true })),
  );
  const scans = join(folder, 'scans');
  assert.deepEqual(
    await identify(scans, { ...options, top: 2, queue: true }),
    await identify(scans, { ...options, top: 2 }),
  );
  assert.deepEqual(await onServer.query(options, 'select id from shapeprint_jobs.job'), []);
  await assert.rejects(async () => enroll(part(3), { ...options, queue: true }), /only files/);
});

test('a killed worker and a crashed server lose and repeat nothing', needsPostgres, async (t) => {
  const numbers = Array.from({ length: 20 }, (_, number) => 10 + number);
  const [folder, options] = [folderWith(partFiles(numbers)), await onServer.fresh()];
  const workers = [0, 1].map(() => startShapeprint(['worker', '--threads', '1', '--gallery', options.gallery]));
  t.after(() => workers.map(({ child }) => child.kill('SIGKILL')));
  await Promise.all(workers.map(({ child }) => once(child.stdout, 'data')));
  const ids = [];
  for await (const { id } of enroll(join(folder, 'parts'), { ...options, queue: true })) {
    ids.push(id);
    if (ids.length === 1) workers[0].child.kill('SIGKILL');
    if (ids.length === 2) await crashAndRestartServer();
  }
  assert.deepEqual(
    ids,
    numbers.map((number) => `p${number}`),
  );
  assert.deepEqual(
    await gallery.list(options),
    ids.map((id) => ({ id, scans: 1 })),
  );
  assert.ok((await gallery.check(options)).ok);
  workers[1].child.kill('SIGTERM');
  const { status, stdout, stderr } = await workers[1].ended;
  assert.equal(status, 0);
  assert.ok(!(stdout + stderr).includes(new URL(options.gallery).password));
});

test('the jobs that 0.2.0 queued are done, and its results are kept', needsPostgres, async (t) => {
  const [folder, options] = [folderWith(partFiles([0, 1, 2, 3], [1])), await onServer.fresh()];
  const dump = readFileSync(new URL('fixtures/0.2.0/queue.sql', import.meta.url), 'utf8');
  await onServer.query(options, dump.replaceAll('FOLDER', folder));
  const jobs = () => onServer.query(options, 'select state, output from shapeprint_queue.job order by id');
  const [done] = await jobs();

  t.after((await worker({ ...options, threads: 1 })).close);
  const enrollQueued = async () => (await enroll(join(folder, 'parts/p3.stl'), { ...options, queue: true }))[0].added;
  assert.equal(await enrollQueued(), true);
  const after = await jobs();
  assert.deepEqual(after[0], done);
  assert.deepEqual(
    after.map(({ state, output }) => [state, JSON.parse(output.json).results[0].id]),
    ['p0', 'p1', 'p2', 'p1'].map((id) => ['completed', id]),
  );
  // The job that was done already is not done again.
  assert.deepEqual(
    (await gallery.list(options)).map(({ id }) => id),
    ['p1', 'p2', 'p3'],
  );

  await onServer.query(options, 'drop schema shapeprint_queue cascade');
  assert.equal(await enrollQueued(), false);
});

test('a queue needs a server', () => {
  for (const args of [['worker'], ['enroll', 'parts', '--queue']]) {
    const { status, stderr } = shapeprint(args, folderWith(partFiles([0])));
    assert.deepEqual([status, /postgres:\/\//.test(stderr)], [2, true]);
  }
});
