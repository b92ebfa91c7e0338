import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);

/** Options for a test that drives a browser. */
export const needsChromium = { skip: !executablePath && 'needs chromium on the PATH, or its path in CHROMIUM' };

/** Software WebGL, so that no GPU is needed. */
export const launch = () => chromium.launch({ executablePath, args: ['--enable-unsafe-swiftshader'] });

const PATIENCE_MS = 120_000;

/** Opens a page for one test, which fails if the page throws, opens a dialog or asks anything of another origin. */
export async function openPage(t, browser, url, options) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 760 }, ...options });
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
