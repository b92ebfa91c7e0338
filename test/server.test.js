import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, before, test } from 'node:test';
import { decode, encode } from 'fast-png';
import { Value } from 'typebox/value';
import { encodeStl } from '../src/formats/encode.ts';
import { moveShape, rotationAbout } from '../src/geometry/transform.ts';
import { describe, enroll, identify, info, serve, similar, verify } from '../src/index.ts';
import { CLI, folderWith, shapeprint } from './cli.js';
import { asJson, call } from './http.js';
import { part, partFiles } from './parts.js';

const files = partFiles([0, 1, 3], [0, 1, 3]);
const folder = folderWith(files);
const gallery = join(folder, 'g.db');
const sent = (path, field) => [path.split('/')[1], files[path], field];
const refusal = ({ status, body }) => [status, body.error.code];
let server;
let document;

before(async () => {
  await enroll(join(folder, 'parts'), { gallery });
  server = await serve({ gallery, port: 0, threads: 1, queue: 3, maxUpload: 1 });
  document = (await call(server, 'openapi.json')).body;
});
after(() => server.close());

/** An answer that must succeed, and must be what the OpenAPI document says. */
async function answer(path, options = {}, from = server) {
  const { status, body } = await call(from, path, options);
  assert.equal(status, 200, body.error?.message);
  const method = options.method?.toLowerCase() ?? (options.files ? 'post' : 'get');
  const { content } = document.paths[`/api/${path.split('?')[0]}`][method].responses[200];
  if (content['image/png']) return decode(body);
  assert.deepEqual([...Value.Errors(content['application/json'].schema, body)], []);
  return body;
}

/** Sends headers that `fetch` would not, to the test's own server. */
async function statusWith(headers) {
  const sending = request(new URL('api/gallery', server.url), {
    headers: { authorization: `Bearer ${server.token}`, ...headers },
  });
  const [response] = await once(sending.end(), 'response');
  return response.resume().statusCode;
}

test('the command prints its link and token, and makes no gallery by itself', async (t) => {
  const empty = folderWith();
  const child = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--threads', '1', '--json'], { cwd: empty });
  t.after(() => child.kill());
  const started = JSON.parse((await once(createInterface(child.stdout), 'line'))[0]);
  assert.match(started.url, new RegExp(`^http://127\\.0\\.0\\.1:\\d+/#token=${started.token}$`));
  assert.deepEqual((await call(started, 'gallery')).body, []);
  assert.ok(!existsSync(join(empty, 'shapeprint.db')));
});

test('a server that cannot work says so and ends', () => {
  const calls = [
    [['--port', new URL(server.url).port], /in use/],
    [['--port', '0', '--gallery', 'parts/p0.stl'], /not a shapeprint gallery/],
    [['--port', '0', '--model', 'none.model'], /none.model/],
    [['--port', '0', '--host', 'scanner.invalid', '--no-token'], /needs its token/],
  ];
  for (const [args, cause] of calls) {
    const { status, stderr } = shapeprint(['serve', '--threads', '1', ...args], folder);
    assert.deepEqual([status, stderr.trim().split('\n').length], [2, 1]);
    assert.match(stderr, cause);
  }
});

test('the API answers as the library does', async () => {
  const [scan, model] = [join(folder, 'scans/p0.ply'), join(folder, 'parts/p3.stl')];
  const same = async (path, expected, ...others) =>
    assert.deepEqual(
      await answer(path, { files: [sent('scans/p0.ply'), ...others] }),
      asJson({ ...expected, file: 'p0.ply' }),
    );
  await same('identify?top=2', (await identify(scan, { gallery, top: 2 }))[0]);
  await same('verify?id=p0&tolerance=0.5', await verify(scan, { id: 'p0' }, { gallery, tolerance: 0.5 }));
  await same('verify', await verify(scan, model), sent('parts/p3.stl', 'reference'));
  await same('similar?top=2', (await similar(scan, { gallery, top: 2 }))[0]);
  const [described] = await describe(scan);
  await same('describe', { ...described, vector: [...described.vector] });
  assert.deepEqual(await answer('info', { files: [sent('parts/p3.stl')] }), [
    { ...(await info(model))[0], file: 'p3.stl' },
  ]);
  assert.equal((await answer('status')).model, null);
});

