import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { makePart } from '../src/demo/parts.ts';
import { scatter, simulateScene, TO_CAMERA } from '../src/demo/scene.ts';
import { encodePly } from '../src/formats/encode.ts';
import { centroid } from '../src/geometry/measure.ts';
import { seededRandom } from '../src/geometry/random.ts';
import { compose, movePoints, moveShape, rotationAbout, scaling, translation } from '../src/geometry/transform.ts';
import { enroll, identify, locate, readShape, serve, split } from '../src/index.ts';
import { folderWith, shapeprint } from './cli.js';
import { call } from './http.js';
import { anyMotion, gapBetween } from './scans.js';

const parts = Array.from({ length: 6 }, (_, number) => ({ ...makePart(number), label: `obj_00000${number}` }));
const stranger = makePart(30);
const options = { gallery: join(folderWith(), 'parts.db') };
await enroll(parts, options);

function sceneOf(meshes, seed, poses = scatter(meshes, seededRandom(seed))) {
  const truths = meshes.map((mesh, i) => ({ mesh, pose: compose(TO_CAMERA, poses[i]) }));
  return { shape: simulateScene(meshes, poses, seededRandom(seed)), truths };
}

/** Each enrolled part of the scene is found once, within half a millimetre, and nothing else is. */
function assertFound({ objects }, truths, moved = scaling(1), unit = 1) {
  const wanted = truths.filter(({ mesh }) => mesh.label);
  assert.deepEqual(objects.map(({ id }) => id).sort(), wanted.map(({ mesh }) => mesh.label).sort());
  for (const { mesh, pose } of wanted) {
    const gaps = objects
      .filter(({ id }) => id === mesh.label)
      .map((found) => gapBetween(mesh, found.pose.slice(0, 12), compose(moved, pose)));
    assert.ok(Math.min(...gaps) < 0.5 * unit, `${mesh.label} is off by ${gaps}`);
  }
}

const bench = sceneOf([parts[0], parts[1], stranger, parts[2], parts[0]], 1);

test('finds each copy of each part with its pose, through the CLI, and writes them out (seed 1)', async () => {
  const folder = folderWith({ '000048/depth/000007.ply': encodePly(bench.shape) });
  const { status, lines } = shapeprint(
    ['locate', '000048', '--gallery', options.gallery, '--out', 'found.ply', '--bop', 'bop.csv', '--json'],
    folder,
  );
  assert.equal(status, 0);
  assertFound(lines[0], bench.truths);
  const [{ objects }] = lines;
  assert.deepEqual(
    objects,
    objects.toSorted((a, b) => b.score - a.score),
  );

  const [header, first] = readFileSync(join(folder, 'bop.csv'), 'utf8').split('\n');
  const [scene, image, id, , turn, shift] = first.split(',');
  assert.equal(header, 'scene_id,im_id,obj_id,score,R,t,time');
  assert.deepEqual([scene, image, `obj_00000${id}`], ['48', '7', objects[0].id]);
  assert.deepEqual(
    shift.split(' ').map(Number),
    [3, 7, 11].map((i) => objects[0].pose[i]),
  );
  assert.ok(Math.abs(turn.split(' ')[1] - objects[0].pose[1]) < 1e-5);

  const { positions } = await readShape(join(folder, 'found.ply'));
  const part = parts.find(({ label }) => label === objects.at(-1).id);
  const expected = centroid(movePoints(part.positions, objects.at(-1).pose));
  assert.ok(Math.hypot(...expected.map((value, k) => value - positions.at(k - 3))) < 45);
  assert.deepEqual(positions.subarray(0, bench.shape.positions.length), bench.shape.positions);
});

test('finds parts in a cloud that has been moved, and is in metres (seed 2)', async () => {
  const { shape, truths } = sceneOf([parts[3], parts[4]], 2);
  const moved = compose(scaling(0.001), anyMotion(seededRandom(2)));
  const [found] = await locate(moveShape(shape, moved), options);
  assert.equal(found.guessedScale, 1000);
  assertFound(found, truths, moved, 0.001);
});

test('finds a part that another lies across, and says how much is in sight, over HTTP', async () => {
  const under = compose(translation([-25, -15, 6]), rotationAbout([1, 0, 0], 0.2));
  const over = compose(translation([30, -30, 24]), rotationAbout([0, 0, 1], 1.4), rotationAbout([0, 1, 0], 0.2));
  const { shape, truths } = sceneOf([parts[1], parts[3]], 3, [under, over]);
  const server = await serve({ ...options, port: 0, threads: 1 });
  const { body: found } = await call(server, 'locate', { files: [['scene.ply', encodePly(shape)]] }).finally(
    server.close,
  );
  assertFound(found, truths);
  const visible = Object.fromEntries(found.objects.map((object) => [object.id, object.visible]));
  assert.ok(visible[parts[1].label] < 0.85 && visible[parts[3].label] > 0.95, JSON.stringify(visible));
});

test('the table that shows through the holes of a part is no part of it (seed 1)', async () => {
  const { shape, truths } = sceneOf([parts[3]], 1);
  assertFound((await locate(shape, options))[0], truths);
});

test('an empty table, or one of strangers that look like the parts, holds nothing (seed 4)', async () => {
  const scenes = [[], [stranger, makePart(31), makePart(32)]].map((meshes) => sceneOf(meshes, 4).shape);
  assert.deepEqual(
    (await locate(scenes, options)).map(({ objects }) => objects),
    [[], []],
  );
});

test('what cannot be a scene, or be numbered for BOP, is refused with its cause', async () => {
  const [{ error }] = await locate(
    new Float32Array(300).map((_, i) => i),
    options,
  );
  assert.match(error.message, /too few for a scene/);
  const named = { gallery: join(folderWith(), 'named.db'), bop: join(folderWith(), 'bop.csv') };
  await enroll(parts[0], { ...named, id: 'bracket' });
  await assert.rejects(async () => locate(bench.shape, named), /end in a number.*bracket does not/);
});

test('split writes each object without the table, and identify tells a scene from an object', async () => {
  const folder = folderWith({ 'bench.ply': encodePly(bench.shape) });
  const [{ objects }] = await split(join(folder, 'bench.ply'), { out: join(folder, 'objects') });
  const [whole, ...pieces] = await identify([join(folder, 'bench.ply'), ...objects.map(({ out }) => out)], options);
  assert.deepEqual([whole.id, whole.several], [null, true]);
  assert.deepEqual(pieces.map(({ id }) => id).sort(), bench.truths.map(({ mesh }) => mesh.label ?? null).sort());
  assert.ok(pieces.every(({ several }) => !several));
});
