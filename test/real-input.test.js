// Scans as real scanners make and write them, and parts that differ by little.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { SCANNERS } from '../scripts/fit/scanners.js';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { compose, moveShape, randomRotation, rotationAbout, scaling, translation } from '../src/geometry/transform.ts';
import { enroll, identify, verify } from '../src/index.ts';
import { prepareReference } from '../src/surface/readings.ts';
import { prepareSurface } from '../src/surface/surface.ts';
import { folderWith } from './cli.js';
import { part, scanOf } from './parts.js';
import { anyMotion, cloudOf, pointsOf, viewOf } from './scans.js';
import { needsShared, shared } from './shared.js';
import { box, cylinder, gridMesh, joined, posed, sampled } from './solids.js';

const OBLIQUE = compose(rotationAbout([1, 0, 0], -0.6), rotationAbout([0, 0, 1], 0.5));
const stepped = joined(box([60, 40, 15]), box([25, 20, 20], [5, 10, 15]));

function preciseScan(mesh, seed) {
  const random = seededRandom(seed);
  return posed({ positions: sampled(mesh, 20000, seed).positions.map((x) => x + 0.02 * gaussian(random)) }, seed);
}

const NEAR_MISSES = {
  'a thicker plate': [box([150, 90, 2]), box([150, 90, 2.5])],
  'a longer plate': [box([150, 70, 3]), box([152, 70, 3])],
  'a thicker rod': [cylinder(32, 4, 800), cylinder(32, 5, 800)],
  'a longer rod': [cylinder(32, 3, 120), cylinder(32, 3, 123)],
  'a smaller sheet': [box([400, 250, 1]), box([340, 210, 1])],
  'a cube for a sheet': [box([400, 250, 1]), box([400, 400, 400])],
};

for (const [name, [model, other]] of Object.entries(NEAR_MISSES)) {
  test(`${name} is no match, as a mesh or as a precise scan, and a true scan is (seed 1)`, async () => {
    for (const probe of [posed(other, 1), preciseScan(other, 1)])
      assert.equal((await verify(probe, model)).match, false);
    const { match, reason, coverage } = await verify(preciseScan(model, 1), model);
    assert.deepEqual([match, reason], [true, undefined]);
    assert.ok(coverage > 0.95);
  });
}

test('a precise scan tells half a millimetre apart; a depth camera does not, and says so (seed 2)', async () => {
  const taller = joined(box([60, 40, 15]), box([25, 20, 20.5], [5, 10, 15]));
  const precise = await verify(preciseScan(taller, 2), stepped);
  assert.deepEqual([precise.match, precise.reason], [false, 'different']);
  assert.ok(precise.resolution < 0.5);
  const view = SCANNERS.pattern(moveShape(taller, compose(scaling(1, -1, -1), OBLIQUE)), seededRandom(2));
  const coarse = await verify(view, stepped);
  assert.equal(coarse.match, true);
  assert.ok(coarse.resolution > 1 && coarse.coverage > 0.15 && coarse.coverage < 0.6);
});

test('each failure has its reason (seed 3)', async () => {
  const reasonOf = async (probe, reference, options) => (await verify(probe, reference, options)).reason;
  assert.equal(await reasonOf(scanOf(3), part(0)), 'different');
  assert.equal(await reasonOf(moveShape(scanOf(0), scaling(-1, 1, 1)), part(0)), 'mirrored');
  assert.equal(await reasonOf(scanOf(3), part(0), { tolerance: 0.5 }), 'out-of-tolerance');
  const corner = pointsOf(viewOf(stepped, OBLIQUE, seededRandom(3))).filter(([x]) => x < 8);
  assert.equal(await reasonOf(cloudOf(corner), stepped), 'too-little-seen');
  for (const factor of [10, 1.25]) {
    const { reason, hint } = await verify(moveShape(scanOf(0), scaling(factor)), part(0));
    assert.equal(reason, 'size');
    assert.ok(Math.abs(hint.scale * factor - 1) < 0.002);
  }
  const options = { gallery: join(folderWith(), 'twins.db') };
  await enroll([part(0), { ...posed(part(0), 3), label: 'twin' }], options);
  assert.equal((await identify(scanOf(0), options))[0].reason, 'ambiguous');
});

test('a pair has one score, whatever its rivals and the command (seed 4)', async () => {
  const options = { gallery: join(folderWith(), 'parts.db') };
  await enroll([0, 3, 6, 9, 12, 15, 18].map(part), options);
  for (const scan of [scanOf(3), viewOf(part(6), OBLIQUE, seededRandom(4))]) {
    const [{ candidates }] = await identify(scan, options);
    assert.equal(candidates.length, 5);
    for (const { id, score } of candidates) assert.equal((await verify(scan, { id }, options)).score, score);
  }
});

