// A gallery keeps each mesh as it was read.
import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test as anyTest } from 'node:test';
import { keyOf } from '../src/gallery/key.ts';
import { decodeMesh, encodeMesh } from '../src/gallery/mesh-codec.ts';
import { openGallery } from '../src/gallery/open.ts';
import { enroll, gallery } from '../src/index.ts';
import { folderWith } from './cli.js';
import { part, scanOf } from './parts.js';
import { torus } from './sample-files.js';
import { asFormat, inFile, STORES } from './stores.js';

const geometryOf = ({ positions, triangles, unit }) => ({ positions, triangles, ...(unit && { unit }) });
const meshIn = async (options, shape) => (await openGallery(options.gallery)).mesh(keyOf(shape));
const addedBy = async (shapes, options) => (await enroll(shapes, options)).map(({ added }) => added);
const damagedIds = ({ damage }) => damage.map(({ id }) => id);

/** Far from the origin, where float32 would lose it, and large enough to be stored in several pieces. */
const ring = torus(450);
const SURVEYED = {
  positions: Float64Array.from(ring.positions, (value) => 5e6 + value / 3),
  triangles: ring.triangles,
  unit: 'foot',
  label: 'ring',
};

async function assertGainsMeshes(options) {
  assert.equal(await meshIn(options, part(0)), undefined);
  const warnings = [];
  const again = await addedBy([part(0), part(0)], { ...options, onWarning: (text) => warnings.push(text) });
  assert.deepEqual([again, warnings], [[false, false], []]);
  assert.deepEqual(await meshIn(options, part(0)), geometryOf(part(0)));
  assert.equal(await meshIn(options, part(1)), undefined);
  assert.deepEqual(await gallery.check(options), { ok: true, scans: 2, damage: [] });
}

for (const store of STORES) {
  const test = (title, body) => anyTest(`${store.name}: ${title}`, { skip: store.skip }, body);

  async function galleryOf(...shapes) {
    const options = await store.fresh();
    await enroll(shapes, options);
    return options;
  }

  test('a mesh comes back bit for bit, also from an export and an import, and a cloud has none', async () => {
    const single = { ...part(0), positions: Float32Array.from(part(0).positions) };
    const [first, file, second] = [
      await galleryOf(single, SURVEYED, scanOf(1)),
      await inFile.fresh(),
      await store.fresh(),
    ];
    await gallery.export(file.gallery, first);
    await gallery.import(file.gallery, second);
    for (const options of [first, file, second]) {
      for (const shape of [single, SURVEYED]) assert.deepEqual(await meshIn(options, shape), geometryOf(shape));
      assert.equal(await meshIn(options, scanOf(1)), undefined);
    }
  });

  test('a mesh goes with the last id that holds it', async () => {
    const options = await galleryOf(part(0), { ...part(0), label: 'twin' });
    await gallery.remove('p0', options);
    assert.deepEqual(await meshIn(options, part(0)), geometryOf(part(0)));
    await gallery.remove('twin', options);
    assert.deepEqual(await store.query(options, 'select key from meshes'), []);
  });

  test('check finds a changed or lost piece, and an export saves the scan without its mesh', async () => {
    const options = await galleryOf(part(0), part(1), part(2));
    const pieceOf = (number, place) => `where key = '${keyOf(part(number))}' and place = ${place}`;
    await store.query(options, `update meshes set piece = ${store.bytes('0102')} ${pieceOf(0, 1)}`);
    await store.query(options, `delete from meshes ${pieceOf(1, 2)}`);
    const checked = await gallery.check(options);
    assert.deepEqual(damagedIds(checked), ['p0', 'p1']);
    assert.match(checked.damage[0].message, /damaged mesh\. Remove it and enroll it again/);
    await assert.rejects(meshIn(options, part(1)), { code: 'bad-gallery', message: /"p1" is damaged/ });
    const saved = await inFile.fresh();
    assert.deepEqual(damagedIds(await gallery.export(saved.gallery, options)), ['p0', 'p1']);
    assert.deepEqual(await gallery.check(saved), { ok: true, scans: 3, damage: [] });
    assert.equal(await meshIn(saved, part(0)), undefined);
  });

  test('an import gives a scan the mesh that it lacks', async () => {
    const [from, to] = [await galleryOf(part(0)), await galleryOf(part(0))];
    await store.query(to, 'delete from meshes');
    assert.deepEqual(await gallery.import(from.gallery, to), { scans: 1, added: 0, damage: [] });
    assert.deepEqual(await meshIn(to, part(0)), geometryOf(part(0)));
  });

  for (const format of [1, 2]) {
    test(`a gallery of format ${format} keeps all it had, and gains a mesh that is enrolled again`, async () => {
      const options = await galleryOf(part(0), part(1));
      await store.query(options, 'update shapeprint set threshold = 0.625');
      const contents = async () => [
        await store.query(options, 'select format, threshold from shapeprint'),
        await store.query(options, 'select * from scans join surfaces using (key) order by id'),
      ];
      const before = await contents();
      await asFormat(store, options, format);
      await assertGainsMeshes(options);
      assert.deepEqual(await contents(), before);
    });
  }
}

for (const release of ['0.1.0', '0.2.0']) {
  anyTest(`the gallery that ${release} stored gains a mesh that is enrolled again`, async () => {
    const options = { gallery: join(folderWith(), 'g.db') };
    copyFileSync(new URL(`fixtures/${release}/parts.gallery`, import.meta.url), options.gallery);
    await assertGainsMeshes(options);
  });
}

anyTest('removing a mesh leaves none of its bytes in the file', async () => {
  const options = await inFile.fresh();
  await enroll([part(0), part(1)], options);
  const trace = encodeMesh(part(0))[1].subarray(100, 132);
  assert.ok(readFileSync(options.gallery).includes(trace));
  await gallery.remove('p0', options);
  assert.ok(!readFileSync(options.gallery).includes(trace));
});

anyTest('no piece of a large mesh comes near the limit of a database', () => {
  const lengths = encodeMesh(SURVEYED).map(({ length }) => length);
  assert.ok(lengths.length > 3 && Math.max(...lengths) < 5e6, `${lengths}`);
});

anyTest('a mesh in a newer encoding is refused', () => {
  assert.throws(() => decodeMesh([Buffer.from('{"version":2}')], 'g.db'), /g\.db: a newer shapeprint/);
});
