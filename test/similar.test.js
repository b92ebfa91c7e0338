import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { encodeStl } from '../src/formats/encode.ts';
import { alikeFinder } from '../src/gallery/alike.ts';
import { createGallery } from '../src/gallery/open.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { enroll, gallery, similar } from '../src/index.ts';
import { descriptorOf, likenessSketch, mostAlike } from '../src/retrieve/likeness.ts';
import { sizeSignature } from '../src/retrieve/signature.ts';
import { SKETCH_LENGTH } from '../src/retrieve/sketch.ts';
import { encodeSurface } from '../src/surface/codec.ts';
import { coarsen, prepareSurface } from '../src/surface/surface.ts';
import { folderWith, shapeprint } from './cli.js';
import { part } from './parts.js';
import { box, cylinder, posed, sampled, sphere, stretched } from './solids.js';
import { queryFile, STORES } from './stores.js';

const SOLIDS = { ball: sphere(24), brick: box([4, 2, 1]), rod: cylinder(24, 1, 12), wheel: cylinder(24, 5, 1) };

async function solidsGallery() {
  const options = { gallery: join(folderWith(), 'solids.db'), threads: 1 };
  await enroll(
    Object.entries(SOLIDS).map(([label, shape]) => ({ ...shape, label })),
    options,
  );
  return options;
}

test('ranks by shape, whatever the pose, the size or the sampling', async () => {
  const probes = [
    stretched(sphere(32), 90, 100, 105),
    box([0.05, 0.02, 0.012]),
    cylinder(16, 3, 45),
    cylinder(32, 60, 9),
  ];
  const shapes = [...probes, ...probes.map((probe) => sampled(probe, 3000, 1))].map(posed);
  const found = await similar(shapes, { ...(await solidsGallery()), top: 3 });
  const ids = Object.keys(SOLIDS);
  assert.deepEqual(
    found.map(({ candidates }) => candidates[0].id),
    [...ids, ...ids],
  );
  for (const { candidates } of found) {
    const scores = candidates.map(({ score }) => score);
    assert.deepEqual(
      scores,
      scores.toSorted((a, b) => b - a),
    );
    assert.ok(scores.length === 3 && scores[0] < 1 && scores[2] >= 0);
  }
});

test('an enrolled probe finds itself with a score of 1, and an id is listed once', async () => {
  const options = await solidsGallery();
  await enroll({ ...box([4, 2, 1.1]), label: 'brick' }, options);
  const [{ candidates }] = await similar(SOLIDS.brick, options);
  assert.deepEqual(candidates[0], { id: 'brick', score: 1 });
  assert.equal(candidates.length, 4);
});

test('a search writes nothing, and descriptors are erased with their scan', async () => {
  const options = await solidsGallery();
  const stored = readFileSync(options.gallery);
  const [{ candidates }] = await similar(SOLIDS.rod, options);
  assert.ok(stored.equals(readFileSync(options.gallery)));
  await gallery.remove('rod', options);
  assert.deepEqual((await similar(SOLIDS.rod, options))[0].candidates, candidates.slice(1));
  for (const table of ['vectors', 'likenesses'])
    assert.equal(queryFile(options.gallery, `select key from ${table}`).length, 3);
});

test('a surface with fewer discs than a shape needs points is described too', () => {
  const descriptor = descriptorOf(coarsen(prepareSurface(SOLIDS.ball), 16));
  assert.ok(Math.abs(Math.hypot(...descriptor) / 32767 - 1) < 0.001);
});

test('the command goes on past a bad file, and needs a gallery', async () => {
  const folder = folderWith({ 'bad.stl': 'solid', 'bar.stl': encodeStl(cylinder(12, 2, 30)) });
  const args = ['similar', '.', '--gallery', (await solidsGallery()).gallery, '--top', '2'];
  const { status, lines } = shapeprint([...args, '--json'], folder);
  assert.equal(status, 2);
  assert.deepEqual(
    lines.map(({ error, candidates }) => (error ? 'error' : candidates.length)),
    ['error', 2],
  );
  assert.match(shapeprint(args, folder).stdout, /bar\.stl +rod 0\.\d\d, /);
  assert.match(shapeprint(['similar', 'bar.stl'], folder).stderr, /no such gallery/);
});

for (const store of STORES) {
  test(`${store.name}: the sketches bring up what ranking all would (seed 1)`, { skip: store.skip }, async () => {
    const random = seededRandom(1);
    const surface = prepareSurface(part(1), { meshDiscs: 100 });
    const bases = [1, 2, 3, 4].map((number) => descriptorOf(prepareSurface(part(number), { meshDiscs: 1000 })));
    const draw = ([a, b] = [0, 1].map(() => bases[Math.floor(4 * random())])) => {
      const share = random();
      const mixed = Array.from(a, (value, i) => share * value + (1 - share) * b[i] + 40 * gaussian(random));
      const factor = 32767 / Math.hypot(...mixed);
      return { descriptor: Int16Array.from(mixed, (value) => factor * value), size: { radius: 2 ** random() } };
    };
    // One id holds more of the nearest scans than are first read.
    const own = [bases[0], bases[0]];
    const entries = Array.from({ length: 600 }, (_, i) =>
      i < 260 ? { id: 'many', ...draw(own) } : { id: `id${i}`, ...draw() },
    );
    const opened = await createGallery((await store.fresh()).gallery);
    await opened.addAll(
      entries.map(({ id, descriptor, size }, i) => {
        const derived = [
          { kind: 'signature', bytes: sizeSignature(size) },
          { kind: 'sketch', bytes: new Int8Array(SKETCH_LENGTH), note: '' },
          { kind: 'descriptor', bytes: new Uint8Array(descriptor.buffer) },
          { kind: 'likeness', bytes: likenessSketch(descriptor, size.radius) },
        ];
        return { id, key: hash('sha256', `${i}`), stored: { surface: encodeSurface(surface), derived } };
      }),
    );
    const findAlike = await alikeFinder(opened);
    for (const { descriptor, size } of [draw(own), entries[500], draw(), draw()]) {
      for (const probe of [{ descriptor }, { descriptor, size }]) {
        const [found, exact] = [await findAlike(probe, 10), mostAlike(probe, entries, 10)];
        // Scores that all but tie may change places.
        for (const [rank, { score }] of exact.entries()) assert.ok(score - found[rank].score < 0.001);
      }
    }
    assert.equal((await findAlike(entries[0], 2000)).length, 341);
  });
}
