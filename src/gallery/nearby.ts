// The searches that the database does: by layout, and in a large gallery by sketch, to choose the entries to rank.

import { METRES_PER_UNIT, type Unit } from '../geometry/shape.ts';
import { possibleLayouts } from '../retrieve/layout.ts';
import { reliefSketch } from '../retrieve/relief-sketch.ts';
import type { Entry, Index } from '../retrieve/shortlist.ts';
import { awayFrom, sketchOf } from '../retrieve/sketch.ts';
import type { Template } from '../retrieve/template.ts';
import { perSurface } from '../surface/derived.ts';
import { type Size, scaleBetween } from '../surface/scale.ts';
import { type Kind, type ScanWith, scansWith, signatureFor } from './derived.ts';
import type { Finder } from './engine.ts';
import type { Gallery } from './gallery.ts';
import { VALUES_PER_QUERY } from './schema.ts';
import { measureRelief, storedTemplate } from './template.ts';

/** A layout has no size, so many of the nearest may be of objects too large or too small. */
const LAYOUTS_OFFERED = 64;
/** This many of the nearest stand for all that the first search found. */
const CROWD = 16;

export async function nearbyEntries(
  gallery: Gallery,
  laidOn?: { template: Template; source: string },
): Promise<NonNullable<Index['near']>> {
  const [find, scalesOf] = [await gallery.place.engine.finder(gallery.db, 'sketches'), await scalesIn(gallery)];
  return async (probe, guess, count, alsoKeys) => {
    const sketches = scalesOf(probe, guess).map((scale) => sketchOf(signatureFor(probe), scale));
    if (sketches.length === 0) return [];
    const share = probe.open ? Math.ceil(count / 2) : count;
    const keys = await find(sketches, share);
    if (probe.open && keys.length > 0) {
      // One side of an object may look more like a whole large family than like the object itself.
      const crowd = (await entriesOf(gallery, keys.slice(0, CROWD))).map(({ signature }) => sketchOf(signature));
      const steered = sketches.map((sketch) => awayFrom(sketch, crowd));
      keys.push(...(await find(steered, share)));
    }
    const entries = await entriesOf(gallery, [...new Set([...keys, ...alsoKeys])]);
    if (!laidOn) return entries;
    // A writer may have made the template anew since the search began.
    const isStale = (await storedTemplate(gallery)).source !== laidOn.source;
    for (const entry of entries) {
      const relief = (!isStale && entry.relief) || (await measureRelief(gallery, entry.key, laidOn.template));
      entry.relief = relief.length > 0 ? relief : undefined;
    }
    return entries;
  };
}

export async function keysByRelief(
  { place, db }: Gallery,
  template: Template,
): Promise<NonNullable<Index['nearReliefs']>> {
  const find = await place.engine.finder(db, 'relief_sketches');
  return async (reliefs, count) =>
    reliefs.length > 0
      ? find(
          reliefs.map((relief) => reliefSketch(relief, template)),
          count,
        )
      : [];
}

/** Layouts are read on first use, and each probe's are sought once, whatever scales it is tried at. */
export function keysByLayout({ place, db }: Gallery): NonNullable<Index['byLayout']> {
  let finder: Promise<Finder> | undefined;
  return perSurface(async (probe) => {
    finder ??= place.engine.finder(db, 'layouts');
    return (await finder)(possibleLayouts(probe), LAYOUTS_OFFERED);
  });
}

/** A sketch is in its scan's own unit, so a probe is sought at each scale that takes it into one of those. */
export async function scalesIn({ db }: Gallery): Promise<(probe: Size, guess: number) => number[]> {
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
  return (probe, guess) => [...new Set(held.flatMap((unit) => scaleBetween(probe, { radius: 1, unit }, guess) ?? []))];
}

export async function scansOf<Some extends Kind>({ db }: Gallery, kinds: Some[], keys: string[]) {
  const scans: ScanWith<Some>[] = [];
  for (let first = 0; first < keys.length; first += VALUES_PER_QUERY) {
    const query = scansWith(db, kinds).where('scans.key', 'in', keys.slice(first, first + VALUES_PER_QUERY));
    for (const scan of await query.execute()) scans.push(scan);
  }
  return scans;
}

async function entriesOf(gallery: Gallery, keys: string[]): Promise<Entry[]> {
  return (await scansOf(gallery, ['signature', 'relief'], keys)).flatMap(({ key, id, signature, relief }) =>
    signature ? { key, id, signature, relief: relief ?? undefined } : [],
  );
}
