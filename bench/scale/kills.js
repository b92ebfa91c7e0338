import assert from 'node:assert/strict';
import { join } from 'node:path';
import { seededRandom } from '../../src/geometry/random.ts';
import { enroll, gallery } from '../../src/index.ts';
import { folderWith } from '../../test/cli.js';
import { killEnroll } from '../../test/kills.js';
import { partFiles } from '../../test/parts.js';
import { inFile } from '../../test/stores.js';

export const SIZES = [200];
/** Enough for the template's seeds to be stored too. */
const NUMBERS = [...Array(16).keys()];

/** Kills `enroll` over and over until it gets through, and then starts on a new gallery. Any loss throws. */
export default async function* kills([wanted]) {
  const [folder, random] = [folderWith(partFiles(NUMBERS)), seededRandom(1)];
  let [kills, inCommit, galleries] = [0, 0, 0];
  for (; kills < wanted; galleries++) {
    const options = await inFile.fresh();
    while (kills < wanted) {
      const outcome = await killEnroll(folder, options, random);
      if (!outcome.killed) break;
      kills++;
      inCommit += Number(outcome.inCommit);
    }
    await enroll(join(folder, 'parts'), { ...options, threads: 1 });
    assert.deepEqual(
      (await gallery.list(options)).map(({ scans }) => scans),
      NUMBERS.map(() => 1),
    );
  }
  yield { 'kills with nothing lost, doubled or damaged': kills, 'of them inside a commit': inCommit, galleries };
}
