import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createGallery } from '../src/gallery/open.ts';
import { RANKED_WHOLE } from '../src/gallery/search.ts';
import { seededRandom } from '../src/geometry/random.ts';
import { rotationAbout } from '../src/geometry/transform.ts';
import { enroll, gallery, identify } from '../src/index.ts';
import { nearestRows } from '../src/kernels/sketches.ts';
import { openSearch } from '../src/node/galleries/open.ts';
import { layoutOf, possibleLayouts } from '../src/retrieve/layout.ts';
import { shortlist } from '../src/retrieve/shortlist.ts';
import { sizeOf, sizeSignature } from '../src/retrieve/signature.ts';
import { asSketch, awayFrom } from '../src/retrieve/sketch.ts';
import { prepareProbe } from '../src/surface/readings.ts';
import { prepareSurface } from '../src/surface/surface.ts';
import { part, scanOf } from './parts.js';
import { viewOf } from './scans.js';
import { box, joined, posed, sampled } from './solids.js';
import { STORES } from './stores.js';

test('the scan of sketches finds what brute force does (seed 3)', () => {
  const random = seededRandom(3);
  const draw = (rows) => Int8Array.from({ length: 32 * rows }, () => 127 * Math.round(2 * random() - 1));
  const [sought, blocks] = [
    [draw(1), draw(1)],
    [draw(100), draw(100), draw(7)],
  ];
  const all = blocks.flatMap((block) => [...block]);
  const products = Array.from({ length: 207 }, (_, row) =>
    Math.max(...sought.map((sketch) => sketch.reduce((sum, x, i) => sum + x * all[32 * row + i], 0))),
  );
  const ranked = [...products.keys()].sort((a, b) => products[b] - products[a]);
  for (const count of [1, 10, 150, 500]) {
    const cut = products[ranked[Math.min(count, 207) - 1]];
    assert.deepEqual(
      nearestRows(sought, blocks, count),
      ranked.filter((row) => products[row] >= cut),
    );
  }
});

const scaled = (shape, factor) => ({ ...shape, positions: shape.positions.map((x) => x * factor) });

test('a sketch that is turned away from a crowd finds what the crowd outranked', () => {
  const [probe, crowd, hidden] = [
    [1, 0.3, 0],
    [1, 0, 0],
    [1, 0.9, 0.2],
  ].map((parts) => asSketch(Float64Array.from({ length: 300 }, (_, i) => parts[i % 3])));
  assert.deepEqual(nearestRows([probe], [crowd, hidden], 1), [0]);
  assert.deepEqual(nearestRows([awayFrom(probe, [crowd])], [crowd, hidden], 1), [1]);
});

test('a layout does not depend on pose, and tells a part from the one that differs in a single feature', () => {
  const withStud = (x) => joined(box([60, 40, 4]), box([6, 6, 8], [2, 2, 4]), box([6, 6, 4], [x, 20, 4]));
  const [own, other] = [withStud(20), withStud(30)].map((shape) => layoutOf(prepareSurface(shape)));
  for (const seed of [1, 2, 3, 4]) {
    const layouts = possibleLayouts(prepareSurface(posed(sampled(withStud(20), 20000, seed), seed)));
    assert.equal(layouts.length, 4);
    assert.deepEqual(nearestRows(layouts, [other, own], 1), [1]);
  }
  assert.equal(possibleLayouts(prepareSurface(box([1, 1, 1]))).length, 24);
});

for (const store of STORES) {
  test(`${store.name}: a look-alike that its signature does not bring up is found by its layout`, {
    skip: store.skip,
  }, async () => {
    const options = await store.fresh();
    await enroll(
      Array.from({ length: 10 }, (_, number) => part(3 * number)),
      options,
    );
    const index = await (await openSearch(options)).searchIndex();
    const sought = index.entries.find(({ id }) => id === 'p12');
    sought.signature = sizeSignature(sizeOf(sought.signature));
    const [probe] = prepareProbe(scanOf(12));
    const idsIn = async (searched) =>
      (await shortlist(probe, searched, { guess: 1, wanted: 1 })).prospects.map(({ entry }) => entry.id);
    assert.ok((await idsIn(index)).includes('p12'));
    assert.ok(!(await idsIn({ ...index, byLayout: undefined })).includes('p12'));
  });

  test(`${store.name}: a large gallery is searched by its sketches, in any unit`, { skip: store.skip }, async () => {
    const options = await store.fresh();
    const others = Array.from({ length: 8 }, (_, number) => scaled(part(number), 1.1 ** (number % 5)));
    await enroll([...others, part(40), { ...scaled(part(41), 0.001), unit: 'meter' }, scaled(part(42), 5000)], options);
    const probes = [
      scanOf(40),
      { ...scanOf(41), unit: 'millimeter' },
      scaled(scanOf(40), 1 / 25.4),
      viewOf(part(40), rotationAbout([1, 0, 0], 0.5), seededRandom(1)),
    ];
    const best = async () =>
      (await identify(probes, { ...options, top: 1 })).map(({ id, candidates }) => [id, candidates[0].scale]);
    const expected = await best();
    assert.deepEqual(
      expected.map(([id]) => id),
      ['p40', 'p41', 'p40', 'p40'],
    );

    // More ids for one shape make the gallery large at little cost.
    const opened = await createGallery(options.gallery);
    const [key] = await opened.keysOf('p42');
    const copies = Array.from({ length: RANKED_WHOLE }, (_, copy) => ({ id: `copy${copy}`, key }));
    await opened.change(({ db }) => db.insertInto('scans').values(copies).execute());
    const { near } = await (await openSearch(options)).searchIndex();
    const nearest = async (probe, guess) => (await near(prepareProbe(probe)[0], guess, 1, [])).map(({ id }) => id);
    assert.deepEqual(await nearest(probes[2], 25.4), ['p40']);
    assert.ok((await nearest(probes[1], 1)).includes('p41'));
    assert.deepEqual(await best(), expected);
    await gallery.remove('p40', options);
    assert.equal((await identify(probes[0], options))[0].id, null);
  });
}
