import assert from 'node:assert/strict';
import { test } from 'node:test';
import { makePart } from '../src/demo/parts.ts';
import { simulateScan } from '../src/demo/scan.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { sampleShape } from '../src/geometry/sample.ts';
import {
  compose,
  IDENTITY,
  invert,
  moveShape,
  rotationAbout,
  scaling,
  translation,
} from '../src/geometry/transform.ts';
import { identifyProbe } from '../src/recognise/identify.ts';
import { verifyProbe } from '../src/recognise/verify.ts';
import { prepareProbe, prepareReference } from '../src/surface/readings.ts';
import { anyMotion, centred, cloudOf, domeScan, gapBetween, indexOf, pointsOf, viewOf } from './scans.js';

const verify = (probe, reference, options) => verifyProbe(prepareProbe(probe), [prepareReference(reference)], options);
const identify = (probe, index, options) => identifyProbe(prepareProbe(probe), index, options);
const parts = Array.from({ length: 12 }, (_, i) => makePart(i));
const [part] = parts;
const partIndex = indexOf(Object.fromEntries(parts.map((each) => [each.id, each])));
const OBLIQUE = compose(rotationAbout([1, 0, 0], -0.6), rotationAbout([0, 0, 1], 0.5));
const FROM_BELOW = compose(rotationAbout([1, 0, 0], Math.PI - 0.05), rotationAbout([0, 0, 1], 0.3));
const sampled = (shape, count, seed) => ({ positions: sampleShape(shape, count, seededRandom(seed)).points });

function box(x, y, z) {
  const positions = Float32Array.from(
    { length: 24 },
    (_, i) => ((Math.floor(i / 3) >> (i % 3)) & 1) * [x, y, z][i % 3],
  );
  const faces = [
    [0, 1, 3, 2],
    [4, 5, 7, 6],
    [0, 1, 5, 4],
    [2, 3, 7, 6],
    [0, 2, 6, 4],
    [1, 3, 7, 5],
  ];
  return { positions, triangles: Uint32Array.from(faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d])) };
}

const joined = (a, b) => ({
  positions: Float64Array.from([...a.positions, ...b.positions]),
  triangles: Uint32Array.from([...a.triangles, ...b.triangles.map((corner) => corner + a.positions.length / 3)]),
});

test('a view in any pose, far from the origin, gets the motion that undoes it (seed 1)', async () => {
  const random = seededRandom(1);
  const motion = compose(translation([5e5, 4e6, 0]), anyMotion(random));
  const scan = moveShape(viewOf(part, OBLIQUE, random), motion);
  const { match, transform, rms, overlap, scale, mirrored } = await verify(scan, part);
  assert.deepEqual({ match, scale, mirrored }, { match: true, scale: 1, mirrored: false });
  assert.ok(gapBetween(scan, transform, invert(compose(motion, OBLIQUE))) < 0.05);
  assert.ok(rms < 0.06 && overlap > 0.95);
});

test('whole scans and single views of look-alikes get their own names (seed 2)', async () => {
  const random = seededRandom(2);
  for (const each of parts.slice(0, 4)) {
    for (const scan of [simulateScan(each, random), viewOf(each, OBLIQUE, random)]) {
      assert.equal((await identify(scan, partIndex)).id, each.id);
    }
  }
});

test('a look-alike that is not enrolled is unknown, and still gets candidates (seed 3)', async () => {
  const random = seededRandom(3);
  for (const scan of [simulateScan(makePart(12), random), viewOf(makePart(13), OBLIQUE, random)]) {
    const { id, ambiguous, candidates } = await identify(scan, partIndex);
    assert.deepEqual([id, ambiguous, candidates.length], [null, false, 5]);
  }
});

test('parts that differ only on the far side are ambiguous from this one (seed 4)', async () => {
  const random = seededRandom(4);
  const plain = box(40, 25, 10);
  const bossed = joined(plain, moveShape(box(5, 5, 3), translation([12, 8, 10])));
  const index = indexOf({ plain, bossed });
  const below = await identify(viewOf(bossed, compose(rotationAbout([1, 0, 0], 0.4), FROM_BELOW), random), index);
  assert.deepEqual([below.id, below.ambiguous], [null, true]);
  assert.equal((await identify(viewOf(bossed, OBLIQUE, random), index)).id, 'bossed');
  assert.equal((await identify(simulateScan(plain, random), index)).id, 'plain');
  assert.equal((await verify(simulateScan(plain, random), bossed)).match, false);
});

