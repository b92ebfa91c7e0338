// The searches that the database does: by layout, and in a large gallery by sketch, to choose the signatures to rank.
import { METRES_PER_UNIT, type Unit } from '../geometry/shape.ts';
import { possibleLayouts } from '../retrieve/layout.ts';
import type { Entry, Index } from '../retrieve/shortlist.ts';
import { awayFrom, sketchOf } from '../retrieve/sketch.ts';
import { perSurface } from '../surface/derived.ts';
import { scaleBetween } from '../surface/scale.ts';
import { scansWith, signatureFor } from './derived.ts';
import type { Finder } from './engine.ts';
import type { Gallery } from './gallery.ts';
import { VALUES_PER_QUERY } from './schema.ts';

/** A layout has no size, so many of the nearest may be of objects too large or too small. */
const LAYOUTS_OFFERED = 64;
/** This many of the nearest stand for all that the first search found. */
const CROWD = 16;

export async function nearbyEntries(gallery: Gallery): Promise<NonNullable<Index['near']>> {
  const [find, units] = [await gallery.place.engine.finder(gallery.db, 'sketches'), await unitsIn(gallery)];
  return async (probe, guess, count, alsoKeys) => {
    // A sketch is in its scan's own unit, so the probe is sought at each size that it has in those.
    const scales = new Set(units.flatMap((unit) => scaleBetween(probe, { radius: 1, unit }, guess) ?? []));
    const sketches = [...scales].map((scale) => sketchOf(signatureFor(probe), scale));
    if (sketches.length === 0) return [];
    const share = probe.open ? Math.ceil(count / 2) : count;
    const keys = await find(sketches, share);
    if (probe.open && keys.length > 0) {
      // One side of an object may look more like a whole large family than like the object itself.
      const crowd = (await entriesOf(gallery, keys.slice(0, CROWD))).map(({ signature }) => sketchOf(signature));
      const steered = sketches.map((sketch) => awayFrom(sketch, crowd));
      keys.push(...(await find(steered, share)));
    }
    return entriesOf(gallery, [...new Set([...keys, ...alsoKeys])]);
  };
}

/** Layouts are read on first use, and each probe's are sought once, whatever scales it is tried at. */
export function keysByLayout({ place, db }: Gallery): NonNullable<Index['byLayout']> {
  let finder: Promise<Finder> | undefined;
  return perSurface(async (probe) => {
    finder ??= place.engine.finder(db, 'layouts');
    return (await finder)(possibleLayouts(probe), LAYOUTS_OFFERED);
  });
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
  for (let first = 0; first < keys.length; first += VALUES_PER_QUERY) {
    const query = scansWith(db, ['signature']).where('scans.key', 'in', keys.slice(first, first + VALUES_PER_QUERY));
    for (const { key, id, signature } of await query.execute()) if (signature) entries.push({ key, id, signature });
  }
  return entries;
}
