import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { test } from 'node:test';
import { createGallery } from '../src/gallery/open.ts';
import { byGraph } from '../src/gallery/postgres.ts';
import { RANKED_WHOLE } from '../src/gallery/search.ts';
import { seededRandom } from '../src/geometry/random.ts';
import { rotationAbout } from '../src/geometry/transform.ts';
import { enroll, gallery, identify } from '../src/index.ts';
import { nearestRows } from '../src/kernels/sketches.ts';
import { openSearch } from '../src/node/galleries/open.ts';
import { layoutOf, possibleLayouts } from '../src/retrieve/layout.ts';
import { shortlist } from '../src/retrieve/shortlist.ts';
import { signatureOf, sizeOf, sizeSignature } from '../src/retrieve/signature.ts';
import { asSketch, awayFrom, sketchOf } from '../src/retrieve/sketch.ts';
import { encodeSurface } from '../src/surface/codec.ts';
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

let made;

/** Different scans, as many as are ranked whole: 64 parts of the same family, each at 64 sizes round the true one. */
function fillersOnce() {
  made ??= Array.from({ length: 64 }, (_, number) => {
    const surface = prepareSurface(part(100 + number), { meshDiscs: 300 });
    const atTrueSize = signatureOf(surface);
    return Array.from({ length: RANKED_WHOLE / 64 }, (_, step) => {
      const [id, radius] = [`p${100 + number} size ${step}`, surface.radius * 1.05 ** (step - 32)];
      const signature = atTrueSize.slice();
      signature.set(sizeSignature({ radius }).subarray(0, 8));
      const derived = [
        { kind: 'signature', bytes: signature },
        { kind: 'sketch', bytes: sketchOf(signature), note: '' },
      ];
      return { id, key: hash('sha256', id), stored: { surface: encodeSurface({ ...surface, radius }), derived } };
    });
  })
    .flat()
    .sort((a, b) => a.key.localeCompare(b.key));
  return made;
}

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
    const opened = await createGallery(options.gallery);
    // The parts that are sought lie in different blocks of the table, and one in its last row.
    const sought = [part(40), { ...scaled(part(41), 0.001), unit: 'meter' }, part(42)];
    const [fillers, third] = [fillersOnce(), Math.ceil(RANKED_WHOLE / 3)];
    for (const [place, shape] of sought.entries()) {
      await opened.addAll(fillers.slice(place * third, (place + 1) * third));
      await enroll(shape, options);
    }
    const probes = [
      [scanOf(40), 1, 'p40'],
      [{ ...scanOf(41), unit: 'millimeter' }, 1, 'p41'],
      [scaled(scanOf(42), 1 / 25.4), 25.4, 'p42'],
      [viewOf(part(40), rotationAbout([1, 0, 0], 0.5), seededRandom(1)), 1, 'p40'],
    ];
    const { entries, near } = await (await openSearch(options)).searchIndex();
    assert.deepEqual(entries, []);
    for (const [scan, guess, id] of probes) {
      const [probe] = prepareProbe(scan);
      const count = probe.open ? 384 : 16;
      const ids = (await near(probe, guess, count, [])).map((entry) => entry.id);
      assert.ok(ids.includes(id) && ids.length <= count, `${id} among ${ids.length}`);
    }
    if (store.name === 'PostgreSQL') {
      // The graph, which takes over in a larger gallery still.
      const find = await byGraph(opened.db, 'sketches');
      for (const { key, stored } of fillers.slice(0, 8))
        assert.ok((await find([stored.derived[1].bytes], 8)).includes(key));
    }
    const offered = await near(prepareProbe(scanOf(40))[0], 1, 1, [fillers[0].key]);
    assert.ok(offered.some(({ id }) => id === fillers[0].id));
    const named = await identify(
      probes.slice(0, 2).map(([scan]) => scan),
      { ...options, top: 1 },
    );
    assert.deepEqual(
      named.map(({ id }) => id),
      ['p40', 'p41'],
    );
    await gallery.remove('p40', options);
    const after = await (await openSearch(options)).searchIndex();
    assert.ok((await after.near(prepareProbe(scanOf(40))[0], 1, 16, [])).every(({ id }) => id !== 'p40'));
  });
}
