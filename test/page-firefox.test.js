// Playwright drives only its own build of Firefox, so Puppeteer drives the one that users have.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { test } from 'node:test';
import { decode } from 'fast-png';
import { launch } from 'puppeteer-core';
import { firefoxPath, isGreen, PATIENCE_MS, pixelsThat, serveOwn } from './browser.js';
import { folderWith } from './cli.js';
import { partFiles } from './parts.js';

const needsFirefox = { skip: !firefoxPath && 'needs firefox-esr on the PATH, or its path in FIREFOX' };

/** Firefox has no WebGL without a display, so it gets a virtual one. */
async function displayFor(opened) {
  const server = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1280x1024x24', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  opened.use(server);
  await once(server, 'spawn');
  const [number] = await once(server.stdout, 'data');
  return `:${String(number).trim()}`;
}

test('in Firefox, the page enrolls, identifies and inspects', needsFirefox, async (t) => {
  const folder = folderWith(partFiles([0], [0]));
  const { url } = await serveOwn(t);
  // The browser must close before its display does.
  await using opened = new AsyncDisposableStack();
  const browser = await launch({
    browser: 'firefox',
    executablePath: firefoxPath,
    headless: false,
    timeout: PATIENCE_MS,
    env: { ...process.env, DISPLAY: await displayFor(opened) },
    defaultViewport: { width: 1100, height: 900 },
    extraPrefsFirefox: { 'webgl.force-enabled': true },
  });
  opened.defer(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  const shown = (selector) => page.waitForSelector(`section:not([hidden]) ${selector}`);
  const textOf = async (selector) => (await shown(selector)).evaluate((element) => element.textContent);
  async function give(screen, path) {
    await page.locator(`nav a[href="#${screen.toLowerCase()}"]`).click();
    await shown(`h1::-p-text(${screen})`);
    await (await shown('input[type=file][multiple]')).uploadFile(join(folder, path));
  }

  await page.goto(url);
  await give('Gallery', 'parts/p0.stl');
  await shown('.tile img');
  await give('Identify', 'scans/p0.ply');
  assert.match(await textOf('.verdict'), /^Identified\s*p0/);
  await (await shown('.onward')).click();
  await (await shown('[inputmode=decimal]')).type('1,5\n');
  await shown('::-p-text(within the tolerance of 1.5)');
  assert.deepEqual(await page.$$eval('[role=alert]', (all) => all.map(({ textContent }) => textContent)), []);
  const green = pixelsThat(isGreen, decode(await (await shown('canvas')).screenshot()));
  assert.ok(green > 10_000, String(green));
  assert.deepEqual(faults, []);
});
