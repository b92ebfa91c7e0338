import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, lstatSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { preview } from 'vite';
import { launch, needsChromium, openPage } from '../browser.js';
import { call } from '../http.js';
import { CHECKOUT, gitUrl, projectWith, run, tarball } from './installed.js';

const MAX_INSTALL_BYTES = 100e6;

for (const source of [tarball, gitUrl]) {
  describe(`installed from a ${source.name}`, () => {
    const project = projectWith(source());
    const bin = join(project, 'node_modules/.bin/shapeprint');
    const shapeprint = (...args) =>
      run(project, bin, ...args, '--json')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));

    test('it is small, and nothing in it was compiled or downloaded by a script', (t) => {
      const modules = join(project, 'node_modules');
      const sizes = readdirSync(modules, { recursive: true }).map((path) => lstatSync(join(modules, path)).size);
      const bytes = sizes.reduce((sum, size) => sum + size);
      t.diagnostic(`${Math.round(bytes / 1e6)} MB`);
      assert.ok(bytes < MAX_INSTALL_BYTES);
      const scripted = ['preinstall', 'install', 'postinstall'].map((name) => `:attr(scripts, [${name}])`);
      assert.deepEqual(JSON.parse(run(project, 'npm', 'query', scripted.join())), []);
    });

    test('it runs the demo, train, classify and identify', () => {
      assert.equal(shapeprint('demo').filter(({ id }) => id).length, 6);
      shapeprint('train', 'demo/classes', '--out', 'demo/outlines.model', '--no-cache');
      const scan = 'demo/scans/plate-001.ply';
      assert.equal(shapeprint('classify', scan, '--model', 'demo/outlines.model')[0].label, 'plate');
      assert.equal(shapeprint('identify', scan, '--gallery', 'demo/gallery.db')[0].id, 'plate-001');
    });

    test('it serves the page and the API', async (t) => {
      const child = spawn(bin, ['serve', '--gallery', 'demo/gallery.db', '--port', '0', '--json'], { cwd: project });
      t.after(() => child.kill());
      const server = JSON.parse((await once(child.stdout, 'data'))[0]);
      assert.equal((await call(server, 'gallery')).body.length, 24);
      assert.equal((await fetch(new URL('app.js', server.url))).status, 200);
    });

    test('an opt-in part says how to install it', () => {
      writeFileSync(join(project, 'part.step'), 'ISO-10303-21; END-ISO-10303-21;');
      writeFileSync(join(project, 'set.h5'), '\x89HDF\r\n\x1a\n'.padEnd(1000), 'latin1');
      for (const [name, ...args] of [
        ['occt-import-js', 'info', 'part.step'],
        ['h5wasm', 'info', 'set.h5'],
        ['webgpu', 'train', 'demo/classes', '--out', 'model', '--method', 'pointnet', '--device', 'gpu'],
      ]) {
        const { status, stderr } = spawnSync(bin, args, { cwd: project, encoding: 'utf8' });
        assert.equal(status, 2);
        assert.match(stderr, new RegExp(`npm install ${name}`));
      }
    });

    test('its types take a three.js geometry', () => {
      const code = `import { identify } from 'shapeprint'; import { verify } from 'shapeprint/browser';
        import { BoxGeometry } from 'three';
        await identify(new BoxGeometry()); await verify(new BoxGeometry(), new Float32Array(3));`;
      writeFileSync(join(project, 'use.ts'), code);
      for (const name of ['three', '@types/three']) {
        mkdirSync(dirname(join(project, 'node_modules', name)), { recursive: true });
        symlinkSync(join(CHECKOUT, 'node_modules', name), join(project, 'node_modules', name));
      }
      const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext'];
      assert.equal(run(project, join(CHECKOUT, 'node_modules/.bin/tsc'), ...flags, 'use.ts'), '');
    });

    test('the browser example builds with Vite and runs in Chromium', needsChromium, async (t) => {
      cpSync(join(project, 'node_modules/shapeprint/examples/browser'), join(project, 'page'), { recursive: true });
      assert.doesNotMatch(run(project, join(CHECKOUT, 'node_modules/.bin/vite'), 'build', 'page'), /externalized/);
      const server = await preview({ root: join(project, 'page'), preview: { host: '127.0.0.1', port: 0 } });
      const browser = await launch();
      const page = await openPage(t, browser, server.resolvedUrls.local[0]);
      t.after(() => Promise.all([browser.close(), server.close()]));
      await page.getByText('classify').waitFor();
      assert.match(
        await page.locator('ul').innerText(),
        /^describe: \d+ numbers\n.*001: match, .*\n.*004: no match, .*\nclassify: plate$/,
      );
    });
  });
}
