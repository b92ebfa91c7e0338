import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { crc32, deflateSync, gzipSync } from 'node:zlib';
import { encode } from 'fast-png';
import { moveShape, translation } from '../src/geometry/transform.ts';
import { enroll, info, parseShapes, readShape, serve, verify, worker } from '../src/index.ts';
import { folderWith, shapeprint, startShapeprint } from './cli.js';
import { asJson, call } from './http.js';
import { zipOf } from './sample-files.js';
import { needsShared, shared } from './shared.js';
import { needsPostgres, onServer } from './stores.js';

const [width, height] = [64, 48];
const camera = [100, 121, 30, 25];
const [fx, fy, cx, cy] = camera;
const pixels = Array.from({ length: width * height }, (_, i) => [i % width, Math.floor(i / width)]);
const depthAt = ([u, v]) => (u === 0 ? 0 : Math.round(900 + 60 * Math.sin((u * u) / 400) * Math.cos(v / 7) + u));
const depths = Uint16Array.from(pixels, depthAt);
const png = encode({ width, height, depth: 16, channels: 1, data: depths });
const picture = (channels, depth = 8) =>
  encode({
    width,
    height,
    depth,
    channels,
    data: new (depth === 8 ? Uint8Array : Uint16Array)(channels * depths.length),
  });
const pointAt = ([u, v], z) => [((u - cx) * z) / fx, ((v - cy) * z) / fy, z];
const json = JSON.stringify;
const frame = (scale) => ({ cam_K: [fx, 0, cx, 0, fy, cy, 0, 0, 1], depth_scale: scale });
const open3d = { width, height, intrinsic_matrix: [fx, 0, 0, 0, fy, 0, cx, cy, 1] };
const parse = async (bytes, given = camera) => (await parseShapes(bytes, '000007.png', { camera: given })).shapes[0];
const scene = {
  'scene/scene_camera.json': Buffer.from(json({ 0: frame(1), 7: frame(0.1) })),
  'scene/depth/000000.png': png,
  'scene/depth/000007.png': png,
  'scene/depth/000009.png': png,
  'scene/rgb/000000.png': picture(3),
  'scene/mask/000000_000000.png': picture(1),
};

function assertPoints({ positions }, step = 1) {
  const expected = pixels.flatMap((pixel) => (depthAt(pixel) ? pointAt(pixel, depthAt(pixel) * step) : []));
  assert.equal(positions.length, expected.length);
  assert.ok(expected.every((value, i) => Math.abs(value - positions[i]) < 1e-9));
}

test('a depth image becomes points in millimetres, in front of its camera', async () => {
  const shape = await parse(png);
  assertPoints(shape);
  assert.deepEqual([...shape.positions.subarray(0, 3)], [-261.29, (-25 * 901) / 121, 901]);
  assert.deepEqual([shape.unit, shape.focalLength, shape.dropped], ['millimeter', 110, height]);
  assert.equal('focalLength' in moveShape(shape, translation([1, 0, 0])), false);
  assertPoints(await parse(gzipSync(png), ' 100, 121, 30, 25'));
});

test('the camera files of BOP, Open3D and RealSense give the same points', async () => {
  const realSense = { width, height, fx, fy, ppx: cx, ppy: cy };
  const mode = (number, fields) =>
    Object.entries(fields).map(([key, value]) => [`rectified.${number}.${key}`, `${value}`]);
  for (const [text, step] of [
    [json({ 6: frame(1), 7: frame(0.1) }), 0.1],
    [json({ width, height, fx, fy, cx, cy, depth_scale: 0.1 }), 0.1],
    [`\ufeff${json(open3d)}`, 1],
    [json({ ...open3d, depth_scale: 4000 }), 0.25],
    [json({ class_name: 'PinholeCameraParameters', intrinsic: open3d }), 1],
    [json({ ...realSense, depth_scale: 0.0001 }), 0.1],
    [json(Object.fromEntries([...mode(0, { ...realSense, width: 128, fx: 200 }), ...mode(1, realSense)])), 1],
    [
      'Type,Depth\r\nResolution x,64\r\nResolution y,48\r\n\r\nIntrinsic:,\r\nFx,100.0\r\nFy,121\r\nPPx,30\r\nPPy,25\r\n',
      1,
    ],
  ]) {
    const folder = folderWith({ '000007.png': png, camera: text });
    assertPoints(await readShape(join(folder, '000007.png'), { camera: join(folder, 'camera') }), step);
  }
});

