// No client holds a place or a thread for long.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { gallery, serve } from '../src/index.ts';
import { folderWith, startShapeprint } from './cli.js';
import { call } from './http.js';
import { partFiles } from './parts.js';

const modelsOf = (count) =>
  Object.entries(partFiles([...Array(count).keys()])).map(([path, bytes]) => [path.split('/')[1], bytes]);
const [one, many] = [modelsOf(1), modelsOf(300)];

async function serveOwn(t, options) {
  const own = { gallery: join(folderWith(), 'g.db') };
  const server = await serve({ ...own, port: 0, threads: 1, ...options });
  t.after(server.close);
  return { ...own, ...server };
}

/** Sends the start of an upload. `end` sends its model and the rest. */
async function startUpload({ url, token }, route) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'multipart/form-data; boundary=b' };
  const sending = request(new URL(`api/${route}`, url), { method: 'POST', headers }).on('error', () => {});
  const answered = once(sending, 'response').then(async ([response]) => [response.statusCode, await json(response)]);
  const start = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.stl"\r\n\r\n';
  await new Promise((written) => sending.write(start, written));
  return { sending, answered, end: () => sending.end(Buffer.concat([one[0][1], Buffer.from('\r\n--b--')])) };
}

async function untilEnrolling(server) {
  while ((await call(server, 'gallery')).body.length === 0) await sleep(50);
}

test('uploads that stall or trickle get 408, and give up their places', async (t) => {
  const server = await serveOwn(t, { queue: 1, uploadTimeout: 1 });
  const uploads = [await startUpload(server, 'info'), await startUpload(server, 'info')];
  using _ = setInterval(() => uploads[0].sending.write('x'), 100);
  assert.equal((await call(server, 'info', { files: one })).status, 503);
  for (const { answered } of uploads) {
    const [status, { error }] = await answered;
    assert.deepEqual([status, error.code], [408, 'timed-out']);
  }
  assert.equal((await call(server, 'info', { files: one })).status, 200);
});

test('work past its deadline is stopped with 504', async (t) => {
  const server = await serveOwn(t, { timeout: 1 });
  const { status, body } = await call(server, 'enroll', { files: many });
  assert.deepEqual([status, body.error.code], [504, 'timed-out']);
  const held = (await call(server, 'gallery')).body.length;
  await sleep(1000);
  assert.equal((await call(server, 'gallery')).body.length, held);
});

test('work stops when its client leaves, and its thread serves the next', async (t) => {
  const [server, client] = [await serveOwn(t), new AbortController()];
  const enrolling = call(server, 'enroll', { files: many, signal: client.signal });
  await untilEnrolling(server);
  client.abort();
  await assert.rejects(enrolling);
  assert.equal((await call(server, 'enroll?id=next', { files: one })).status, 200);
  const { ok, scans } = await gallery.check(server);
  assert.ok(ok && scans < many.length / 2, String(scans));
});

test('on SIGTERM the server answers the request in hand, takes no other and ends with 0', async (t) => {
  const { child, ended } = startShapeprint(['serve', '--port', '0', '--threads', '1'], folderWith());
  t.after(() => child.kill('SIGKILL'));
  const server = JSON.parse((await once(child.stdout, 'data'))[0]);
  const upload = await startUpload(server, 'enroll');
  await call(server, 'gallery');
  child.kill('SIGTERM');
  while (await call(server, 'status').catch(() => false)) await sleep(20);
  upload.end();
  assert.deepEqual(await upload.answered, [200, { results: [{ file: 'a.stl', id: 'a', added: true }], warnings: [] }]);
  const { status, stderr } = await ended;
  assert.deepEqual([status, stderr], [0, '']);
});
