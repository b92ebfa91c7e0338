// The page when files, numbers and the server are not as they should be.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { encodePly } from '../src/formats/encode.ts';
import { moveShape, scaling } from '../src/geometry/transform.ts';
import { enroll, gallery, serve } from '../src/index.ts';
import { choose, drop, launch, needsChromium, openPage, press, serveOwn, verdictOf, viewOf, visit } from './browser.js';
import { folderWith } from './cli.js';
import { part, partFiles, scanOf } from './parts.js';

const files = partFiles([0, 1, 2, 3, 4, 5, 6], [0]);
const model = (number) => files[`parts/p${number}.stl`];
const alertOf = (page) => page.getByRole('alert').innerText();

function gltfOf({ positions, triangles }, uri) {
  const parts = [Float32Array.from(positions), triangles].map((each) => Buffer.from(each.buffer));
  const json = {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
    accessors: [
      { bufferView: 0, componentType: 5126, type: 'VEC3', count: positions.length / 3 },
      { bufferView: 1, componentType: 5125, type: 'SCALAR', count: triangles.length },
    ],
    bufferViews: parts.map(({ length }, i) => ({ buffer: 0, byteOffset: i * parts[0].length, byteLength: length })),
    buffers: [{ uri, byteLength: parts[0].length + parts[1].length }],
  };
  return [JSON.stringify(json), Buffer.concat(parts)];
}

describe('the page, in trouble', needsChromium, () => {
  let browser;
  before(async () => {
    browser = await launch();
  });
  after(() => browser.close());

  test('gives each file its own unit, and reads a tolerance with a comma', async (t) => {
    const page = await openPage(t, browser, (await serveOwn(t)).url);
    await visit(page, 'Verify');
    await page.getByLabel("Scan's unit").selectOption('millimeter');
    await page.getByLabel("Reference's unit", { exact: true }).selectOption('millimeter');
    await drop(page, { 'metres.ply': encodePly(moveShape(scanOf(0), scaling(0.001))) });
    await drop(page, { 'a.stl': model(0), 'b.stl': model(1) });
    assert.match(await alertOf(page), /The reference is one file, and 2 were given/);
    await drop(page, { 'p0.stl': model(0) });
    assert.match(await verdictOf(page, 'No match'), /Another size.*scaled by (100\d|99\d)/s);
    await viewOf(page);

    const tolerance = page.getByLabel('Tolerance');
    await tolerance.fill('half');
    await tolerance.press('Enter');
    assert.match(await alertOf(page), /“half” is no tolerance/);
    await tolerance.fill('1,5');
    await page.getByLabel("Scan's unit").selectOption('meter');
    await tolerance.press('Enter');
    await page.getByText('within the tolerance of 1.5 mm').waitFor();
    assert.match(await page.locator('.under').innerText(), /Deviation, mm.*Largest\s+\d\.\d+ mm.*× 1000/s);
  });

  test('marks a verdict when its entry is renamed, and leaves no dialog behind', async (t) => {
    const own = await serveOwn(t);
    await enroll(part(0), own);
    const page = await openPage(t, browser, own.url);
    await drop(page, { 'scan.ply': files['scans/p0.ply'] });
    await verdictOf(page, 'Identified');
    await visit(page, 'Gallery');
    await page.getByRole('button', { name: 'p0' }).click();
    await page.getByRole('dialog').waitFor();
    await page.goBack();
    await visit(page, 'Gallery');
    assert.equal(await page.getByText('Out of date').count(), 0);
    await page.getByRole('button', { name: 'p0' }).click();
    await page.getByLabel('Id', { exact: true }).fill('wedge');
    await press(page, 'Rename');
    await page.getByRole('button', { name: 'wedge' }).waitFor();
    await visit(page, 'Identify');
    await page.getByText('Out of date').waitFor();
    await press(page, 'Run again');
    assert.match(await verdictOf(page, 'Identified'), /wedge/);
  });

  test('hides its data when the server has a new token, and unlocks again', async (t) => {
    const options = { gallery: join(folderWith(), 'g.db'), threads: 1 };
    await enroll(part(0), options);
    const first = await serve({ ...options, port: 0 });
    const page = await openPage(t, browser, first.url);
    await visit(page, 'Gallery');
    await page.getByTitle('p0').waitFor();
    await first.close();
    const { token } = await serveOwn(t, { ...options, port: Number(new URL(first.url).port) });
    await page.getByLabel('Token').fill(token);
    assert.doesNotMatch(await page.locator('body').textContent(), /p0|g\.db/);
    await press(page, 'Unlock');
    await page.getByText('1 identity').waitFor();
  });

  test('enrolls files as they are named and laid out, and tells truly what became of them', async (t) => {
    const own = await serveOwn(t);
    const page = await openPage(t, browser, own.url);
    const ids = async () => (await gallery.list(own)).map(({ id }) => id);
    await drop(page, { 'p0.stl': model(0) });
    assert.match(await alertOf(page), /Enroll some shapes first/);
    await visit(page, 'Gallery');
    const [json, buffer] = gltfOf(part(1), 'the%20data.bin');
    await drop(page, { 'tee.gltf': json });
    assert.match(await alertOf(page), /^tee\.gltf: .* was not given with it/);
    await drop(page, { 'tee.gltf': json, 'the data.bin': buffer, '2" pipe.stl': model(0) });
    await page.getByText('Enrolled 2 shapes.', { exact: true }).waitFor();
    assert.deepEqual(await ids(), ['2" pipe', 'tee']);

    // The server stores the second batch, and the page is reloaded before it hears so.
    const stored = Promise.withResolvers();
    await page.exposeFunction('stored', stored.resolve);
    await page.evaluate(() => {
      const send = fetch;
      globalThis.fetch = async (url, request) => {
        const response = await send(url, request);
        return request.body?.get('file').name === 'p6.stl' ? new Promise(() => globalThis.stored()) : response;
      };
    });
    const rest = Object.fromEntries([2, 3, 4, 5, 6].map((number) => [`p${number}.stl`, model(number)]));
    await drop(page, rest);
    await stored.promise;
    await page.reload();
    await page.getByText('Enrolled 5 shapes.', { exact: true }).waitFor();
    assert.match(await alertOf(page), /The page was left/);
    assert.equal((await ids()).length, 7);
  });

  test('blames a file that the browser cannot read, and a proxy in plain words', async (t) => {
    const page = await openPage(t, browser, (await serveOwn(t)).url);
    const folder = folderWith({ 'gone.stl': model(0) });
    await visit(page, 'Verify');
    await choose(page, 'Choose scans', join(folder, 'gone.stl'));
    await page.getByText('gone.stl').waitFor();
    rmSync(join(folder, 'gone.stl'));
    await drop(page, { 'p0.stl': model(0) });
    assert.match(await alertOf(page), /^gone\.stl: the browser cannot read it/);
    await page.route('**/api/verify?*', (route) => route.fulfill({ status: 502, body: '<h1>Bad Gateway</h1>' }));
    await drop(page, { 'p1.stl': model(1) });
    await page.getByText('The server does not answer.').waitFor();
  });
});
