import { compose, invert, scaling, type Transform } from '../geometry/transform.js';
import { EFFORT, exactScore, type Pair, type Pose, posesByRegion, posesNear, searchPoses } from '../register/align.js';
import { isPlausible, scaleBetween } from '../surface/scale.js';
import type { Surface } from '../surface/surface.js';
import { compareFields, rigidVariation } from './compare-fields.js';
import { decodeField, fieldsOn } from './field.js';
import { likelihoodFor, sizeOf } from './signature.js';
import type { Template } from './template.js';

/** What a gallery keeps in memory of a scan. */
export interface Entry {
  /** A digest of the scan. Ties are broken by it, so that the order of enrolling changes nothing. */
  key: string;
  id: string;
  signature: Uint8Array;
  /** Its field on the index's template, if it resembles that. */
  field?: Uint8Array;
}

/** The scans that a probe is compared with. */
export interface Index {
  entries: Entry[];
  /** In place of `entries`, where they are too many to rank: about `count` that the probe is most like, and those of `alsoKeys`. */
  near?(probe: Surface, guess: number, count: number, alsoKeys: string[]): Promise<Entry[]>;
  /** The keys of the entries whose layouts are most like the probe's, the nearest first. */
  byLayout?(probe: Surface): Promise<string[]>;
  template?: Template;
  load(keys: string[]): Promise<Surface[]>;
}

/** An entry worth a closer look, with its rough poses, best first. */
export interface Lead {
  entry: Entry;
  scale: number;
  pair: Pair;
  poses: Pose[];
  /** Higher for a lead that is more likely to be right. */
  promise: number;
  /** Its pose came from the template, not from a search. */
  isPlaced: boolean;
}

export interface ShortlistOptions {
  /** The factor to try between units that are not both stated. */
  guess: number;
  /** How many ids the caller wants to list. */
  wanted: number;
  depth?: keyof typeof LIMITS;
  /** Leads from a shorter list, which are kept as they are. */
  known?: Lead[];
}

/**
 * How many entries are aligned. A whole scan's signature nearly names it, while a view's only narrows the field.
 * Those chosen by layout come on top. An entry that the template places costs a small part of a search.
 */
const LIMITS = {
  glance: { whole: 2, view: 2, placed: 2, byLayout: 0 },
  usual: { whole: 6, view: 24, placed: 32, byLayout: 3 },
  wide: { whole: 24, view: 96, placed: 96, byLayout: 16 },
};
/** A large gallery offers this many entries for each that is aligned. */
const NEARBY_FACTOR = 16;
/** With this few entries, each can have a careful search. */
const FEW = 8;
/** Where several entries hold all of a view, this favours the one that it says most about. */
const LIKELIHOOD_WEIGHT = 0.02;
/** An entry whose field leaves this many times the gap of the best is no rival to it. */
const FIELD_MARGIN = 1.7;
/** In a wide list of look-alikes, this many are also aligned region by region. */
const REALIGNED = 14;
/** Fields are compared this many at a time, to bound memory. */
const FIELD_BATCH = 512;

interface Prospect {
  entry: Entry;
  scale: number;
  ratio: number;
  /** Higher is more likely. */
  merit: number;
  /** Where the template places both, the map from the probe's surface to the entry's. */
  onto?: Transform;
}

