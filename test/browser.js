import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { decode } from 'fast-png';
import { chromium } from 'playwright-core';
import { serve } from '../src/index.ts';
import { folderWith } from './cli.js';

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
const executablePath = process.env.CHROMIUM ?? onPath('chromium');
export const firefoxPath = process.env.FIREFOX ?? onPath('firefox-esr');

/** Options for a test that drives a browser. */
export const needsChromium = { skip: !executablePath && 'needs chromium on the PATH, or its path in CHROMIUM' };

/** Software WebGL, so that no GPU is needed. */
export const launch = () => chromium.launch({ executablePath, args: ['--enable-unsafe-swiftshader'] });

export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

/** Opens a page for one test, which fails if the page throws, opens a dialog or asks anything of another origin. */
export async function openPage(t, browser, url, options) {
  // A spinner that is drawn in software takes a core from the work that it waits for.
  const page = await browser.newPage({ viewport: { width: 1100, height: 760 }, reducedMotion: 'reduce', ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on('console', (line) => /Content Security|THREE/.test(line.text()) && faults.push(line.text()));
  page.on('request', (sent) => new URL(sent.url()).origin === new URL(url).origin || faults.push(sent.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export const isBlue = (red, green, blue) => blue > red + 50 && blue > green + 20;
export const isRed = (red, green, blue) => red > green + 70 && red > blue + 60;
export const isGreen = (red, green, blue) => green > red + 25 && green > blue + 15;
export const isShaded = (red, _, blue) => red < 170 && Math.abs(blue - red) < 20;

/** Effects run after one frame, and the view is drawn in the next. */
const frames = (page) =>
  page.evaluate(async () => {
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
  });

/** A picture of the middle of the 3D view, clear of its buttons, once it has something to show. */
export async function viewOf(page) {
  const canvas = page.locator('canvas[aria-busy=false]:visible');
  await canvas.scrollIntoViewIfNeeded();
  await frames(page);
  const { x, y, width, height } = await canvas.boundingBox();
  const { data, channels } = decode(
    await page.screenshot({ clip: { x: x + 8, y: y + 56, width: width - 16, height: height - 150 } }),
  );
  return { data, share: (passes) => pixelsThat(passes, { data, channels }) / (data.length / channels) };
}

export function pixelsThat(passes, { data, channels }) {
  let count = 0;
  for (let i = 0; i < data.length; i += channels) if (passes(data[i], data[i + 1], data[i + 2])) count++;
  return count;
}

export const choose = (page, label, path) =>
  page.locator('section:visible').getByLabel(label, { exact: true }).setInputFiles(path);
export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
export async function visit(page, name) {
  await page.getByRole('navigation').getByRole('link', { name }).click();
  await page.getByRole('heading', { name, exact: true }).waitFor();
}
export const verdictOf = (page, word) =>
  page
    .locator('.result:not(.old) .verdict:visible', { has: page.getByText(word, { exact: true }) })
    .innerText()
    .catch(async () => assert.fail(`No verdict "${word}" in:\n${await page.locator('main').innerText()}`));

/** Drops files, given as `{ name: bytes }`, on an element, or else on the page's bar, where there is no target. */
export async function drop(page, files, target = page.locator('.bar')) {
  await page.locator('section:visible').waitFor();
  await frames(page);
  const dataTransfer = await page.evaluateHandle(
    (entries) => {
      const transfer = new DataTransfer();
      for (const [name, base64] of entries) transfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
      return transfer;
    },
    Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString('base64')]),
  );
  await target.dispatchEvent('drop', { dataTransfer });
}

/** A server for one test, with an empty gallery unless it is given one. */
export async function serveOwn(t, options = {}) {
  const own = { gallery: join(folderWith(), 'g.db'), ...options };
  const server = await serve({ port: 0, threads: 1, ...own });
  t.after(server.close);
  return { ...own, ...server };
}
