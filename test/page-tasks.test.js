// Whole jobs, done on the page from start to end.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { encode } from 'fast-png';
import { scatter, simulateScene } from '../src/demo/scene.ts';
import { encodePly, encodeStl } from '../src/formats/encode.ts';
import { seededRandom } from '../src/geometry/random.ts';
import { sampleShape } from '../src/geometry/sample.ts';
import { classify, enroll, gallery } from '../src/index.ts';
import {
  choose,
  drop,
  isBlue,
  isGreen,
  isRed,
  launch,
  needsChromium,
  openPage,
  press,
  serveOwn,
  verdictOf,
  viewOf,
  visit,
} from './browser.js';
import { folderWith } from './cli.js';
import { part, partFiles } from './parts.js';

const files = partFiles([0, 1, 3], [0, 1]);
const [LENGTH, WIDTH, HEIGHT] = [80, 50, 12];

/** A slab of that size with a point every 0.5 on its faces, and round marks of `[x, y, height]` on its top. */
function slabScan(marks) {
  const size = [LENGTH, WIDTH, HEIGHT];
  const positions = [];
  for (const [a, b, c] of [
    [0, 1, 2],
    [1, 2, 0],
    [2, 0, 1],
  ]) {
    for (let u = 0.25; u < size[a]; u += 0.5) {
      for (let v = 0.25; v < size[b]; v += 0.5) {
        for (const w of [0, size[c]]) {
          const point = Object.assign([], { [a]: u, [b]: v, [c]: w });
          const mark = marks.find(([x, y]) => point[2] === HEIGHT && Math.hypot(point[0] - x, point[1] - y) < 5);
          positions.push(...point.with(2, point[2] + (mark?.[2] ?? 0)));
        }
      }
    }
  }
  return encodePly({ positions: Float32Array.from(positions) });
}

/** Boxes, each given by its low corner and its size, as one STL file. */
function boxes(...all) {
  const faces = Array.from('021123456576014154263673042246135375', Number);
  const corners = ([low, size]) => faces.flatMap((corner) => low.map((at, k) => at + ((corner >> k) & 1) * size[k]));
  const positions = Float32Array.from(all.flatMap(corners));
  return encodeStl({ positions, triangles: new Uint32Array(positions.length / 3).map((_, i) => i) });
}
const SLAB = [
  [0, 0, 0],
  [LENGTH, WIDTH, HEIGHT],
];
const slab = boxes(SLAB);