test('a view that may be part of either of two longer parts is ambiguous (seed 4)', async () => {
  const rail = (length) => joined(box(length, 20, 10), moveShape(box(8, 8, 6), translation([4, 6, 10])));
  const whole = viewOf(rail(60), OBLIQUE, seededRandom(4));
  const unturned = pointsOf(moveShape(whole, invert(OBLIQUE)));
  const cropped = cloudOf(pointsOf(whole).filter((_, i) => unturned[i][0] < 52));
  assert.equal((await identify(cropped, indexOf({ short: rail(60), part }))).id, 'short');
  assert.equal((await identify(cropped, indexOf({ short: rail(60), long: rail(90) }))).reason, 'ambiguous');
});

test('a mirror image is reported, and is no match (seed 5)', async () => {
  const reflection = compose(anyMotion(seededRandom(5)), scaling(-1, 1, 1));
  const scan = moveShape(sampled(part, 20_000, 5), reflection);
  const { match, mirrored, score, threshold, transform } = await verify(scan, part);
  assert.deepEqual({ match, mirrored }, { match: false, mirrored: true });
  assert.ok(score < threshold);
  assert.ok(gapBetween(scan, transform, invert(reflection)) < 0.05);
});

test('size counts, and only the usual mix-ups of units are guessed (seed 6)', async () => {
  const scan = simulateScan(part, seededRandom(6));
  const scaled = (factor, unit) => ({ ...moveShape(scan, scaling(factor)), unit });
  for (const scale of [1000, 25.4]) {
    const found = await verify(scaled(1 / scale), part);
    assert.deepEqual([found.match, found.scale, found.guessedScale], [true, scale, scale]);
  }
  const tenth = await verify(scaled(0.1), part);
  assert.deepEqual([tenth.match, tenth.hint], [false, { scale: 10 }]);
  for (const factor of [0.97, 1.03, 1.2]) assert.equal((await verify(scaled(factor), part)).match, false);
  const inMillimetres = { ...part, unit: 'millimeter' };
  const stated = await verify(scaled(0.1, 'centimeter'), inMillimetres);
  assert.deepEqual([stated.match, stated.scale, stated.guessedScale], [true, 10, undefined]);
  assert.equal((await verify(scaled(0.001, 'millimeter'), inMillimetres)).match, false);
});

test('a tolerance passes a good part despite spikes, and measures a dent (seed 7)', async () => {
  const random = seededRandom(7);
  const good = await verify(simulateScan(part, random), part, { tolerance: 0.3 });
  assert.equal(good.match, true);
  const block = box(40, 25, 10);
  const dent = ([x, y, z]) => [x, y, z > 9.99 ? z - 0.6 * Math.exp(-((x - 15) ** 2 + (y - 12) ** 2) / 18) : z];
  const dented = cloudOf(
    pointsOf(sampled(block, 40000, 7)).map((point) => dent(point).map((v) => v + 0.02 * gaussian(random))),
  );
  const tight = await verify(dented, block, { tolerance: 0.3 });
  assert.equal(tight.match, false);
  assert.ok(Math.abs(tight.max - 0.6) < 0.06 && tight.p95 < 0.15);
  assert.equal((await verify(dented, block, { tolerance: 0.8 })).match, true);
});

test('the table under an object stops no match, and makes none (seed 8)', async () => {
  const random = seededRandom(8);
  const onTable = (each) =>
    viewOf(joined(each, moveShape(box(150, 130, 0), translation([-45, -45, 0]))), OBLIQUE, random);
  const scan = moveShape(onTable(part), anyMotion(random));
  assert.equal((await identify(scan, partIndex)).id, part.id);
  assert.equal((await verify(onTable(part), scan)).match, true);
  assert.equal((await verify(onTable(parts[3]), scan)).match, false);
});

