import { join } from 'node:path';
import { sql } from '../../src/gallery/kysely.ts';
import { createGallery, openGallery } from '../../src/gallery/open.ts';
import { seededRandom } from '../../src/geometry/random.ts';
import { enroll } from '../../src/index.ts';
import { sizeSignature } from '../../src/retrieve/signature.ts';
import { sketchOf } from '../../src/retrieve/sketch.ts';
import { onServer } from '../../test/stores.js';
import { simulate, timed } from '../programs.js';

export const SIZES = [1_000_000];
const QUERIES = 100;
const ROWS_PER_INSERT = 2000;
/** What `identify` asks for, given a whole scan. */
const SHORTLIST = 96;
const TOP = 10;
const HEADER_BYTES = 9;

/**
 * PostgreSQL's shortlist against its exact search. The sketches are synthetic: each is drawn from a blend of the
 * signatures of two of the simulator's parts, at a radius of 4 to 64 mm.
 */
export default async function* vectors(sizes, folder) {
  simulate('parts', folder, '--seed', 101, '--only', 'gallery');
  const file = join(folder, 'parts.db');
  await enroll(join(folder, 'gallery'), { gallery: file });
  const rows = await (await openGallery(file)).db.selectFrom('signatures').select('signature').orderBy('key').execute();
  const random = seededRandom(1);
  const draw = () => {
    const [a, b] = [0, 1].map(() => rows[Math.floor(random() * rows.length)].signature);
    const [blend, share] = [sizeSignature({ radius: 4 * 16 ** random() }), random()];
    for (let i = HEADER_BYTES; i < blend.length; i++) blend[i] = 0.5 + share * a[i] + (1 - share) * b[i];
    return sketchOf(blend);
  };
  for (const size of sizes) yield await measure(await createGallery((await onServer.fresh()).gallery), size, draw);
}

async function measure({ db, place: { engine } }, size, draw) {
  await sql`alter table sketches drop constraint sketches_key_fkey; drop index sketches_by_shape`.execute(db);
  for (let first = 0; first < size; first += ROWS_PER_INSERT) {
    const row = (_, i) => ({
      key: String(first + i).padStart(64),
      checksum: '',
      unit: '',
      sketch: engine.sketchValue(draw()),
    });
    await db
      .insertInto('sketches')
      .values(Array.from({ length: Math.min(ROWS_PER_INSERT, size - first) }, row))
      .execute();
  }
  const withSetting = (setting, work) =>
    db.transaction().execute((within) =>
      sql
        .raw(`set local ${setting}`)
        .execute(within)
        .then(() => work(within)),
    );
  const built = await timed(() =>
    withSetting(`maintenance_work_mem = '${64 + Math.ceil(size / 500)}MB'`, (within) =>
      engine.indexSketches(within, 'sketches'),
    ),
  );
  await sql`vacuum analyze sketches`.execute(db);
  const find = await engine.finder(db, 'sketches');
  const exactly = (sketch) =>
    withSetting('enable_indexscan = off', (within) =>
      within
        .selectFrom('sketches')
        .select('key')
        .orderBy(sql`sketch <#> ${engine.sketchValue(sketch)}`)
        .limit(TOP)
        .execute(),
    );
  let [kept, indexedSeconds, exactSeconds] = [0, 0, 0];
  for (const sketch of Array.from({ length: QUERIES }, draw)) {
    const [indexed, exact] = [await timed(() => find([sketch], SHORTLIST)), await timed(() => exactly(sketch))];
    kept += exact.result.filter(({ key }) => indexed.result.includes(key)).length;
    indexedSeconds += indexed.seconds;
    exactSeconds += exact.seconds;
  }
  const { rows } = await sql`select pg_relation_size('sketches_by_shape') as bytes`.execute(db);
  return {
    sketches: size,
    'of the exact top ten, in the shortlist': `${kept} of ${TOP * QUERIES}`,
    'shortlist, ms': (1000 * indexedSeconds) / QUERIES,
    'exact, ms': (1000 * exactSeconds) / QUERIES,
    ratio: exactSeconds / indexedSeconds,
    'index, bytes an entry': rows[0].bytes / size,
    'building it, s': built.seconds,
  };
}
