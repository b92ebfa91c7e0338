import assert from 'node:assert/strict';
import { test } from 'node:test';
import { makePart } from '../src/demo/parts.ts';
import { quantile } from '../src/geometry/measure.ts';
import { nearest } from '../src/geometry/neighbours.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { compose, dot, invert, movePoints, moveShape, rotationAbout, translation } from '../src/geometry/transform.ts';
import { visibility } from '../src/geometry/visibility.ts';
import { posesNear, searchPoses } from '../src/register/align.ts';
import { lookupOf } from '../src/register/target.ts';
import { compareReliefs, rigidModes, rigidVariation } from '../src/retrieve/compare-reliefs.ts';
import { likelihoodFor, pairHistogram, signatureOf } from '../src/retrieve/signature.ts';
import { decodeSurface, encodeSurface } from '../src/surface/codec.ts';
import { treeOf } from '../src/surface/derived.ts';
import { deviationsFrom, moveDiscs } from '../src/surface/deviation.ts';
import { prepareSurface, toUnitSize } from '../src/surface/surface.ts';
import { anyMotion, cloudOf, domeScan, gapBetween, pointsOf } from './scans.js';
import { box, gridMesh, sampled } from './solids.js';

const dome = prepareSurface(domeScan(1, 0));
const at = (triples, i) => Array.from(triples.subarray(3 * i, 3 * i + 3));
const minus = (a, b) => a.map((part, k) => part - b[k]);

test('the lookup grid names a sample that is nearly the nearest', () => {
  const grid = lookupOf(dome);
  const [x, y, z, perLength, width, height] = new Float32Array(grid.buffer, 0, 6);
  const samples = new Uint16Array(grid.buffer, 32);
  const excesses = Array.from(samples, (sample, cell) => {
    const place = [cell % width, Math.floor(cell / width) % height, Math.floor(cell / width / height)];
    const centre = place.map((step, k) => [x, y, z][k] + (step + 0.5) / perLength);
    const [exact] = nearest(treeOf(dome), Float32Array.from(centre)).distances;
    return perLength * (Math.hypot(...minus(centre, at(dome.points, sample))) - 1.25 * exact);
  });
  assert.ok(quantile(excesses, 0.998) < 1 && quantile(excesses, 1) < 3);
});

test('a deviation is from the disc with the nearest centre, if any will do, by brute force (seed 1)', () => {
  const random = seededRandom(1);
  const points = dome.points.slice(0, 300).map((part) => part + 0.03 * gaussian(random));
  const { gaps, discs } = deviationsFrom(dome, { points, normals: dome.normals.slice(0, 300) }, Infinity);
  for (let i = 0; i < 100; i++) {
    const offsets = pointsOf({ positions: dome.points }).map((centre) => minus(at(points, i), centre));
    const lengths = offsets.map((offset) => Math.hypot(...offset));
    const disc = lengths.indexOf(Math.min(...lengths));
    const height = dot(offsets[disc], at(dome.normals, disc));
    const beyond = Math.max(0, Math.sqrt(lengths[disc] ** 2 - height ** 2) - dome.cover[disc]);
    assert.equal(discs[i], disc);
    assert.ok(Math.abs(gaps[i] - Math.hypot(height, beyond)) < 1e-5);
  }
});

test('at an edge, a point whose nearest disc is on the other face still finds its own (seed 1)', () => {
  const block = box([40, 30, 20]);
  const surface = prepareSurface(block);
  const points = movePoints(sampled(block, 4000, 1).positions, toUnitSize(surface));
  const worst = (goodEnough) => quantile(deviationsFrom(surface, { points, normals: points }, goodEnough).gaps, 0.998);
  assert.ok(worst(1e-4) < 1e-4, 'every point lies on some disc');
  assert.ok(worst(Infinity) > 0.1 * surface.spacing, 'which is not always the nearest');
});

test('a camera sees the near side of a sphere and nothing of one inside it (seed 2)', () => {
  const random = seededRandom(2);
  const onSphere = (radius) =>
    [0, 1, 2].map(() => gaussian(random)).map((x, _, all) => (radius * x) / Math.hypot(...all));
  const surface = prepareSurface(cloudOf(Array.from({ length: 40000 }, (_, i) => onSphere(i % 5 ? 2 : 1))));
  const line = [0.6, 0, 0.8];
  const wrong = visibility(surface, [line]).filter((mask, i) => {
    const point = at(surface.points, i);
    const facing = Math.hypot(...point) > 0.8 ? dot(point, line) / Math.hypot(...point) : 0;
    if (Math.abs(Math.abs(facing) - 0.25) < 0.1) return false;
    return mask !== (facing > 0.25 ? 1 : facing < -0.25 ? 2 : 0);
  });
  assert.ok(wrong.length < 0.005 * surface.cover.length);
  assert.deepEqual([surface.open, dome.open], [false, true]);
});

