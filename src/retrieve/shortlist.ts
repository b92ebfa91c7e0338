import { compose, invert, type Transform } from '../geometry/transform.ts';
import { isPlausible, scaleBetween } from '../surface/scale.ts';
import type { Surface } from '../surface/surface.ts';
import { compareReliefs } from './compare-reliefs.ts';
import { decodeRelief, type Relief, reliefsOn } from './relief.ts';
import { likelihoodFor, sizeOf } from './signature.ts';
import { type Template, variationOf } from './template.ts';

/** What a gallery keeps in memory of a scan. */
export interface Entry {
  /** A digest of the scan. Ties are broken by it, so that the order of enrolling changes nothing. */
  key: string;
  id: string;
  signature: Uint8Array;
  /** Its relief on the index's template, if it resembles that. */
  relief?: Uint8Array;
}

/** The scans that a probe is compared with. */
export interface Index {
  entries: Entry[];
  /** In place of `entries`, where they are too many to rank: about `count` that the probe is most like, and those of `alsoKeys`. */
  near?(probe: Surface, guess: number, count: number, alsoKeys: string[]): Promise<Entry[]>;
  /** The keys of the entries whose layouts are most like the probe's, the nearest first. */
  byLayout?(probe: Surface): Promise<string[]>;
  template?: Template;
  /** Beside `near`: the keys of about `count` entries whose reliefs are most like any of these. */
  nearReliefs?(reliefs: Relief[], count: number): Promise<string[]>;
  load(keys: string[]): Promise<Surface[]>;
}

/** An entry that is worth aligning. */
export interface Prospect {
  entry: Entry;
  /** The factor from the probe's units to the entry's. */
  scale: number;
  /** The probe's radius in units of the entry's. */
  ratio: number;
  /** Higher is more likely. */
  merit: number;
  /** Where the template places both, the map from the probe's surface to the entry's. */
  onto?: Transform;
}

export interface Shortlist {
  prospects: Prospect[];
  /** The probe resembles the gallery's template. */
  isOfKind: boolean;
}

export interface ShortlistOptions {
  /** The factor to try between units that are not both stated. */
  guess: number;
  /** How many ids the caller wants to list. */
  wanted: number;
  depth?: keyof typeof LIMITS;
  /** Those of a shorter list, which are not offered again. */
  known?: Prospect[];
}

/**
 * How many entries are aligned. A whole scan's signature nearly names it, while a view's only narrows the relief.
 * Those chosen by layout come on top. An entry that the template places costs a small part of a search.
 * `reliefs` is how many a large gallery offers to the template.
 */
const LIMITS = {
  glance: { whole: 2, view: 2, placed: 2, byLayout: 0, reliefs: 32 },
  usual: { whole: 6, view: 24, placed: 32, byLayout: 3, reliefs: 512 },
  wide: { whole: 24, view: 96, placed: 96, byLayout: 16, reliefs: 4096 },
};
/** A large gallery offers this many entries for each that is aligned. */
const NEARBY_FACTOR = 16;
/** An entry whose relief leaves this many times the gap of the best is no rival to it. */
const RELIEF_MARGIN = 1.7;
/** Reliefs are compared this many at a time, to bound memory. */
const RELIEF_BATCH = 512;