describe('work on the page', needsChromium, () => {
  let browser;
  before(async () => {
    browser = await launch();
  });
  after(() => browser.close());

  test('inspects a batch, opens on the worst defect, and saves the report', async (t) => {
    const page = await openPage(t, browser, (await serveOwn(t)).url);
    await visit(page, 'Verify');
    await page.getByLabel('Tolerance, in').fill('0.2');
    await page.keyboard.press('Enter');
    await drop(page, {
      'a.ply': slabScan([
        [20, 20, -0.6],
        [60, 30, 0.4],
      ]),
      'b.ply': slabScan([]),
      'c.ply': '',
    });
    await drop(page, { 'slab.stl': slab });
    assert.match(await verdictOf(page, 'No match'), /past the tolerance of 0\.2, in 2 regions/);
    await page
      .getByText('3 files')
      .and(page.locator('legend', { hasNotText: ' of ' }))
      .waitFor();
    assert.match(
      await page.locator('.files').innerText(),
      /a\.ply\s+Out of tol.*b\.ply\s+Within tol.*c\.ply: the file is empty/s,
    );

    const canvas = page.locator('canvas:visible');
    async function deviationInTheMiddle() {
      await page.mouse.move(0, 0);
      const { width, height } = await canvas.boundingBox();
      await canvas.hover({ position: { x: width / 2, y: height / 2 + 6 } });
      return Number(await page.locator('.reading').innerText());
    }
    assert.ok((await viewOf(page)).share(isBlue) > 0.01);
    assert.ok(Math.abs((await deviationInTheMiddle()) + 0.6) < 0.03);
    await page.locator('.regions input').first().press('ArrowDown');
    assert.ok((await viewOf(page)).share(isRed) > 0.01);
    assert.ok(Math.abs((await deviationInTheMiddle()) - 0.4) < 0.03);

    await page.getByLabel('Tolerance, in').fill('0.5');
    await page.keyboard.press('Enter');
    await page.getByText('1 region past the tolerance').waitFor();
    await viewOf(page);
    assert.ok(Math.abs((await deviationInTheMiddle()) - 0.4) < 0.03, 'the camera stays');
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Save the report')]);
    assert.equal(download.suggestedFilename(), 'a.html');
    assert.match(readFileSync(await download.path(), 'utf8'), /a\.ply against slab\.stl.*Out of tolerance/s);
    await page.locator('.files').getByText('b.ply').click();
    assert.match(await verdictOf(page, 'Match'), /Within tolerance/);
  });

  test('enrolls, inspects and removes by keyboard alone, at the width of a phone', async (t) => {
    const own = await serveOwn(t);
    const page = await openPage(t, browser, own.url, { viewport: { width: 360, height: 700 } });
    const marks = [
      [20, 20, -0.6],
      [60, 30, 0.4],
    ];
    const folder = folderWith({ 'slab.stl': slab, 'scan.ply': slabScan(marks) });
    const { keyboard } = page;
    async function tabTo(target) {
      await target.waitFor();
      for (let tabs = 0; !(await target.evaluate((each) => each.matches(':focus-visible'))); tabs++) {
        assert.ok(tabs < 60, `the Tab key does not reach ${target}`);
        await keyboard.press('Tab');
      }
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }
    const use = (role, name) =>
      tabTo(page.getByRole(role, { name, exact: true }).first()).then(() => keyboard.press('Enter'));
    const type = (label, text) => tabTo(page.getByLabel(label)).then(() => keyboard.type(`${text}\n`));
    async function give(name, file) {
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), use('button', name)]);
      await chooser.setFiles(join(folder, file));
    }

    await use('link', 'Gallery');
    await give('Enroll files', 'slab.stl');
    await page.getByText('Enrolled 1 shape.').waitFor();
    await use('link', 'Verify');
    await type('Tolerance, in', '0.2');
    await give('Choose scans', 'scan.ply');
    await type('Enrolled id', 'slab');
    await verdictOf(page, 'No match');
    await tabTo(page.locator('canvas:visible'));
    const seen = [await viewOf(page)];
    for (const key of ['ArrowUp', 'Shift+ArrowUp', '+']) {
      await keyboard.press(key);
      seen.unshift(await viewOf(page));
      assert.notDeepEqual(seen[0].data, seen[1].data, key);
    }
    await tabTo(page.getByRole('radio').first());
    await keyboard.press('ArrowDown');
    assert.ok((await viewOf(page)).share(isRed) > 0.01);
    await use('link', 'Gallery');
    await use('button', 'slab 1 scan');
    await use('button', 'Remove…');
    await use('button', 'Erase');
    await page.getByText('0 identities').waitFor();
  });

  test('shows a share of a large scan at once, and then all of it', async (t) => {
    const page = await openPage(t, browser, (await serveOwn(t)).url);
    const { points } = sampleShape(part(0), 80_000, seededRandom(1));
    await page.evaluate(() => {
      const { prototype } = WebGL2RenderingContext;
      globalThis.dots = [];
      for (const [name, countAt] of Object.entries({ drawElements: 1, drawArrays: 2 })) {
        const draw = prototype[name];
        prototype[name] = function (...given) {
          if (given[0] === this.POINTS && given[countAt] > 0) globalThis.dots.push(given[countAt]);
          draw.apply(this, given);
        };
      }
    });
    await visit(page, 'Verify');
    await drop(page, { 'scan.ply': encodePly({ positions: Float32Array.from(points) }) });
    await drop(page, { 'p0.stl': files['parts/p0.stl'] });
    await page.waitForFunction(() => globalThis.dots.includes(80_000));
    assert.ok((await page.evaluate(() => globalThis.dots[0])) < 80_000);
    await drop(page, { 'small.ply': files['scans/p0.ply'] });
    await page.getByText('small.ply on p0.stl').waitFor();
    assert.ok((await viewOf(page)).share(isGreen) > 0.02);
  });

  test('enrolls under a chosen id, and adds, removes and replaces its scans', async (t) => {
    const own = await serveOwn(t);
    const page = await openPage(t, browser, own.url);
    const folder = folderWith(files);
    const dialog = page.getByRole('dialog');
    const listed = () => dialog.locator('.list b').allInnerTexts();
    await visit(page, 'Gallery');
    await page.getByLabel('Enroll as').fill('wedge');
    await drop(page, { 'p0.stl': files['parts/p0.stl'] });
    await page.getByRole('button', { name: 'wedge' }).click();
    await choose(page, 'Add scans', join(folder, 'scans/p0.ply'));
    await dialog.getByText('2 scans').waitFor();
    assert.deepEqual((await listed()).sort(), ['p0.ply', 'p0.stl']);
    await dialog.locator('.list').getByText('p0.stl').click();
    await press(page, 'Remove this scan…');
    await press(page, 'Erase');
    await dialog.getByText('1 scan').waitFor();
    assert.deepEqual(await listed(), ['p0.ply']);
    await choose(page, 'Replace…', join(folder, 'parts/p3.stl'));
    await press(page, 'Replace');
    await dialog.locator('.list').getByText('p3.stl').waitFor();
    assert.deepEqual(await gallery.list(own), [{ id: 'wedge', scans: 1 }]);
  });

  test('locates the parts in a scene, lists similar ones, and goes on from a name to its inspection', async (t) => {
    const own = await serveOwn(t);
    const parts = [0, 1, 2, 3].map(part);
    await enroll(parts, own);
    const page = await openPage(t, browser, own.url);
    await visit(page, 'Locate');
    await drop(page, {
      'bench.ply': encodePly(simulateScene(parts, scatter(parts, seededRandom(1)), seededRandom(1))),
    });
    assert.match(await verdictOf(page, 'Found'), /[2-4] objects/);
    const isOrange = (red, green, blue) => red > green + 30 && green > blue + 70;
    const both = await viewOf(page);
    assert.ok(both.share(isOrange) > 0.005 && both.share(isBlue) > 0.005);
    await page.getByRole('radio').nth(1).press('Space');
    const second = await viewOf(page);
    assert.ok(second.share(isOrange) === 0 && second.share(isBlue) > 0.005);

    await visit(page, 'Similar');
    await drop(page, { 'query.stl': files['parts/p1.stl'] });
    await page.locator('.alike img').nth(2).waitFor();
    assert.match(String(await page.locator('.alike b').allInnerTexts()), /^query\.stl,p1(,p\d){3}$/);

    await visit(page, 'Identify');
    await drop(page, { 'a.ply': files['scans/p1.ply'], 'b.ply': files['scans/p0.ply'] });
    await page.getByText('2 files · 2 identified').waitFor();
    await press(page, 'Inspect against this one');
    assert.match(await verdictOf(page, 'Match'), /The scan fits p1/);
  });

  test('searches a depth image, whose camera lies in its folder, is dropped later or is typed', async (t) => {
    const own = await serveOwn(t);
    await enroll(part(1), own);
    const data = new Uint16Array(64 * 48).map((_, i) => 4000 + 5 * Math.floor(i / 64));
    const floor = encode({ width: 64, height: 48, depth: 16, channels: 1, data });
    const camera = JSON.stringify({ 7: { cam_K: [80, 0, 32, 0, 80, 24, 0, 0, 1], depth_scale: 0.1 } });
    const isGrey = (red) => red < 225;
    const page = await openPage(t, browser, own.url);
    await visit(page, 'Locate');
    await drop(page, { 'alone.png': floor });
    assert.match(await page.getByRole('alert').innerText(), /^alone\.png: a depth image needs its camera\. Drop it/);
    await drop(page, { 'camera.json': camera });
    await verdictOf(page, 'Empty');

    const picture = encode({ width: 1, height: 1, channels: 3, data: new Uint8Array(3) });
    const scene = { 'depth/000007.png': floor, 'rgb/000007.png': picture, 'scene_camera.json': camera };
    await choose(page, 'Choose a folder', folderWith({ ...scene, 'scene_gt.json': '{}' }));
    await page.locator('.caption', { hasText: 'depth/000007.png' }).waitFor();
    assert.ok((await viewOf(page)).share(isGrey) > 0.1);
    assert.equal(await page.locator('.files, .camera').count(), 0);

    await drop(page, { 'typed.png': floor });
    for (const [name, value] of Object.entries({ fx: '80', fy: '80,5', cx: '32', cy: '24' }))
      await page.getByLabel(name, { exact: true }).fill(value);
    await page.keyboard.press('Enter');
    await page.getByText('80, 80.5, 32, 24').waitFor();
    await verdictOf(page, 'Empty');
  });

  test('sorts copies from revisions and bad files, and saves the sheet', async (t) => {
    const page = await openPage(t, browser, (await serveOwn(t)).url);
    await visit(page, 'Duplicates');
    const given = {
      'a.stl': slab,
      'copy.stl': slab,
      'bossed.stl': boxes(SLAB, [
        [20, 20, HEIGHT - 1],
        [8, 8, 4],
      ]),
      'bad.ply': '',
    };
    await drop(page, given);
    assert.equal(await page.getByRole('alert').innerText(), 'Skipped bad.ply: the file is empty.');
    assert.match(await page.locator('.groups').innerText(), /keep\s+a\.stl\s+spare\s+copy\.stl/);
    assert.match(await page.locator('.revisions').innerText(), /changed, by up to (3|2\.9).*bossed/s);
    assert.ok(await page.locator('.revisions img').evaluate((img) => img.decode().then(() => img.naturalWidth > 100)));
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Save the sheet')]);
    assert.match(readFileSync(await download.path(), 'utf8'), /copy\.stl,.*spare.*revision.*bad\.ply,.*skipped/s);
  });

  test('trains on a folder of classes, can cancel, and classifies with the result', async (t) => {
    const page = await openPage(t, browser, (await serveOwn(t)).url);
    const examples = Array.from({ length: 30 }, (_, i) => part(30 + i)).filter(({ outline }) =>
      ['bracket', 'plate'].includes(outline),
    );
    const folder = folderWith(
      Object.fromEntries(examples.map((each) => [`${each.outline}/${each.label}.stl`, encodeStl(each)])),
    );
    await visit(page, 'Train');
    await choose(page, 'Choose a folder', folder);
    await page.getByText(/… \d+ of \d+/).waitFor();
    await press(page, 'Cancel');
    await page.getByLabel('True size').check();
    await Promise.all([page.waitForRequest(/train\?size=true/), choose(page, 'Choose a folder', folder)]);
    await page.getByText('bracket, plate').waitFor();
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Save the model')]);
    const [{ top }] = await classify(part(1), { model: await download.path() });
    await page.getByRole('link', { name: 'Classify with it' }).click();
    await page.getByText('Drop shapes here').and(page.locator(':visible')).waitFor();
    await drop(page, { 'p1.stl': files['parts/p1.stl'] });
    assert.match(await page.locator('.chances .meter').first().innerText(), new RegExp(`^${top[0].label}\\s`));

    const split = [
      { label: 'bracket', probability: 0.55 },
      { label: 'plate', probability: 0.45 },
    ];
    await page.route('**/api/classify?*', (route) =>
      route.fulfill({ json: { label: 'bracket', top: split, novelty: 0.2 } }),
    );
    await drop(page, { 'p0.stl': files['parts/p0.stl'] });
    assert.match(await verdictOf(page, 'Doubtful'), /bracket, or plate/);
  });
});
