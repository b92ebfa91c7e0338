// The first stage of a search in a large gallery: sketches choose the entries whose signatures are read and ranked.
import { METRES_PER_UNIT, type Unit } from '../geometry/shape.js';
import { scaleBetween } from '../match/scale.js';
import type { Entry, Index } from '../match/shortlist.js';
import { signatureOf } from '../match/signature.js';
import { sketchOf } from '../match/sketch.js';
import { perSurface } from '../match/target.js';
import type { Gallery } from './gallery.js';
import { asBytes } from './schema.js';

/** Well within the number of parameters that either database takes. */
const KEYS_PER_READ = 1000;

const probeSignature = perSurface(signatureOf);

export async function nearbyEntries(gallery: Gallery): Promise<NonNullable<Index['near']>> {
  const [find, units] = [await gallery.place.engine.finder(gallery.db), await unitsIn(gallery)];
  return async (probe, guess, count) => {
    // A sketch is in its scan's own unit, so the probe is sought at each size that it has in those.
    const scales = new Set(units.flatMap((unit) => scaleBetween(probe, { radius: 1, unit }, guess) ?? []));
    const keys = new Set<string>();
    for (const scale of scales) {
      for (const key of await find(sketchOf(probeSignature(probe), scale), count)) keys.add(key);
    }
    return entriesOf(gallery, [...keys]);
  };
}

async function unitsIn({ db }: Gallery): Promise<(Unit | undefined)[]> {
  const held: (Unit | undefined)[] = [];
  for (const unit of [undefined, ...(Object.keys(METRES_PER_UNIT) as Unit[])]) {
    const first = db
      .selectFrom('sketches')
      .select('unit')
      .where('unit', '>=', unit ?? '')
      .orderBy('unit')
      .limit(1);
    if ((await first.executeTakeFirst())?.unit === (unit ?? '')) held.push(unit);
  }
  return held;
}

async function entriesOf({ db }: Gallery, keys: string[]): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (let first = 0; first < keys.length; first += KEYS_PER_READ) {
    const rows = await db
      .selectFrom('scans')
      .innerJoin('signatures', 'signatures.key', 'scans.key')
      .select(['scans.key', 'id', 'signature'])
      .where('scans.key', 'in', keys.slice(first, first + KEYS_PER_READ))
      .execute();
    for (const { key, id, signature } of rows) entries.push({ key, id, signature: asBytes(signature) });
  }
  return entries;
}
