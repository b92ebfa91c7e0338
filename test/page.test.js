import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { encodeStl } from '../src/formats/encode.ts';
import { moveShape, scaling } from '../src/geometry/transform.ts';
import { enroll, gallery, serve, train } from '../src/index.ts';
import {
  choose,
  drop,
  isBlue,
  isGreen,
  isRed,
  isShaded,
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
import { queryFile } from './stores.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const files = partFiles([0, 1, 3], [0, 1, 6]);
const folder = folderWith(files);
const at = (path) => join(folder, path);

describe('the page', needsChromium, () => {
  let browser;
  let parts;

  before(async () => {
    const options = { gallery: at('g.db') };
    await enroll([part(0), part(1), { ...part(1), label: 'twin' }, { ...part(3), label: MARKUP }], {
      ...options,
      unit: 'millimeter',
    });
    [browser, parts] = await Promise.all([launch(), serve({ ...options, port: 0, threads: 1 })]);
  });
  after(() => Promise.all([browser.close(), parts.close()]));

  test('asks for the token, and keeps it out of the address', async (t) => {
    const page = await openPage(t, browser, new URL(parts.url).origin);
    await page.getByLabel('Token').fill('wrong');
    await press(page, 'Unlock');
    assert.match(await page.getByRole('alert').innerText(), /not valid/);
    await page.getByLabel('Token').fill(parts.token);
    await press(page, 'Unlock');
    await page.getByText('Drop scans here').waitFor();
    assert.ok(!page.url().includes(parts.token));
    await page.reload();
    await visit(page, 'Classify');
    await page.getByText('There is no classifier yet').waitFor();
  });

  test('identifies a dropped scan, and shows by keyboard where the runner-up differs', async (t) => {
    const page = await openPage(t, browser, parts.url);
    await drop(page, { 'scan.ply': files['scans/p0.ply'] });
    assert.match(await verdictOf(page, 'Identified'), /p0.*Score 0\.\d\d.*Threshold 0\.\d\d/s);
    const own = await viewOf(page);
    assert.ok(own.share(isBlue) > 0.15, String(own.share(isBlue)));
    assert.match(await page.locator('.legend').innerText(), /Deviation, mm/);
    await page.locator('.candidates img').nth(3).waitFor();

    await page.getByRole('radio').first().press('ArrowDown');
    await page.getByText(`scan.ply on ${MARKUP}`).waitFor();
    const other = await viewOf(page);
    assert.ok(other.share(isRed) > 0.01 + own.share(isRed), `${other.share(isRed)} ${own.share(isRed)}`);
    await page.locator('canvas').press('ArrowLeft');
    assert.notDeepEqual((await viewOf(page)).data, other.data);
    await page.locator('canvas').press('Home');
    assert.deepEqual((await viewOf(page)).data, other.data);
    await page.getByRole('button', { name: 'Reference', exact: true }).press('Enter');
    assert.equal((await viewOf(page)).share(isBlue), 0);
  });

  test('says why a scan is unknown, ambiguous or unreadable, and fits a phone', async (t) => {
    const page = await openPage(t, browser, parts.url, { viewport: { width: 375, height: 700 }, colorScheme: 'dark' });
    await drop(page, { [`${MARKUP}.ply`]: [] });
    assert.equal(await page.getByRole('alert').innerText(), `${MARKUP}.ply: the file is empty.`);
    await choose(page, 'Choose scans', at('scans/p6.ply'));
    assert.match(await verdictOf(page, 'Unknown'), /below the threshold/);
    await choose(page, 'Choose scans', at('scans/p1.ply'));
    assert.match(await verdictOf(page, 'Ambiguous'), /p1 and twin fit about equally/);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });

  test('shows a verdict that has no alignment, as one from landmarks', async (t) => {
    const page = await openPage(t, browser, parts.url);
    const candidates = [{ id: 'p0', score: 0.2, mirrored: false }];
    const json = { file: 'a.lm3', id: null, ambiguous: false, threshold: 0.5, candidates };
    await page.route('**/api/identify?*', (route) => route.fulfill({ json }));
    await drop(page, { 'a.lm3': [] });
    assert.match(await verdictOf(page, 'Unknown'), /below the threshold\./);
    await page.getByText('No surfaces to show').waitFor();
  });

  test('verifies against an id, a file and a tolerance', async (t) => {
    const page = await openPage(t, browser, parts.url);
    await visit(page, 'Verify');
    await choose(page, 'Choose scans', at('scans/p0.ply'));
    await page.getByLabel('Enrolled id').fill('p0');
    await page.keyboard.press('Enter');
    assert.match(await verdictOf(page, 'Match'), /The same object/);
    await choose(page, 'Choose a reference', at('parts/p3.stl'));
    assert.match(await verdictOf(page, 'No match'), /p3\.stl is below the threshold/);
    assert.ok((await viewOf(page)).share((...colour) => isRed(...colour) || isBlue(...colour)) > 0.01);
    await page.getByLabel('Tolerance').fill('20');
    await page.keyboard.press('Enter');
    assert.match(await verdictOf(page, 'Match'), /within the tolerance of 20/);
  });

  test('offers the demo parts to an empty gallery, and then their scans', async (t) => {
    const page = await openPage(t, browser, (await serveOwn(t)).url);
    await press(page, 'Enroll the demo parts');
    await page.getByRole('progressbar').waitFor();
    await page.getByText('Enrolled 24 shapes.').waitFor();
    await press(page, 'tee-003');
    assert.match(await verdictOf(page, 'Identified'), /^Identified\s+tee-003/);
  });

  test('enrolls a folder and files, and renames and removes', async (t) => {
    const own = await serveOwn(t);
    const page = await openPage(t, browser, own.url);
    const ids = async () => (await gallery.list(own)).map(({ id }) => id);
    await visit(page, 'Gallery');
    const given = {
      'wedge/a.stl': files['parts/p0.stl'],
      'p1.stl': files['parts/p1.stl'],
      'bad.ply': 'ply',
      'README.md': 'Parts.',
    };
    await choose(page, 'Enroll a folder', folderWith(given));
    await page.getByText('Enrolled 2 shapes.').first().waitFor();
    assert.match(await page.getByRole('alert').innerText(), /^[^\n]*bad\.ply: [^\n]*$/);
    await choose(page, 'Enroll files', [at('parts/p1.stl'), at('parts/p3.stl')]);
    await page.getByText('Enrolled 1 shape. 1 was enrolled already.').waitFor();
    assert.deepEqual(await ids(), ['p1', 'p3', 'wedge']);

    await page.getByTitle('wedge').press('Enter');
    assert.ok((await viewOf(page)).share(isShaded) > 0.02);
    await page.getByLabel('Id', { exact: true }).fill('p1');
    await page.keyboard.press('Enter');
    assert.match(await page.getByRole('dialog').getByRole('alert').innerText(), /enrolled already/);
    await page.getByLabel('Id', { exact: true }).fill(MARKUP);
    await page.keyboard.press('Enter');
    await page.getByText(MARKUP).click();
    assert.deepEqual(await ids(), [MARKUP, 'p1', 'p3']);
    await press(page, 'Remove…');
    await press(page, 'Erase');
    await page.getByText('2 identities').waitFor();
    assert.deepEqual(await ids(), ['p1', 'p3']);
  });

  test('holds only a screenful of 10,000 identities, and finds any of them', async (t) => {
    const own = await serveOwn(t);
    await enroll(part(0), own);
    queryFile(
      own.gallery,
      `with recursive n(i) as (select 1 union all select i + 1 from n where i < 9999)
      insert into scans (id, key) select printf('part-%04d', i), (select key from surfaces) from n`,
    );
    const page = await openPage(t, browser, own.url);
    let thumbnails = 0;
    page.on('request', (sent) => sent.url().includes('thumbnail') && thumbnails++);
    await visit(page, 'Gallery');
    await page.getByTitle('part-0001').waitFor();
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    await page.getByTitle('part-9999').locator('img').waitFor();
    assert.ok((await page.locator('.tile').count()) < 100 && thumbnails < 200, String(thumbnails));
    await page.getByLabel('Search ids').fill('PART-512');
    await page.getByTitle('part-5129').waitFor();
    assert.equal(await page.locator('.tile').count(), 10);
    await page.getByLabel('Search ids').fill('nothing');
    await page.getByText('No id matches').waitFor();
  });

  test('classifies, and draws the shape with a slice of its field', async (t) => {
    const examples = Array.from({ length: 18 }, (_, i) => part(30 + i)).map((each) => ({
      ...each,
      label: each.outline,
    }));
    await train(examples, { out: at('parts.model'), epochs: 30, subsamples: 1 });
    const page = await openPage(t, browser, (await serveOwn(t, { model: at('parts.model') })).url);
    await visit(page, 'Classify');
    await choose(page, 'Choose shapes', at('parts/p1.stl'));
    assert.match(await page.locator('.chances .meter').first().innerText(), /^bracket\s+\d+\.\d%/);
    const both = await viewOf(page);
    assert.ok(both.share(isGreen) > 0.01 && both.share(isBlue) > 0.02, `${both.share(isGreen)} ${both.share(isBlue)}`);
    await page.getByLabel('Slice', { exact: true }).press('End');
    assert.notDeepEqual((await viewOf(page)).data, both.data);
    await press(page, 'Shape');
    const alone = await viewOf(page);
    assert.ok(alone.share(isGreen) === 0 && alone.share(isShaded) > 0.005);
  });

  test('shows duplicates side by side with their relation', async (t) => {
    const page = await openPage(t, browser, parts.url);
    await visit(page, 'Duplicates');
    const given = {
      'a.stl': files['parts/p0.stl'],
      'b/large.stl': encodeStl(moveShape(part(0), scaling(2))),
      'c.stl': files['parts/p3.stl'],
    };
    await choose(page, 'Choose a folder', folderWith(given));
    await page.locator('.group img').nth(1).waitFor();
    assert.match(
      await page.locator('.groups').innerText(),
      /keep.*a\.stl\s+other size.*large\.stl\s+rescaled: × 1\/2 gives the first$/s,
    );
  });
});