/** The entries that the probe may show. */
export async function shortlist(probe: Surface, index: Index, options: ShortlistOptions): Promise<Shortlist> {
  const { guess, wanted, depth = 'usual', known = [] } = options;
  const limits = LIMITS[depth];
  const nearby = NEARBY_FACTOR * Math.max(wanted, limits[probe.open ? 'view' : 'whole']);
  const keysByLayout = async () => (await index.byLayout?.(probe)) ?? [];
  let readings: Relief[] | undefined;
  const laid = () => (readings ??= index.template ? reliefsOn(index.template.surface, probe, guess) : []);
  const keysByRelief = (await index.nearReliefs?.(laid(), Math.max(NEARBY_FACTOR * wanted, limits.reliefs))) ?? [];
  const entries =
    (await index.near?.(probe, guess, nearby, [...(await keysByLayout()), ...keysByRelief])) ?? index.entries;
  const all = entries.flatMap((entry): Prospect[] => {
    const size = sizeOf(entry.signature);
    const scale = scaleBetween(probe, size, guess);
    if (scale === undefined) return [];
    const ratio = (probe.radius * scale) / size.radius;
    return guess === 1 || isPlausible(ratio, probe.open) ? [{ entry, scale, ratio, merit: 0 }] : [];
  });
  const placed = index.template && all.length > 1 ? byRelief(laid, index.template, all) : [];
  const placedChosen = take(placed, depth === 'usual' ? contenders(placed) : limits.placed, wanted);
  // A probe of the template's kind is seldom of an entry that is not. A wide list does not trust the template alone.
  const unplaced = placed.length && depth !== 'wide' ? all.filter(({ entry }) => !entry.relief) : all;
  const limit = limits[probe.open && !placed.length ? 'view' : 'whole'];
  const signed = bySignature(probe, unplaced);
  const searchedChosen = take(signed, limit, wanted - placed.length);
  if (placed.length === 0 && searchedChosen.length < signed.length) {
    const laidOut = inOrderOf(await keysByLayout(), signed).slice(0, limits.byLayout);
    searchedChosen.push(...laidOut.filter((prospect) => !searchedChosen.includes(prospect)));
  }
  const isKnown = ({ entry, onto }: Prospect): boolean =>
    known.some((each) => each.entry.key === entry.key && each.entry.id === entry.id && !each.onto === !onto);
  const prospects = [...placedChosen, ...searchedChosen].filter((prospect) => !isKnown(prospect));
  return { prospects, isOfKind: placed.length > 0 };
}

/** How many placed prospects to align: where one's relief stands out, the rest have no chance. */
function contenders(placed: Prospect[]): number {
  const least = placed.reduce((best, { merit }) => Math.min(best, -merit), Infinity);
  return Math.min(LIMITS.usual.placed, placed.filter(({ merit }) => -merit < RELIEF_MARGIN * least).length);
}

/** The best `limit` prospects, and as many more as it takes to have `wanted` ids. */
function take(prospects: Prospect[], limit: number, wanted: number): Prospect[] {
  const ids = new Set<string>();
  return prospects
    .sort((a, b) => b.merit - a.merit || (a.entry.key + a.entry.id < b.entry.key + b.entry.id ? -1 : 1))
    .filter(({ entry: { id } }, rank) => (rank < limit || (ids.size < wanted && !ids.has(id))) && ids.add(id));
}

/** The prospects of these keys, in their order. */
function inOrderOf(keys: string[], prospects: Prospect[]): Prospect[] {
  const places = new Map(keys.map((key, place) => [key, place]));
  const placeOf = ({ entry }: Prospect): number => places.get(entry.key) ?? -1;
  return prospects.filter((prospect) => placeOf(prospect) >= 0).sort((a, b) => placeOf(a) - placeOf(b));
}

function bySignature(probe: Surface, prospects: Prospect[]): Prospect[] {
  if (prospects.length < 2) return prospects;
  const likelihood = likelihoodFor(probe);
  return prospects.map((prospect) => ({ ...prospect, merit: likelihood(prospect.entry.signature, prospect.ratio) }));
}

function byRelief(laid: () => Relief[], template: Template, prospects: Prospect[]): Prospect[] {
  const members = prospects.filter(({ entry }) => entry.relief);
  const readings = members.length ? laid() : [];
  const variation = variationOf(template);
  const placed: Prospect[] = [];
  for (let first = 0; readings.length && first < members.length; first += RELIEF_BATCH) {
    const batch = members.slice(first, first + RELIEF_BATCH);
    const reliefs = batch.map(({ entry }) => decodeRelief(entry.relief as Uint8Array));
    const heights = reliefs.map((relief) => relief.heights);
    const gaps = readings.map((reading) => compareReliefs(reading.heights, heights, variation).gaps);
    batch.forEach((member, row) => {
      const best = gaps.reduce((leader, each, at) => (each[row] < gaps[leader][row] ? at : leader), 0);
      const onto = compose(invert(reliefs[row].onto), readings[best].onto);
      placed.push({ ...member, merit: -gaps[best][row], onto });
    });
  }
  return placed;
}