test('every route of the API needs the token', async () => {
  const routes = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [path, method]),
  );
  assert.ok(routes.length > 15);
  for (const [path, method] of routes) {
    for (const authorization of ['', 'Bearer wrong', server.token]) {
      const refused = await call(server, path.slice('/api/'.length), {
        method: method.toUpperCase(),
        headers: { authorization },
      });
      assert.deepEqual(refusal(refused), [401, 'unauthorized'], `${method} ${path}`);
    }
  }
});

test('a foreign Host or Origin is refused, even with the token', async () => {
  const { port, origin } = new URL(server.url);
  for (const headers of [{ host: `localhost:${port}` }, { origin }]) assert.equal(await statusWith(headers), 200);
  for (const headers of [
    { host: `other.invalid:${port}` },
    { host: `localhost.other.invalid:${port}` },
    { origin: 'http://other.invalid' },
    { origin: 'http://127.0.0.1' },
    { origin: 'null' },
  ]) {
    assert.equal(await statusWith(headers), 403, JSON.stringify(headers));
  }
});

test('a bad request gets a 4xx with its cause, and the server goes on', async () => {
  const scan = sent('scans/p0.ply');
  for (const [path, options, status, cause] of [
    ['identify', { files: [['cut.ply', scan[1].subarray(0, 999)]] }, 422, /^cut\.ply: .*ends/],
    ['identify', { files: [['empty.stl', '']] }, 422, /^empty\.stl: .*empty/],
    ['identify', { files: [['few.xyz', '0 0 0\n1 0 0\n0 1 0\n']] }, 422, /^few\.xyz: /],
    ['identify', { files: [['notes.doc', 'text']] }, 422, /extension/],
    ['identify', { files: [scan, scan] }, 400, /one file/],
    ['identify', { files: [sent('scans/p0.ply', 'scan')] }, 400, /"file"/],
    ['identify', { files: [] }, 400, /"file"/],
    [
      'identify',
      { method: 'POST', body: 'x', headers: { 'content-type': 'multipart/form-data; boundary=b' } },
      400,
      /form/,
    ],
    ['identify', { method: 'POST', body: '{}', headers: { 'content-type': 'application/json' } }, 415, /multipart/],
    ['identify?top=0', { files: [scan] }, 400, /top/],
    ['identify?unit=furlong', { files: [scan] }, 400, /unit/],
    ['verify', { files: [scan] }, 400, /reference/],
    ['verify?id=nobody', { files: [scan] }, 404, /not enrolled/],
    ['classify', { files: [scan] }, 404, /--model/],
    ['gallery/thumbnail?id=nobody', {}, 404, /not enrolled/],
    ['nothing', {}, 404, /no such route/],
  ]) {
    const refused = await call(server, path, options);
    assert.equal(refused.status, status, `${path}: ${refused.body.error?.message}`);
    assert.match(refused.body.error.message, cause);
  }
  assert.equal((await answer('gallery')).length, 3);
});

test('an oversize upload gets 413, whether or not it states its length', async () => {
  const large = new Uint8Array(3 * 2 ** 20);
  assert.deepEqual(refusal(await call(server, 'identify', { files: [['large.ply', large]] })), [413, 'too-large']);
  const form = new FormData();
  form.append('file', new Blob([large]), 'large.ply');
  const { body, headers } = new Response(form);
  const streamed = { method: 'POST', body, duplex: 'half', headers: Object.fromEntries(headers) };
  assert.deepEqual(refusal(await call(server, 'identify', streamed)), [413, 'too-large']);
});

test('an upload that is dropped halfway gives up its place', async () => {
  for (let i = 0; i < 6; i++) {
    const headers = {
      authorization: `Bearer ${server.token}`,
      'content-type': 'multipart/form-data; boundary=b',
      'content-length': 9999,
    };
    const sending = request(new URL('api/info', server.url), { method: 'POST', headers }).on('error', () => {});
    const start = i % 2 ? '--b\r\n' : '--b\r\nContent-Disposition: form-data; name="file"; filename="a.ply"\r\n\r\nply';
    await new Promise((written) => sending.write(start, written));
    await answer('gallery');
    sending.destroy();
  }
  await answer('gallery');
  await Promise.all([0, 1, 2, 3].map(() => answer('info', { files: [sent('parts/p0.stl')] })));
});