test('a search takes only the depth images that have a camera, in a folder or a zip', async () => {
  const zip = zipOf(scene);
  const folder = folderWith({ ...scene, 'scene.zip': zip });
  const found = async (path, options) =>
    (await info(join(folder, path), options)).map(({ file, max }) => [file.slice(-16), Math.round(max[2])]);
  const far = Math.max(...depths);
  const listed = [
    ['depth/000000.png', far],
    ['depth/000007.png', Math.round(far / 10)],
  ];
  for (const path of ['scene', 'scene.zip']) {
    assert.deepEqual(await found(path), listed);
    assert.deepEqual(
      await found(path, { camera }),
      [0, 7, 9].map((number) => [`depth/00000${number}.png`, far]),
    );
  }
  assertPoints((await parseShapes(zip, 'scene.zip')).shapes[1], 0.1);
  assert.equal(shapeprint(['info', '000007.png', '--json'], join(folder, 'scene/depth')).lines[0].max[2], far * 0.1);
  const [damaged] = await info(folderWith({ ...scene, 'scene/scene_camera.json': '{"0": {' }));
  assert.match(damaged.error.message, /000000.png: the camera file is damaged/);
});

test('a named PNG that is no depth image is told what it lacks', async () => {
  await assert.rejects(parseShapes(png, 'a.png'), /a.png: a depth image needs its camera. Give --camera/);
  await assert.rejects(parse(picture(1)), /has 8-bit pixels, and a depth image is 16-bit grey/);
  await assert.rejects(parse(picture(3, 16)), /is in colour/);
  await assert.rejects(parse(png, Buffer.from(json({ ...open3d, width: 640 }))), /64 × 48 pixels, but .* 640 × 48/);
  await assert.rejects(parse(png, Buffer.from(json({ 0: frame(1) }))), /has no camera for this one/);
});

test('a bad camera fails the whole call', async () => {
  const folder = folderWith({ 'a.png': png, 'notes.json': 'null' });
  const using = async (given) => info(folder, { camera: given });
  for (const given of ['1,2,3', '1,2,3,', '0,1,2,3', [1, 2, 3, Number.NaN], {}]) {
    await assert.rejects(using(given), { code: 'bad-option', message: /four numbers/ });
  }
  await assert.rejects(using(join(folder, 'none.json')), /none.json: there is no such file/);
  await assert.rejects(using(join(folder, 'notes.json')), /notes.json: the camera file/);
});

test('a PNG that is damaged, or whose header misstates its size, is refused', async () => {
  const chunk = (type, data) => {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    bytes.writeUint32BE(data.length);
    bytes.writeUint32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
    return bytes;
  };
  const stating = (side, rows) => {
    const header = Buffer.from(png.subarray(16, 29));
    for (const at of [0, 4]) header.writeUint32BE(side, at);
    return Buffer.concat([
      png.subarray(0, 8),
      chunk('IHDR', header),
      chunk('IDAT', deflateSync(rows)),
      png.subarray(-12),
    ]);
  };
  assert.equal((await parse(stating(2, Buffer.alloc(10, 1)))).positions.length, 12);
  for (const side of [9000, 2 ** 31])
    await assert.rejects(parse(stating(side, Buffer.alloc(10))), { code: 'too-large' });
  for (const length of [9, 2 ** 20])
    await assert.rejects(parse(stating(2, Buffer.alloc(length, 1))), { code: 'malformed' });
  await assert.rejects(parse(png.subarray(0, -100)), { code: 'truncated' });
  await assert.rejects(parse(png.with(200, png[200] ^ 1)), { code: 'malformed' });
});

