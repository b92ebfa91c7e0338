import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fineScore } from '../src/figures.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { movePoints, randomRotation } from '../src/geometry/transform.ts';
import { describe, enroll, evaluate, gallery, identify, train, verify } from '../src/index.ts';
import { matcherOf } from '../src/node/galleries/matcher.ts';
import { openSearch } from '../src/node/galleries/open.ts';
import { balancedPairs } from '../src/published/node/pairs.ts';
import { fitStandard, standardise } from '../src/published/siamese/standardise.ts';
import { trainSiamese, validateSiamese } from '../src/published/siamese/training.ts';
import { folderWith, shapeprint } from './cli.js';

const NAMES = [
  ...['Outer left eyebrow', 'Inner left eyebrow', 'Inner right eyebrow', 'Outer right eyebrow', 'Left nose peak'],
  ...['Nose tip', 'Right nose peak', 'Left mouth corner', 'Right mouth corner', 'Chin middle'],
];

/** One scan of a made-up person, in a pose of its own. Odd scans lack a landmark. */
function landmarkFile(person, scan) {
  const [common, own, noise] = [0, 1 + person, 1000 + 10 * person + scan].map((seed) => seededRandom(seed));
  const face = new Float64Array(3 * NAMES.length).map(
    () => 40 * gaussian(common) + 5 * gaussian(own) + 0.3 * gaussian(noise),
  );
  const posed = movePoints(face, randomRotation(noise));
  const entries = NAMES.map((name, i) => `${name}\n${posed.slice(3 * i, 3 * i + 3).join(' ')}\n`);
  if (scan % 2) entries.splice(person % NAMES.length, 1);
  return `# 3D Landmarks\n\n${entries.length} landmarks:\n${entries.join('')}`;
}

const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);
const files = (folder, people, scans) =>
  people.flatMap((person) => scans.map((scan) => [`${folder}/p${person}/${scan}.lm3`, landmarkFile(person, scan)]));

const people = folderWith(
  Object.fromEntries([
    ...files('taught', range(0, 30), [0, 1, 2]),
    ...files('enrolled', range(30, 40), [0]),
    ...files('probes', range(30, 40), [1, 2]),
    ['enrolled/p30/face.xyz', '1 2 3\n'],
  ]),
);
const QUICK = ['--subsamples', '2', '--epochs', '3'];
const run = (...args) => shapeprint([...args, '--json'], people);

test('a landmark matcher goes through train, enroll, identify, verify and evaluate', () => {
  assert.equal(run('train', 'taught', '--task', 'match', '--method', 'landmarks', '--out', 'm', ...QUICK).status, 0);
  const enrolled = run('enroll', 'enrolled', '--model', 'm');
  assert.deepEqual([enrolled.status, enrolled.lines.length, enrolled.stderr], [0, 10, '']);

  const [{ rank1, auc, comparedPairs }] = run('evaluate', 'probes', '--gallery', 'shapeprint.db').lines;
  assert.ok(rank1 >= 0.9 && auc > 0.97, `rank-1 ${rank1}, AUC ${auc}`);
  assert.equal(comparedPairs, 200);
  const [{ id, candidates }] = run('identify', 'probes/p31/2.lm3').lines;
  assert.deepEqual([id, candidates.length], ['p31', 5]);
  assert.equal(run('gallery', 'export', 'copy.db').status, 0);
  assert.deepEqual(run('identify', 'probes/p31/2.lm3', '--gallery', 'copy.db').lines[0].candidates, candidates);
  const claim = run('verify', 'probes/p31/2.lm3', '--id', 'p31');
  assert.deepEqual([claim.status, claim.lines[0].score], [0, candidates[0].score]);
  assert.equal(run('verify', 'probes/p31/2.lm3', 'enrolled/p32/0.lm3', '--gallery', 'shapeprint.db').status, 1);

  assert.match(run('evaluate', 'taught', '--gallery', 'shapeprint.db').stderr, /trained on this very scan/);
  assert.match(run('evaluate', 'taught', '--model', 'm').stderr, /trained on this very scan/);
  assert.equal(run('evaluate', 'probes', '--model', 'm').lines[0].probes, 10);
  assert.match(run('enroll', 'enrolled/p30/face.xyz').stderr, /only Bosphorus \.lm3 files/);
});