test('no path that a request names is read', async () => {
  const onDisk = join(folder, 'scans/p0.ply');
  assert.deepEqual(refusal(await call(server, 'identify', { files: [[onDisk, '']] })), [422, 'empty-file']);
  const steered = `identify?${new URLSearchParams({ gallery })}`;
  assert.equal((await call(server, steered, { files: [sent('scans/p0.ply')] })).status, 400);
  assert.equal((await call(server, `demo/file?${new URLSearchParams({ name: onDisk })}`)).status, 404);
  writeFileSync(join(folder, 'points.bin'), Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0));
  const gltf = JSON.stringify({
    asset: { version: '2.0' },
    buffers: [{ uri: 'points.bin', byteLength: 36 }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: 'VEC3' }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    nodes: [{ mesh: 0 }],
    scenes: [{ nodes: [0] }],
  });
  writeFileSync(join(folder, 'a.gltf'), gltf);
  assert.equal((await info(join(folder, 'a.gltf')))[0].triangles, 1);
  const refused = await call(server, 'info', { files: [[join(folder, 'a.gltf'), gltf]] });
  assert.match(refused.body.error.message, /points\.bin/);
});

test('of fifty clients at once, each gets its own answer or a clean 503, while the gallery still lists', async () => {
  const ids = Array.from({ length: 50 }, (_, i) => `p${[0, 1, 3][i % 3]}`);
  const pending = ids.map((id) => call(server, 'identify?top=1', { files: [sent(`scans/${id}.ply`)] }));
  assert.equal((await answer('gallery')).length, 3);
  const answers = await Promise.all(pending);
  for (const [i, { status, body, headers }] of answers.entries()) {
    if (status === 200) assert.deepEqual([body.file, body.id], [`${ids[i]}.ply`, ids[i]]);
    else assert.deepEqual([status, body.error.code, headers.get('retry-after')], [503, 'busy', '1']);
  }
  assert.deepEqual(new Set(answers.map(({ status }) => status)), new Set([200, 503]));
});

const floats = (base64) => new Float32Array(Uint8Array.fromBase64(base64).buffer);

test('an inspection comes with its own picture and report, if asked', async () => {
  const files = [sent('scans/p0.ply'), sent('parts/p3.stl', 'reference')];
  const { max, regions, overlay, report } = await answer(
    'verify?tolerance=0.5&minCoverage=0.5&overlay=true&report=true',
    { files },
  );
  assert.equal(Math.abs(regions[0].deviation), max);
  assert.equal(floats(overlay.scan.points).length, 3 * floats(overlay.scan.deviations).length);
  assert.ok(floats(overlay.scan.deviations).some((deviation) => Math.abs(deviation) > 0.5));
  assert.equal(overlay.places.length, regions.length);
  assert.match(report, /p0\.ply against p3\.stl.*Out of tolerance.*SHA-256/s);
});

test('a depth image takes its camera from the query, or from a file that follows it', async () => {
  const image = ['d.png', encode({ width: 4, height: 4, depth: 16, channels: 1, data: new Uint16Array(16).fill(800) })];
  const camera = ['c.json', JSON.stringify({ fx: 8, fy: 8, ppx: 2, ppy: 2, depth_scale: 0.0005 }), 'camera'];
  const lowCorner = async (path, ...sent) => (await answer(path, { files: sent }))[0].min;
  assert.deepEqual(await lowCorner('info?camera=8,8,2,2', image), [-200, -200, 800]);
  assert.deepEqual(await lowCorner('info', image, camera), [-100, -100, 400]);
  assert.equal((await call(server, 'info', { files: [camera, image] })).status, 400);
});

test('an overlay shows where a scan and a look-alike differ', async () => {
  const options = { files: [sent('scans/p0.ply')] };
  const { candidates } = await answer('identify?top=2&overlay=true', options);
  const shares = candidates.map(({ overlay }) => {
    const deviations = floats(overlay.deviations);
    assert.equal(floats(overlay.scan.points).length, 3 * deviations.length);
    return deviations.filter((millimetres) => millimetres > 1).length / deviations.length;
  });
  assert.ok(shares[0] < 0.003 && shares[1] > 0.01, String(shares));
});

test('uploads are compared with the gallery, if asked', async () => {
  const [{ files: group, keep }] = await answer('duplicates?against=true', { files: [sent('parts/p0.stl')] });
  assert.deepEqual([group.map(({ file, id }) => id ?? file), keep], [['p0', 'p0.stl'], 'p0.stl']);
});

