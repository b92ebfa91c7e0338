import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { decode } from 'fast-png';
import { parseHTML } from 'linkedom';
import { renderReport } from '#web/report.js';
import { measureClassifier } from '../src/evaluate/classifier.ts';
import { measureMatcher } from '../src/evaluate/matcher.ts';
import { matcherReport } from '../src/evaluate/report.ts';
import { fineScore } from '../src/figures.ts';
import { seededRandom } from '../src/geometry/random.ts';
import { enroll, evaluate, train } from '../src/index.ts';
import { launch, needsChromium, openPage } from './browser.js';
import { folderWith, shapeprint } from './cli.js';
import { part, partFiles, scanOf } from './parts.js';

const MARKUP = '"><img src=x onerror=f()>';
const files = partFiles([0, 1], [1]);
const folder = folderWith({ ...files, [`parts/${MARKUP}.stl`]: files['parts/p0.stl'], 'parts/bad.ply': '' });
const at = (path) => join(folder, path);
const textsOf = (document, selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent);

/** A report's DOM, once it is known to load nothing and to have kept users' text as text. */
function parsed(html) {
  const { document } = parseHTML(html);
  assert.deepEqual(textsOf(document, 'script, link, [onerror]'), []);
  for (const each of document.querySelectorAll('[src], [href]')) {
    assert.match(each.getAttribute('src') ?? each.getAttribute('href'), /^data:/);
  }
  assert.doesNotMatch(document.body.textContent, /NaN|undefined|Infinity/);
  return document;
}
const originOf = (document) =>
  Object.fromEntries(textsOf(document, '.origin dt').map((name, i) => [name, textsOf(document, '.origin dd')[i]]));
const read = (path) => parsed(readFileSync(at(path), 'utf8'));

let matching;
let launched;
const browser = () => (launched ??= launch());
after(async () => (await launched)?.close());

before(async () => {
  const gallery = at('g.db');
  await enroll([{ ...part(0), label: MARKUP }, part(1), part(3)], { gallery });
  const probes = [{ ...scanOf(0), label: MARKUP }, scanOf(1), scanOf(6), at('parts/bad.ply')];
  matching = await evaluate(probes, { gallery, report: at('matcher.html') });
});

test("a matcher's report has its plots, its measures and its worst pairs", () => {
  const document = read('matcher.html');
  assert.deepEqual(textsOf(document, 'figure:has(svg) h2'), [
    'Scores',
    'Scores, log scale',
    'FAR and FRR',
    'ROC',
    'DET',
    'CMC',
  ]);
  assert.equal(textsOf(document, '.headline dd')[0], `${(100 * matching.rank1).toFixed(2)}%`);
  assert.ok(textsOf(document, 'td').includes(MARKUP));
  assert.match(textsOf(document, '.problem')[0], /bad\.ply: the file is empty/);
  const origin = originOf(document);
  assert.deepEqual([origin.Gallery, origin.Data], [at('g.db'), `shapes in memory, ${at('parts')}`]);
  assert.match(origin.Date, /^\d{4}-\d\d-\d\d \d\d:\d\d UTC$/);
});

test('its plots save as SVG files that a browser draws', needsChromium, async (t) => {
  const page = await openPage(t, await browser(), pathToFileURL(at('matcher.html')).href);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save as SVG').last().click()]);
  await download.saveAs(at(download.suggestedFilename()));
  await page.goto(pathToFileURL(at('cmc.svg')).href);
  assert.equal(await page.locator('parsererror').count(), 0);
  assert.ok((await page.locator('[aria-label=line] path').boundingBox()).width > 100);
});

test('the plotted numbers are those that counting every pair gives', () => {
  const random = seededRandom(5);
  const ids = Array.from({ length: 40 }, (_, i) => `id${i}`);
  const trials = Array.from({ length: 300 }, (_, i) => {
    const truth = `id${i % 45}`;
    const listed = ids.filter((id) => random() < (id === truth ? 0.9 : 0.2));
    const candidates = listed.map((id) => ({
      id,
      score: Math.round(500 * random() ** (id === truth ? 0.3 : 3)) / 500,
      mirrored: false,
    }));
    return { file: `${i}.ply`, truth, named: null, ambiguous: false, candidates };
  });
  const scoresOf = (isGenuine) =>
    trials.flatMap(({ truth, candidates }) =>
      ids
        .filter((id) => (id === truth) === isGenuine)
        .map((id) => candidates.find((each) => each.id === id)?.score ?? 0),
    );
  const [genuine, impostors] = [scoresOf(true), scoresOf(false)];
  const count = (scores, passes) => scores.filter(passes).length;
  const report = matcherReport(trials, ids);
  for (const { from, to, ...bin } of report.bins) {
    const isIn = (score) => score >= from && (score < to || to === 1);
    assert.deepEqual(bin, { genuine: count(genuine, isIn), impostors: count(impostors, isIn) });
  }
  for (const { threshold, far, frr } of report.curve.slice(1)) {
    assert.equal(far, count(impostors, (score) => score >= threshold) / impostors.length);
    assert.equal(frr, 1 - count(genuine, (score) => score >= threshold) / genuine.length);
  }
  const descending = (scores) => scores.toSorted((a, b) => b - a);
  assert.deepEqual(
    report.lowestGenuine.map(({ score }) => score),
    descending(genuine).reverse().slice(0, 10),
  );
  assert.deepEqual(
    report.highestImpostors.map(({ score }) => score),
    descending(impostors).slice(0, 10),
  );
});