test('the default protocol keeps the identities that it trains on out of the test', () => {
  const [{ identities, probes, rank1 }] = run(
    'evaluate',
    'taught',
    '--method',
    'landmarks',
    '--split',
    '70-30',
    ...QUICK,
  ).lines;
  assert.deepEqual([identities, probes], [9, 18]);
  assert.ok(rank1 >= 0.8);
});

test('the published protocol splits the samples, and says that it leaks', () => {
  const args = ['evaluate', 'taught', '--method', 'landmarks', '--protocol', 'published', '--epochs', '2'];
  const [result] = run(...args, '--report', 'report.html', '--out', 'published').lines;
  assert.ok(run('evaluate', 'probes', '--model', 'published').lines[0].rank1 >= 0.8);
  const report = readFileSync(join(people, 'report.html'), 'utf8');
  assert.ok(report.includes(result.caution));
  assert.ok(report.includes(`The dashed line is the threshold, ${fineScore(result.pairs.threshold)}.`));
  assert.match(result.caution, /Siblings of the test samples/);
  assert.deepEqual(result.samples, { training: 30 * 15, test: 30 * 6 });
  const { genuine, impostor } = result.testTest.pairs.confusion;
  assert.deepEqual([genuine.accepted + genuine.rejected, impostor.accepted + impostor.rejected], [150, 150 * 29]);
  assert.ok(result.pairs.accuracy > 0.9 && result.siblingScores.median > 0.5);
  const { stdout } = shapeprint([...args, '--type', '2', '--subsamples', '2', '--split', '50'], people);
  assert.match(stdout, /Type II, 50-50\ncaution +Siblings.*\nsamples +90 to train and 90 to test/);
});

test('landmark distances ignore pose, and a missing one is guessed from the rest', async () => {
  const [[first], [second], [partial]] = await Promise.all(
    [0, 2, 1].map((scan) => describe(join(people, `taught/p0/${scan}.lm3`), { method: 'landmarks' })),
  );
  assert.ok(first.vector.every((distance, i) => Math.abs(distance - second.vector[i]) < 3));
  assert.deepEqual(
    [first, partial].map(({ vector }) => vector.filter(Boolean).length),
    [45, 36],
  );

  const standard = fitStandard(
    range(1, 20).map((size) => Float32Array.of(size, 2 * size, 3 * size)),
    true,
  );
  const [whole, guessed] = [34, 0].map((middle) => standardise(standard, Float32Array.of(17, middle, 51)));
  assert.ok(Math.abs(guessed[1] / whole[1] - 1) < 0.1);
});

test('a head learns to pass over what varies within an identity (seed 1)', async () => {
  const random = seededRandom(1);
  const examplesOf = (ids) =>
    ids.flatMap((id) => {
      const own = range(0, 8).map(() => gaussian(random));
      const vector = () => Float32Array.of(...own, ...own.map(() => 2 * gaussian(random)));
      return range(0, 6).map((scan) => ({ id, scan, vector: vector() }));
    });
  const head = await trainSiamese(examplesOf(range(0, 60)), { hidden: [32, 16], epochs: 20 }, random);
  const { validation } = validateSiamese(head, examplesOf(range(60, 80)), random);
  assert.ok(validation.accuracy > 0.9, `accuracy ${validation.accuracy}`);
});

test('balanced pairs are counted where FAR equals FRR', () => {
  const trial = (truth, a, b) => ({
    truth,
    candidates: [
      { id: 'a', score: a },
      { id: 'b', score: b },
    ],
  });
  const trials = [trial('a', 0.9, 0.1), trial('a', 0.3, 0.7), trial('b', 0.2, 0.8), trial('b', 0.4, 0.6)];
  assert.deepEqual(balancedPairs(trials, ['a', 'b']), {
    threshold: 0.6,
    accuracy: 0.75,
    confusion: { genuine: { accepted: 3, rejected: 1 }, impostor: { accepted: 1, rejected: 3 } },
  });
});