test('sparse clouds, meshes and views match in either role (seed 9)', async () => {
  const random = seededRandom(9);
  const view = viewOf(part, OBLIQUE, random);
  const cases = {
    'sparse cloud on mesh': [sampled(part, 1000, 1), part],
    'mesh on mesh': [part, part],
    'mesh on scan': [part, simulateScan(part, random)],
    'scan on scan': [simulateScan(part, random), simulateScan(part, random)],
    'view on scan': [view, simulateScan(part, random)],
    'mesh on view': [part, view],
    'view on view': [viewOf(part, compose(rotationAbout([0, 1, 0], 0.35), OBLIQUE), random), view],
    'tiny cloud on itself': [sampled(part, 100, 2), sampled(part, 100, 2)],
  };
  const failed = [];
  for (const [name, [probe, reference]] of Object.entries(cases)) {
    if (!(await verify(moveShape(probe, anyMotion(random)), reference)).match) failed.push(name);
  }
  assert.deepEqual(failed, []);
});

test('look-alikes stay apart in either role (seed 10)', async () => {
  const random = seededRandom(10);
  const other = parts[3];
  const cases = {
    'sparse cloud on mesh': [sampled(other, 2000, 1), part],
    'sparse clouds': [sampled(other, 2000, 1), sampled(part, 2000, 2)],
    'tiny clouds': [sampled(other, 100, 1), sampled(part, 100, 2)],
    'scan on scan': [simulateScan(other, random), simulateScan(part, random)],
    'mesh on view': [other, viewOf(part, OBLIQUE, random)],
    'view on view': [viewOf(other, OBLIQUE, random), viewOf(part, OBLIQUE, random)],
    'a flat scrap on a part': [sampled(box(8, 8, 0), 3000, 3), part],
  };
  const accepted = [];
  for (const [name, [probe, reference]] of Object.entries(cases)) {
    if ((await verify(probe, reference)).match) accepted.push(name);
  }
  assert.deepEqual(accepted, []);
});

test('a sphere, a plane and a thin rod match themselves and not each other (seed 11)', async () => {
  const random = seededRandom(11);
  const onSphere = () => [0, 1, 2].map(() => gaussian(random)).map((x, _, all) => (20 * x) / Math.hypot(...all));
  const makers = [
    () => cloudOf(Array.from({ length: 8000 }, onSphere)),
    () => centred(sampled(box(50, 50, 0), 8000, 1000 * random())),
    () => centred(sampled(box(70, 0.5, 0.5), 8000, 1000 * random())),
  ];
  for (const [i, make] of makers.entries()) {
    for (const [j, makeOther] of makers.entries()) {
      const found = await verify(moveShape(make(), anyMotion(random)), makeOther());
      assert.equal(found.match, i === j, `shape ${i} on shape ${j}`);
      assert.ok([...found.transform, found.score, found.rms].every(Number.isFinite));
    }
  }
});

test('points that outline no surface are refused', () => {
  const repeated = cloudOf(Array.from({ length: 500 }, () => [1, 2, 3]));
  const line = cloudOf(Array.from({ length: 500 }, (_, i) => [i % 3, 0, 0]));
  for (const shape of [repeated, line, box(1, 0, 0)])
    assert.throws(() => prepareProbe(shape), { code: 'too-few-points' });
});

test('soft look-alike sheets are told apart through a template', async () => {
  const index = indexOf(Object.fromEntries(Array.from({ length: 14 }, (_, i) => [`dome-${i}`, domeScan(i, 0)])));
  assert.ok(index.entries.filter(({ relief }) => relief).length >= 12);
  for (const i of [0, 5, 9, 13]) assert.equal((await identify(domeScan(i, 1), index)).id, `dome-${i}`);
  for (const i of [20, 21]) assert.equal((await identify(domeScan(i, 1), index)).id, null);
  const inMetres = await identify(moveShape(domeScan(2, 1), scaling(0.001)), index);
  assert.deepEqual([inMetres.id, inMetres.guessedScale], ['dome-2', 1000]);
  assert.ok(
    gapBetween(domeScan(3, 0), (await identify(domeScan(3, 0), index)).candidates[0].transform, IDENTITY) < 0.1,
  );
});
