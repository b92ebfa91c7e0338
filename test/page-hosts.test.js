// One round of work on the page, as a team would host it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { test } from 'node:test';
import { gallery } from '../src/index.ts';
import { drop, isBlue, launch, needsChromium, openPage, press, serveOwn, verdictOf, viewOf, visit } from './browser.js';
import { partFiles } from './parts.js';
import { needsPostgres, onServer } from './stores.js';

const files = partFiles([0], [0]);

async function enrollIdentifyAndRemove(t, server, url) {
  const browser = await launch();
  t.after(() => browser.close());
  const page = await openPage(t, browser, url);
  await visit(page, 'Gallery');
  await drop(page, { 'p0.stl': files['parts/p0.stl'] });
  await page.locator('.tile img').waitFor();
  await visit(page, 'Identify');
  await drop(page, { 'scan.ply': files['scans/p0.ply'] });
  assert.match(await verdictOf(page, 'Identified'), /p0/);
  assert.ok((await viewOf(page)).share(isBlue) > 0.1);
  await visit(page, 'Gallery');
  await page.locator('.tile').click();
  await page.locator('dialog .list').getByText('p0.stl').waitFor();
  await press(page, 'Remove…');
  await press(page, 'Erase');
  await page.getByText('0 identities').waitFor();
  assert.deepEqual(await gallery.list(server), []);
}

/** Passes on what lies under `path`, without that path and with its `Host`, as nginx's `proxy_pass` can. */
async function proxyTo(t, { url }, path) {
  const proxy = createServer((asked, answer) => {
    if (!asked.url.startsWith(path)) return answer.writeHead(404).end();
    const { method, headers } = asked;
    const onward = request(url, { path: asked.url.slice(path.length - 1), method, headers }, (given) =>
      given.pipe(answer.writeHead(given.statusCode, given.headers)),
    );
    asked.pipe(onward.on('error', () => answer.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  t.after(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}${path}${new URL(url).hash}`;
}

test('the page works on a PostgreSQL gallery, behind a proxy under a path', {
  skip: needsChromium.skip || needsPostgres.skip,
}, async (t) => {
  const server = await serveOwn(t, await onServer.fresh());
  await enrollIdentifyAndRemove(t, server, await proxyTo(t, server, '/tools/shapeprint/'));
});
