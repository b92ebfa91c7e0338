// Galleries and models that a release stored must open whole in every later one.
import assert from 'node:assert/strict';
import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { classify, enroll, gallery, identify, similar } from '../src/index.ts';
import { folderWith } from './cli.js';
import { familyShape } from './families.js';
import { part, scanOf } from './parts.js';

const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));

for (const release of readdirSync(FIXTURES).filter((name) => name !== 'make.js')) {
  const at = (name) => join(FIXTURES, release, name);

  for (const name of readdirSync(at('')).filter((file) => file.endsWith('.gallery'))) {
    const ids = name === 'parts.gallery' ? ['p0', 'p1'] : ['p0'];
    test(`${release}/${name} is sound, names its parts and takes more`, async () => {
      // Opening it may rebuild its caches.
      const options = { gallery: join(folderWith(), name), top: 1 };
      copyFileSync(at(name), options.gallery);
      assert.deepEqual(
        await gallery.list(options),
        ids.map((id) => ({ id, scans: 1 })),
      );
      assert.deepEqual(
        (await enroll([part(0), part(2)], options)).map(({ added }) => added),
        [false, true],
      );
      assert.deepEqual(await gallery.check(options), { ok: true, scans: ids.length + 1, damage: [] });
      assert.equal((await identify(scanOf(0), options))[0].id, 'p0');
      const [{ id, score }] = (await similar(part(0), options))[0].candidates;
      assert.ok(id === 'p0' && score > 0.9, `${id} scores ${score}`);
    });
  }

  for (const name of readdirSync(at('')).filter((file) => file.endsWith('.model'))) {
    test(`${release}/${name} gives the answer that it gave then`, async () => {
      const expected = JSON.parse(readFileSync(at('answers.json'), 'utf8'))[name];
      const [{ top }] = await classify(part(20), { model: at(name) });
      for (const { label, probability } of expected) {
        assert.ok(Math.abs(top.find((each) => each.label === label).probability - probability) < 0.001, label);
      }
    });
  }
}

// 0.2.0 trained these models on the demo's first 18 parts, and wrote down what it made of these shapes.
for (const [name, expected] of Object.entries(JSON.parse(readFileSync(join(FIXTURES, '0.2.0/labels.json'), 'utf8')))) {
  test(`0.2.0/${name} names the shapes that it named then, and withholds the same ones`, async () => {
    const shapes = [
      ...[0, 1, 2, 20, 21, 22].map((number) => part(number)),
      ...[23, 24, 25].map((number) => scanOf(number)),
      ...['ball', 'ring', 'cone'].map((label) => familyShape(label, 1)),
    ];
    const answers = await classify(shapes, { model: join(FIXTURES, '0.2.0', name) });
    assert.deepEqual(
      answers.map(({ label }) => label),
      expected.map(({ label }) => label),
    );
    for (const [i, { novelty }] of answers.entries())
      assert.ok(Math.abs(novelty / expected[i].novelty - 1) < 0.01, `shape ${i}: novelty ${novelty}`);
  });
}
