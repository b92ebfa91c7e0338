import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { train } from '../src/index.ts';
import { decodeMatcher } from '../src/recognise/trained/model.ts';
import { verifyProbe } from '../src/recognise/verify.ts';
import { prepareProbe, prepareReference } from '../src/surface/readings.ts';
import { folderWith } from './cli.js';
import { domeScan } from './scans.js';

const labelled = (identities, takes, random) =>
  Array.from({ length: identities * takes }, (_, i) => {
    const identity = i % identities;
    return { ...domeScan(identity, i, { swelling: 9 * gaussian(random) }), label: `dome-${identity}` };
  });

test('a trained head sees through a deformation on objects that it never saw (seed 1)', async () => {
  const out = join(folderWith(), 'domes.model');
  const { validation, labels } = await train(labelled(12, 3, seededRandom(1)), { task: 'match', out });
  assert.equal(labels.length, 12);
  assert.ok(validation.accuracy > 0.9);
  const template = decodeMatcher(readFileSync(out), out);
  const scores = { trained: [], plain: [], impostors: [] };
  for (let identity = 50; identity < 66; identity++) {
    const probe = prepareProbe(domeScan(identity, 1, { swelling: 20 }));
    const [own, other] = [identity, identity + 10].map((i) => [prepareReference(domeScan(i, 0))]);
    scores.plain.push(await verifyProbe(probe, own));
    scores.trained.push(await verifyProbe(probe, own, { template }));
    scores.impostors.push(await verifyProbe(probe, other, { template }));
  }
  const matches = (kind) => scores[kind].filter(({ match }) => match).length;
  const [trained, plain, impostors] = ['trained', 'plain', 'impostors'].map(matches);
  assert.ok(trained >= 13 && trained >= plain + 4, `${trained} of 16 with the head, ${plain} without`);
  assert.equal(impostors, 0);
});

test('too few identities with two scans are refused, and no model is written (seed 2)', async () => {
  const out = join(folderWith(), 'domes.model');
  await assert.rejects(train(labelled(7, 1, seededRandom(2)), { task: 'match', out }), /6 identities with two/);
  assert.equal(existsSync(out), false);
});
