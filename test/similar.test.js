import assert from 'node:assert/strict';
import { join } from 'node:path';
import test from 'node:test';
import { encodeStl } from '../src/formats/encode.ts';
import { openGallery } from '../src/gallery/open.ts';
import { seededRandom } from '../src/geometry/random.ts';
import { enroll, gallery, similar } from '../src/index.ts';
import { mostAlike } from '../src/retrieve/likeness.ts';
import { folderWith, shapeprint } from './cli.js';
import { box, cylinder, posed, sampled, sphere, stretched } from './solids.js';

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

test('descriptors are made once, remade for another release, and erased with their scan', async () => {
  const options = await solidsGallery();
  const { db } = await openGallery(options.gallery);
  const search = async () => {
    let made = 0;
    const [{ candidates }] = await similar(SOLIDS.rod, {
      ...options,
      onProgress: ({ stage }) => (made += stage === 'indexing'),
    });
    return { made, candidates };
  };
  const { made, candidates } = await search();
  assert.equal(made, 4);
  assert.deepEqual(await search(), { made: 0, candidates });
  await db
    .updateTable('vectors')
    .set({ recipe: 'older', vector: new Uint8Array(2) })
    .execute();
  await db.updateTable('shapeprint').set({ revision: 'older' }).execute();
  assert.deepEqual(await search(), { made: 4, candidates });
  await gallery.remove('rod', options);
  assert.deepEqual(await search(), { made: 0, candidates: candidates.slice(1) });
  assert.equal((await db.selectFrom('vectors').select('key').execute()).length, 3);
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

test('the search that stops summing early agrees with brute force, ties and all (seed 1)', () => {
  const random = seededRandom(1);
  const draw = () => Int16Array.from({ length: 150 }, () => 1000 * Math.round(random()));
  const entries = Array.from({ length: 300 }, (_, i) => ({ id: `id${Math.floor(i / 3)}`, vector: draw() }));
  const probe = draw();
  const squareOf = ({ vector }) => vector.reduce((sum, part, i) => sum + (part - probe[i]) ** 2, 0);
  const ranked = [...new Set(entries.toSorted((a, b) => squareOf(a) - squareOf(b)).map(({ id }) => id))];
  for (const top of [1, 5, 30, 200]) {
    assert.deepEqual(
      mostAlike(probe, entries, top).map(({ id }) => id),
      ranked.slice(0, top),
    );
  }
});