/** The entries that the probe may show, roughly aligned, the most promising first. */
export async function shortlist(probe: Surface, index: Index, options: ShortlistOptions): Promise<Lead[]> {
  const { guess, wanted, depth = 'usual', known = [] } = options;
  const limits = LIMITS[depth];
  const nearby = NEARBY_FACTOR * Math.max(wanted, limits[probe.open ? 'view' : 'whole']);
  const keysByLayout = async () => (await index.byLayout?.(probe)) ?? [];
  const entries = (await index.near?.(probe, guess, nearby, await keysByLayout())) ?? index.entries;
  const all = entries.flatMap((entry): Prospect[] => {
    const size = sizeOf(entry.signature);
    const scale = scaleBetween(probe, size, guess);
    if (scale === undefined) return [];
    const ratio = (probe.radius * scale) / size.radius;
    return guess === 1 || isPlausible(ratio, probe.open) ? [{ entry, scale, ratio, merit: 0 }] : [];
  });
  const placed = index.template && all.length > 1 ? byField(probe, index.template, all, guess) : [];
  const placedChosen = take(placed, depth === 'usual' ? contenders(placed) : limits.placed, wanted);
  // A probe of the template's kind is seldom of an entry that is not. A wide list does not trust the template alone.
  const unplaced = placed.length && depth !== 'wide' ? all.filter(({ entry }) => !entry.field) : all;
  const limit = limits[probe.open && !placed.length ? 'view' : 'whole'];
  const signed = bySignature(probe, unplaced);
  const searchedChosen = take(signed, limit, wanted - placed.length);
  if (placed.length === 0 && searchedChosen.length < signed.length) {
    const laidOut = inOrderOf(await keysByLayout(), signed).slice(0, limits.byLayout);
    searchedChosen.push(...laidOut.filter((prospect) => !searchedChosen.includes(prospect)));
  }
  const isKnown = ({ entry, onto }: Prospect): boolean =>
    known.some((lead) => lead.entry.key === entry.key && lead.entry.id === entry.id && lead.isPlaced === Boolean(onto));
  const chosen = [...placedChosen, ...searchedChosen].filter((prospect) => !isKnown(prospect));

  const references = await index.load(chosen.map(({ entry }) => entry.key));
  const effort = all.length <= FEW && probe.open ? EFFORT.careful : EFFORT.quick;
  const bestLikelihood = searchedChosen[0]?.merit ?? 0;
  const leads = chosen.map(({ entry, scale, ratio, merit, onto }, i) => {
    const pair = { probe, reference: references[i], ratio };
    const searched = onto ? [] : searchPoses(pair, effort);
    // Among leads that the template places, all are scored as those are.
    const start = onto ? compose(onto, scaling(1 / ratio)) : searched[0].motion;
    const poses = placed.length ? posesNear(pair, start) : searched;
    const promise = placed.length
      ? poses[0].score
      : exactScore(pair, poses) + LIKELIHOOD_WEIGHT * (merit - bestLikelihood);
    return { entry, scale, pair, poses, promise, isPlaced: Boolean(onto) };
  });
  const ranked = byPromise([...known, ...leads]);
  return depth === 'wide' && placed.length ? byPromise(ranked.map(realigned)) : ranked;
}

const byPromise = (leads: Lead[]): Lead[] => leads.sort((a, b) => b.promise - a.promise);

function realigned(lead: Lead, rank: number): Lead {
  if (rank >= REALIGNED || !lead.pair.reference.open) return lead;
  const poses = posesByRegion(lead.pair, lead.poses[0].motion);
  return { ...lead, poses, promise: poses[0].score };
}

/** How many placed prospects to align: where one's field stands out, the rest have no chance. */
function contenders(placed: Prospect[]): number {
  const least = placed.reduce((best, { merit }) => Math.min(best, -merit), Infinity);
  return Math.min(LIMITS.usual.placed, placed.filter(({ merit }) => -merit < FIELD_MARGIN * least).length);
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

function byField(probe: Surface, { surface, head }: Template, prospects: Prospect[], guess: number): Prospect[] {
  const members = prospects.filter(({ entry }) => entry.field);
  const readings = members.length ? fieldsOn(surface, probe, guess) : [];
  const variation = head?.variation ?? rigidVariation(surface);
  const placed: Prospect[] = [];
  for (let first = 0; readings.length && first < members.length; first += FIELD_BATCH) {
    const batch = members.slice(first, first + FIELD_BATCH);
    const fields = batch.map(({ entry }) => decodeField(entry.field as Uint8Array));
    const heights = fields.map((field) => field.heights);
    const gaps = readings.map((reading) => compareFields(reading.heights, heights, variation).gaps);
    batch.forEach((member, row) => {
      const best = gaps.reduce((leader, each, at) => (each[row] < gaps[leader][row] ? at : leader), 0);
      const onto = compose(invert(fields[row].onto), readings[best].onto);
      placed.push({ ...member, merit: -gaps[best][row], onto });
    });
  }
  return placed;
}
