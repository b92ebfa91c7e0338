// Galleries and models that a release stored must open whole in every later one.
import assert from 'node:assert/strict';
import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { classify, enroll, gallery, identify, similar } from '../src/index.ts';
import { folderWith } from './cli.js';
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