test('the viewpoint of a moved view is found, and a scan of all sides has none (seed 5)', () => {
  const random = seededRandom(5);
  const turn = randomRotation(random);
  const { viewpoint } = prepareSurface(moveShape(viewOf(stepped, OBLIQUE, random), turn));
  const cosine = viewpoint.line.reduce((sum, part, k) => sum + part * turn[4 * k + 2], 0);
  assert.ok(Math.abs(cosine) > Math.cos(0.15));
  assert.equal(prepareSurface(preciseScan(stepped, 5)).viewpoint, undefined);
});

test('blank pixels and repeated points change no answer (seed 6)', async () => {
  const view = pointsOf(moveShape(viewOf(stepped, OBLIQUE, seededRandom(6), { step: 0.8 }), translation([0, 0, -400])));
  const { score } = await verify(cloudOf(view), stepped);
  const many = (point) => Array.from({ length: 3 * view.length }, () => point);
  const spoilt = [
    [...many([0, 0, 0]), ...view],
    [...view, ...many([-1, -1, -1])],
    [...view, ...view, ...view],
  ];
  for (const points of spoilt) {
    const found = await verify(cloudOf(points), stepped);
    assert.ok(found.match && Math.abs(found.score - score) < 0.05);
  }
});

test('a meshed depth image matches despite the triangles across its jumps', async () => {
  const tower = joined(box([60, 40, 10]), box([20, 16, 40], [10, 12, 10]));
  const points = pointsOf(viewOf(tower, OBLIQUE, seededRandom(7), { step: 0.5 }));
  const pixels = new Map(points.map(([x, y], i) => [`${2 * x},${2 * y}`, i]));
  const triangles = points.flatMap(([x, y], i) => {
    const [right, up, across] = ['1,0', '0,1', '1,1'].map((step) =>
      pixels.get(
        step
          .split(',')
          .map((by, k) => 2 * [x, y][k] + Number(by))
          .join(),
      ),
    );
    return [right, up, across].includes(undefined) ? [] : [i, right, across, i, across, up];
  });
  assert.equal((await verify({ ...cloudOf(points), triangles: Uint32Array.from(triangles) }, tower)).match, true);
});

test('a mesh of slivers matches the same surface in a few triangles', async () => {
  const strips = (at) => gridMesh(3000, 1, at);
  const faces = [0, 1, 2].flatMap((axis) =>
    [0, 1].map((side) => strips((u, v) => [u, v].toSpliced(axis, 0, side).map((x, k) => x * [60, 40, 15][k]))),
  );
  assert.equal((await verify(posed(joined(...faces), 8), box([60, 40, 15]))).match, true);
});

test('enrolling keeps the broad base of a model, as a mesh or as a cloud, and drops a table (seed 9)', () => {
  const post = box([30, 30, 40], [85, 85, 0.5]);
  const [thin, flat] = [0.5, 0].map((height) => joined(box([200, 200, height]), post));
  const dense = joined(
    gridMesh(80, 80, (u, v) => [200 * u, 200 * v, 0]),
    post,
  );
  for (const model of [thin, dense, sampled(thin, 60000, 9)]) assert.ok(prepareReference(model).radius > 70);
  const random = seededRandom(9);
  assert.ok(prepareReference(moveShape(viewOf(flat, OBLIQUE, random, { step: 0.8 }), anyMotion(random))).radius < 30);
});

test('real depth-camera views are named, on a table or not, and a stranger is not', needsShared, async () => {
  const options = { gallery: join(folderWith(), 'real.db') };
  const ids = [
    'linemod-duck',
    'linemod-cat',
    'printed-range-hood',
    'ycb-006-mustard-bottle',
    'ycb-021-bleach-cleanser',
  ];
  await enroll(
    ids.map((id) => shared(`data/real/models/${id}.ply`)),
    options,
  );
  const expected = {
    'views/linemod-duck/linemod-1.ply': 'linemod-duck',
    'views/ycb-006-mustard-bottle/ycb-2.ply': 'ycb-006-mustard-bottle',
    'views/printed-range-hood/1.ply': 'printed-range-hood',
    'on-table/printed-range-hood/4.ply': 'printed-range-hood',
    'views/linemod-can/linemod-1.ply': null,
    'on-table/printed-base-top-plate/1.ply': null,
  };
  const found = await identify(
    Object.keys(expected).map((file) => shared(`data/real/${file}`)),
    options,
  );
  assert.deepEqual(
    found.map(({ id }) => id),
    Object.values(expected),
  );
});