/** A fresh scan of a wavy sheet, whose proportions and waves its number decides. */
function sheet(number, scan, points = 1500) {
  const [own, random] = [seededRandom(number), seededRandom(100 * number + scan + 50)];
  const [length, height, a, b] = [1 + 0.25 * number, 0.2 + 0.3 * own(), 2 + 3 * own(), 2 + 3 * own()];
  const triples = Array.from({ length: points }, () => {
    const [x, y] = [random(), random()];
    return [length * x, y, height * Math.sin(a * x) * Math.cos(b * y + 1)];
  });
  return { positions: Float64Array.from(triples.flat()), label: `s${number}` };
}

const sheets = (numbers, scans) => numbers.flatMap((number) => scans.map((scan) => sheet(number, scan)));

for (const [method, settings] of Object.entries({
  pointnet: { points: 64, epochs: 12, subsamples: 6 },
  elm: { points: 256, probes: 512, nodes: 32, epochs: 3, subsamples: 2 },
})) {
  test(`a gallery with a ${method} matcher gives its own score, or a geometric verdict on its shortlist`, async () => {
    const folder = folderWith();
    const [model, within] = [join(folder, 'model'), { gallery: join(folder, 'gallery.db') }];
    await train(sheets(range(0, 7), [0, 1]), { out: model, task: 'match', method, pose: 'aligned', ...settings });
    await enroll(sheets([0, 2], [2]), { ...within, model });
    await enroll(sheets([4, 6], [2]), within);

    const { rank1 } = await evaluate(sheets([0, 2, 4, 6], [3, 4]), { ...within, ownScore: true });
    assert.ok(rank1 >= 0.75, `rank-1 ${rank1}`);
    const [own] = await identify(sheet(6, 3), { ...within, ownScore: true });
    assert.equal(own.candidates[0].transform, undefined);
    const claim = await verify(sheet(6, 3), { id: own.candidates[0].id }, { ...within, ownScore: true });
    assert.equal(claim.score, own.candidates[0].score);
    const [judged] = await identify(sheet(6, 3), within);
    assert.deepEqual([judged.id, judged.candidates[0].transform.length], ['s6', 16]);

    await gallery.remove('s6', within);
    assert.equal((await identify(sheet(6, 3), { ...within, ownScore: true }))[0].candidates.length, 3);
    const plain = { gallery: join(folder, 'plain.db') };
    await enroll(sheet(0, 2), plain);
    await assert.rejects(async () => await enroll(sheet(1, 2), { ...plain, model }), /has scans already/);
    await assert.rejects(async () => await identify(sheet(0, 3), { ...plain, ownScore: true }), /--own-score needs/);
  });
}

test('a geometric verdict on a shortlist of ids sees no other id', async () => {
  const within = { gallery: join(folderWith(), 'gallery.db') };
  await enroll(sheets([0, 6], [2]), within);
  const matcher = await matcherOf(await openSearch(within), {});
  const { id, candidates } = await (await matcher.identifier(new Set(['s0'])))(sheet(6, 3));
  assert.deepEqual([id, candidates.map((each) => each.id)], [null, ['s0']]);
});

test('the published protocol also runs PointNet and the default matcher', async () => {
  const options = { protocol: 'published', subsamples: 4, split: 50 };
  const scans = sheets([0, 3, 6], [0, 1]);
  const geometric = await evaluate(scans, { ...options, method: 'field', points: 1000 });
  assert.deepEqual([geometric.rank1, geometric.testTest.probes], [1, 3]);
  const learned = await evaluate(scans, { ...options, method: 'pointnet', points: 32, epochs: 2 });
  assert.deepEqual([learned.probes, typeof learned.plainAccuracy], [6, 'number']);
});
