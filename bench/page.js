// How soon the page shows a scan of a million points, and how fast it turns: `node bench/page.js`.
import { mkdtempDisposableSync, openAsBlob, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { makePart } from '../src/demo/parts.ts';
import { encodePly, encodeStl } from '../src/formats/encode.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { sampleShape } from '../src/geometry/sample.ts';
import { serve } from '../src/index.ts';
import { launch } from '../test/browser.js';

const [POINTS, NOISE, TOLERANCE, TURNS] = [1_000_000, 0.02, '0.2', 90];

using folder = mkdtempDisposableSync(join(tmpdir(), 'shapeprint-'));
const [part, random] = [makePart(1), seededRandom(1)];
const positions = Float32Array.from(sampleShape(part, POINTS, random).points, (at) => at + NOISE * gaussian(random));
const [scan, model] = ['scan.ply', 'model.stl'].map((name) => join(folder.path, name));
writeFileSync(scan, encodePly({ positions }));
writeFileSync(model, encodeStl(part));

/** Runs in the page. Reading a pixel back waits until a picture is really drawn. */
function watchDrawing() {
  const { prototype } = WebGL2RenderingContext;
  const { clear } = prototype;
  globalThis.pictures = [];
  prototype.clear = function (mask) {
    clear.call(this, mask);
    queueMicrotask(() => {
      if (globalThis.isTurning) return;
      const pixel = new Uint8Array(4);
      this.readPixels(this.canvas.width / 2, this.canvas.height / 2, 1, 1, this.RGBA, this.UNSIGNED_BYTE, pixel);
      globalThis.pictures.push(performance.now());
    });
  };
  new MutationObserver(() => {
    if (document.querySelector('.verdict')) globalThis.verdictAt ??= performance.now();
  }).observe(document, { childList: true, subtree: true });
}

/** Runs in the page. */
async function turn(steps) {
  globalThis.isTurning = true;
  const [canvas, start] = [document.querySelector('canvas'), performance.now()];
  for (let step = 0; step < steps; step++) {
    canvas.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowLeft' }));
    await new Promise(requestAnimationFrame);
  }
  return (1000 * steps) / (performance.now() - start);
}

const server = await serve({ port: 0, threads: 1, gallery: join(folder.path, 'none.db') });
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
page.setDefaultTimeout(0);
await page.addInitScript(watchDrawing);
await page.goto(server.url);
await page.getByRole('link', { name: 'Verify' }).click();
await page.getByLabel('Tolerance').fill(TOLERANCE);
await page.keyboard.press('Enter');
await page.getByLabel('Choose a reference').setInputFiles(model);
await page.locator('.slot').getByLabel('Choose scans').setInputFiles(scan);
await page.waitForFunction(() => globalThis.pictures.length > 1, undefined, { polling: 500 });
const times = await page.evaluate(() => {
  const { startTime, responseStart } = performance.getEntriesByType('resource').find(({ name }) => /verify/.test(name));
  const [first, last] = [globalThis.pictures[0], globalThis.pictures.at(-1)];
  return {
    'upload to the first byte of the answer, ms': responseStart - startTime,
    'first byte to the verdict on screen, ms': globalThis.verdictAt - responseStart,
    'verdict to the first picture, ms': first - globalThis.verdictAt,
    'verdict to every point, ms': last - globalThis.verdictAt,
  };
});
times['pictures a second while turning'] = await page.evaluate(turn, TURNS);
await browser.close();

const body = new FormData();
for (const [field, path] of Object.entries({ file: scan, reference: model }))
  body.append(field, await openAsBlob(path), path);
async function timeOf(overlay) {
  const [start, headers] = [performance.now(), { authorization: `Bearer ${server.token}` }];
  await (
    await fetch(new URL(`api/verify?tolerance=${TOLERANCE}&overlay=${overlay}`, server.url), {
      method: 'POST',
      headers,
      body,
    })
  ).bytes();
  return performance.now() - start;
}
times['what the overlay adds to the answer, ms'] = (await timeOf(true)) - (await timeOf(false));
for (const [name, value] of Object.entries(times)) console.log(`${name}: ${Math.round(value)}`);
await server.close();