test('copies are grouped under their own names, and drawn alike', async () => {
  const turned = ['b/turned.stl', encodeStl(moveShape(part(1), rotationAbout([0.6, 0, 0.8], 2)))];
  const uploads = [['bad.ply', ''], sent('parts/p0.stl'), ['b/README.md', 'text'], sent('parts/p1.stl'), turned];
  const [bad, { files: group }, ...rest] = await answer('duplicates', { files: uploads });
  assert.deepEqual(
    [bad.file, group.map(({ file, relation }) => `${file} ${relation}`), rest],
    ['bad.ply', ['p1.stl identical', 'b/turned.stl moved'], []],
  );
  const pictures = [];
  for (const file of [sent('parts/p1.stl'), turned, sent('parts/p0.stl')])
    pictures.push(await answer('thumbnail', { files: [file] }));
  const [first, ...others] = pictures.map(({ data }) => data);
  const [copy, another] = others.map(
    (data) => data.filter((value, i) => Math.abs(value - first[i]) > 64).length / data.length,
  );
  assert.ok(copy < 0.02 && another > 0.05, `${copy} ${another}`);
});

test('uploads get ids as files do, and single scans are listed, replaced and removed', async (t) => {
  const own = await serve({ gallery: join(folderWith(), 'g.db'), port: 0, threads: 1 });
  t.after(own.close);
  const as = (name, number) => [name, files[`parts/p${number}.stl`]];
  const { results } = await answer('enroll', { files: [as('lib/A/stl/m.stl', 0), as('lib/B/stl/m.stl', 1)] }, own);
  assert.deepEqual(
    results.map(({ id }) => id),
    ['A', 'B'],
  );
  assert.deepEqual(refusal(await call(own, 'enroll', { files: [as('A.stl', 3)] })), [409, 'id-taken']);
  assert.equal((await answer('enroll?replace=true', { files: [as('A.stl', 3)] }, own)).results[0].replaced, 1);
  await answer('enroll?id=A', { files: [as('wrong.stl', 0)] }, own);
  const { scan } = (await answer('gallery/scans?id=A', {}, own)).find(({ file }) => file === 'wrong.stl');
  assert.deepEqual(await answer(`gallery?id=A&scan=${scan}`, { method: 'DELETE' }, own), [{ id: 'A', scans: 1 }]);
  assert.deepEqual(
    (await answer('gallery/scans', {}, own)).map(({ file }) => file),
    ['A.stl', 'lib/B/stl/m.stl'],
  );
});

test('two servers share one gallery, and any id is safe in it', async (t) => {
  const options = { gallery: join(folderWith(), 'g.db'), port: 0, threads: 1 };
  const [writer, reader] = [await serve(options), await serve({ ...options, token: false })];
  t.after(() => Promise.all([writer.close(), reader.close()]));
  const uploads = [
    ['parts/wedge/train/model.stl', files['parts/p0.stl']],
    ['parts/.hidden/model.stl', files['parts/p1.stl']],
    ['parts/notes.txt', 'Some notes.'],
    ['parts/cut.stl', ''],
    ['parts/Maß.stl', files['parts/p3.stl']],
  ];
  const { results } = await answer('enroll', { files: uploads }, writer);
  assert.deepEqual(
    results.map(({ file, id, error }) => `${file} ${id ?? error.code}`),
    ['parts/wedge/train/model.stl wedge', 'parts/cut.stl empty-file', 'parts/Maß.stl Maß'],
  );
  const id = '../<b>=A1 & "x"?#';
  const rename = (to) => `gallery?${new URLSearchParams({ id: 'wedge', to })}`;
  assert.deepEqual(refusal(await call(writer, rename('Maß'), { method: 'PATCH' })), [409, 'id-taken']);
  assert.deepEqual(await answer(rename(id), { method: 'PATCH' }, writer), { id, scans: 1 });
  assert.equal((await answer('identify', { files: [sent('scans/p0.ply')] }, reader)).id, id);
  assert.equal((await answer(`gallery/thumbnail?${new URLSearchParams({ id })}`, {}, reader)).width, 288);
  await answer(`gallery?${new URLSearchParams({ id })}`, { method: 'DELETE' }, writer);
  assert.deepEqual(await answer('gallery', {}, reader), [{ id: 'Maß', scans: 1 }]);
  assert.ok(!readFileSync(options.gallery).includes(id));
});