test('commands take --camera', async () => {
  const folder = folderWith({ 'scans/a.png': png, 'scans/b.png': png, 'camera.json': json(open3d) });
  for (const args of [['describe'], ['clean', '--out', 'out'], ['enroll'], ['identify'], ['similar'], ['duplicates']]) {
    const { lines, stderr } = shapeprint([...args, 'scans', '--camera', 'camera.json', '--json'], folder);
    assert.ok(lines.length > 0 && lines.every(({ error }) => !error), `${args}: ${stderr}`);
  }
  const path = join(folder, 'scans/a.png');
  const { score } = await verify(await parse(png), await parse(png));
  assert.equal((await verify(path, path, { camera })).score, score);
});

test('a queued job keeps its camera', needsPostgres, async (t) => {
  const [folder, options] = [folderWith({ 'a.png': png, 'camera.json': json(open3d) }), await onServer.fresh()];
  t.after((await worker({ ...options, threads: 1 })).close);
  const args = ['enroll', 'a.png', '--camera', 'camera.json', '--queue', '--gallery', options.gallery];
  assert.deepEqual((await startShapeprint(args, folder).ended).lines, [{ file: 'a.png', id: 'a', added: true }]);
  assert.equal((await enroll(await parse(png), { ...options, id: 'a' }))[0].added, false);
});

test('an upload takes four numbers as its camera, and never a path', async (t) => {
  const folder = folderWith({ 'a.png': png, 'camera.json': json(open3d) });
  const server = await serve({ gallery: join(folder, 'g.db'), port: 0, threads: 1 });
  t.after(() => server.close());
  const files = [['a.png', png]];
  const [expected] = await info(join(folder, 'a.png'), { camera });
  assert.deepEqual((await call(server, `info?camera=${camera}`, { files })).body, [
    asJson({ ...expected, file: 'a.png' }),
  ]);
  for (const route of ['enroll?', 'identify?', 'verify?id=a&', 'similar?', 'describe?', 'duplicates?', 'thumbnail?']) {
    assert.equal((await call(server, `${route}camera=${camera}`, { files })).status, 200, route);
  }
  const { body } = await call(server, `info?camera=${join(folder, 'camera.json')}`, { files });
  assert.match(body.error.message, /four numbers/);
});

test('an organised cloud has a focal length only if its grid fits a camera at the origin', async () => {
  async function focalLengthOf(move, grid = `WIDTH ${width}\nHEIGHT ${height}`, blank = 'nan nan nan') {
    const rows = pixels.map((pixel) => (depthAt(pixel) ? move(pointAt(pixel, depthAt(pixel))).join(' ') : blank));
    const text = `FIELDS x y z\n${grid}\nPOINTS ${rows.length}\nDATA ascii\n${rows.join('\n')}\n`;
    return (await parseShapes(Buffer.from(text), 'a.pcd')).shapes[0].focalLength?.toFixed(3);
  }
  const still = (point) => point;
  assert.equal(await focalLengthOf(still), '110.000');
  assert.equal(await focalLengthOf(still, undefined, '0 0 0'), '110.000');
  assert.equal(await focalLengthOf(still, `WIDTH ${width * height}\nHEIGHT 1`), undefined);
  assert.equal(await focalLengthOf(still, `WIDTH ${height}\nHEIGHT ${width}`), undefined);
  assert.equal(await focalLengthOf(([x, y, z]) => [x + 300, y, z]), undefined);
  assert.equal(await focalLengthOf(([x, y, z]) => [x, -y, -z]), undefined);
  assert.equal(await focalLengthOf(([x, y, z]) => [x / z, y / z, z + 1e4]), undefined);
});

test('real BOP scenes are read with their own depth scale', needsShared, async () => {
  const found = await info(shared('data/real/scenes'), { include: '*.png' });
  assert.equal(found.length, 4);
  for (const { min, points, dropped } of found) {
    assert.equal(points + dropped, 640 * 480);
    assert.ok(min[2] > 300 && min[2] < 1200, `${min}`);
  }
});
