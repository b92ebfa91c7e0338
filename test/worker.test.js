import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { test } from 'node:test';
import { enroll, gallery, identify, worker } from '../dist/index.js';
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

test('a queue needs a server', () => {
  for (const args of [['worker'], ['enroll', 'parts', '--queue']]) {
    const { status, stderr } = shapeprint(args, folderWith(partFiles([0])));
    assert.deepEqual([status, /postgres:\/\//.test(stderr)], [2, true]);
  }
});