test('a report leaves out the plots that its probes cannot give', () => {
  for (const [truth, plots] of [
    ['stranger', 3],
    ['only', 4],
  ]) {
    const trials = [
      {
        file: 'a.ply',
        truth,
        named: null,
        ambiguous: false,
        candidates: [{ id: 'only', score: 0.4, mirrored: false }],
      },
    ];
    const measures = measureMatcher(trials, ['only'], { threshold: 0.5, top: 10 });
    const document = parsed(renderReport({ ...matcherReport(trials, ['only'], measures), problems: [] }));
    assert.equal(textsOf(document, 'figure').length, plots);
  }
});

test('a threshold near 0 or 1 keeps the digits that set it apart', () => {
  assert.deepEqual([0, 1.23456e-7, 0.5, 0.61234567, 0.99998765432, 1].map(fineScore), [
    '0',
    '1.235e-7',
    '0.5',
    '0.6123',
    '0.99998765',
    '1',
  ]);
});

test('with 76 long class names, every label is whole and large enough to read', needsChromium, async (t) => {
  const labels = Array.from({ length: 76 }, (_, i) => `EXTRUDER-idler-mmu2s-with-a-window-revision-${i}`);
  const answers = labels.flatMap((truth, i) =>
    [truth, labels[(7 * i) % 76]].map((label) => ({ file: 'a', truth, label, top: [{ label, probability: 0.9 }] })),
  );
  const measures = { ...measureClassifier(answers, labels), split: 'all', trainedOn: 0 };
  writeFileSync(at('many.html'), renderReport({ kind: 'classifier', measures, history: [], problems: [] }));
  const page = await openPage(t, await browser(), pathToFileURL(at('many.html')).href);
  for (const title of ['Confusion matrix', 'Right by class']) {
    const plot = page.getByRole('img', { name: title });
    const { x: left } = await plot.locator('svg').boundingBox();
    const ticks = await plot
      .locator('[aria-label="y-axis tick label"] text')
      .evaluateAll((all) => all.map((each) => ({ text: each.textContent, ...each.getBoundingClientRect().toJSON() })));
    assert.deepEqual(ticks.map(({ text }) => text.split(' · ')[0]).sort(), labels.toSorted());
    for (const [i, { x, y, height }] of ticks.entries()) {
      assert.ok(x >= left && height >= 10 && (i === 0 || y - ticks[i - 1].y >= 10.5), JSON.stringify(ticks[i]));
    }
  }
});

test("a classifier's report has its confusion matrix, classes and training curves", async () => {
  const labelled = (start) =>
    Array.from({ length: 12 }, (_, i) => part(start + i)).map((each) => ({
      ...each,
      label: each.outline === 'tee' ? MARKUP : each.outline,
    }));
  const model = at('parts.model');
  await train(labelled(30), { out: model, epochs: 5, subsamples: 1 });
  const { confusion } = await evaluate(labelled(60), { model, report: at('classifier.html') });
  const document = read('classifier.html');
  assert.deepEqual(textsOf(document, 'figure:has(svg) h2'), [
    'Confusion matrix',
    'Right by class',
    'Training loss',
    'Validation accuracy',
  ]);
  const matrix = document.querySelector('figure');
  assert.deepEqual(textsOf(matrix, '[aria-label=text] text').map(Number), confusion.counts.flat().filter(Boolean));
  assert.ok(textsOf(matrix, 'text').some((label) => label.startsWith(MARKUP)));
  assert.equal(originOf(document).Model, model);
  await assert.rejects(evaluate(labelled(60), { model, report: model }), /this is an input/);
});

test('a report of duplicates has a thumbnail of each, and is never written over an input', () => {
  const { lines } = shapeprint(['duplicates', 'parts', '--report', 'copies.html', '--json'], folder);
  const document = read('copies.html');
  assert.deepEqual(
    textsOf(document, '.group b').map((name) => `parts/${name}`),
    lines[1].files.map(({ file }) => file),
  );
  assert.equal(originOf(document).Data, 'parts');
  const pictures = [...document.querySelectorAll('img')].map(({ src }) =>
    decode(Buffer.from(src.split(',')[1], 'base64')),
  );
  assert.deepEqual(
    pictures.map(({ data }) => data.filter(Boolean).length > 0.1 * data.length),
    [true, true],
  );
  for (const args of [
    ['duplicates', 'parts', '--report', 'parts/p1.stl'],
    ['evaluate', 'scans', '--gallery', 'g.db', '--report', 'g.db'],
  ]) {
    assert.match(shapeprint(args, folder).stderr, /this is an input/);
  }
});