test('alignment undoes a small motion, and the search any motion (seed 3)', () => {
  const random = seededRandom(3);
  const small = compose(translation([0.03, -0.02, 0.02]), rotationAbout([0.6, 0.8, 0], 0.08));
  const large = anyMotion(random).map((value, i) => (i % 4 === 3 ? value / 1000 : value));
  for (const [motion, find] of [
    [small, (pair) => posesNear(pair, translation([0, 0, 0]))],
    [large, (pair) => searchPoses(pair, 24)],
  ]) {
    const probe = { ...dome, ...moveDiscs(dome, motion) };
    const [found] = find({ probe, reference: dome, ratio: 1 });
    assert.ok(gapBetween({ positions: probe.points }, found.motion, invert(motion)) < 0.003);
    assert.ok(found.score > 0.9);
  }
});

test('the pair histogram sums to one and does not depend on pose (seed 4)', () => {
  const part = makePart(1);
  const [still, moved, other] = [part, moveShape(part, anyMotion(seededRandom(4))), makePart(2)].map((shape) =>
    pairHistogram(prepareSurface(shape)),
  );
  const apart = (a, b) => a.reduce((sum, share, i) => sum + Math.abs(share - b[i]), 0);
  assert.ok(Math.abs(still.reduce((sum, share) => sum + share) - 1) < 1e-4);
  assert.ok(apart(still, moved) < apart(still, other));
});

test('a view of a flat side ranks its own block above a flatter object of another size', () => {
  const side = prepareSurface(
    sampled(
      gridMesh(1, 1, (u, v) => [40 * u, 20 * v, 0]),
      6000,
      1,
    ),
  );
  const [block, sheet] = [box([40, 20, 20]), box([48, 34, 0.5])]
    .map((shape) => prepareSurface(shape))
    .map((surface) => likelihoodFor(side)(signatureOf(surface), side.radius / surface.radius));
  assert.ok(block > sheet, `${block} against ${sheet}`);
});

test('comparing reliefs takes out a rigid motion, and passes over gaps and outliers (seed 5)', () => {
  const random = seededRandom(5);
  const count = dome.cover.length - (dome.cover.length % 4);
  const template = { ...dome, cover: dome.cover.subarray(0, count) };
  const [slide, , lift, turn] = rigidModes(template);
  const probe = slide.map((_, i) => (i % 7 ? 0.3 * slide[i] + 0.4 * lift[i] - 0.2 * turn[i] : Number.NaN));
  const spoiled = probe.map((_, i) => (i % 10 ? 0 : 0.1));
  const noisy = probe.map(() => 0.02 * gaussian(random));
  const { gaps, amounts } = compareReliefs(probe, [new Float32Array(count), spoiled, noisy], rigidVariation(template));
  // A tenth of the discs far off leaves 1.5 × √(1 / 0.9 - 1).
  assert.ok(gaps[0] < 0.1 && Math.abs(gaps[1] - 0.5) < 0.05 && gaps[2] > 1.2, String(gaps));
  for (const [k, amount] of [0.3, 0, 0.4, -0.2, 0, 0].entries())
    assert.ok(Math.abs(amounts.values[6 + k] - amount) < 0.03);
});

test('a stored surface comes back as it was, in under 200 kB', () => {
  for (const surface of [dome, prepareSurface({ ...makePart(0), unit: 'inch' })]) {
    const bytes = encodeSurface(surface);
    const back = decodeSurface(Buffer.concat([Buffer.of(0), bytes]).subarray(1));
    assert.ok(bytes.length < 190_000);
    for (const key of ['origin', 'radius', 'unit', 'open', 'noise', 'spacing', 'exposure', 'boundary']) {
      assert.deepEqual(back[key], surface[key]);
    }
    for (const [key, error] of Object.entries({ points: 1e-4, normals: 0.005, roughness: 0.001, cover: 0.001 })) {
      assert.ok(
        back[key].every((value, i) => Math.abs(value - surface[key][i]) < error),
        key,
      );
    }
  }
});
