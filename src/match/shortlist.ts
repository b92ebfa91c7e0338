import { EFFORT, type Pair, type Pose, searchPoses } from './align.js';
import { isPlausible, scaleBetween } from './scale.js';
import { likelihood, pairHistogram, sizeOf } from './signature.js';
import type { Surface } from './surface.js';
import { perSurface } from './target.js';

/** What a gallery keeps in memory of a scan. */
export interface Entry {
  /** A digest of the scan. Ties are broken by it, so that the order of enrolling changes nothing. */
  key: string;
  id: string;
  signature: Uint8Array;
}

/** The scans that a probe is compared with. */
export interface Index {
  entries: Entry[];
  load(keys: string[]): Promise<Surface[]>;
}

/** An entry worth a closer look, with its rough poses, best first. */
export interface Lead {
  id: string;
  scale: number;
  pair: Pair;
  poses: Pose[];
  /** Higher for a lead that is more likely to be right. */
  promise: number;
}

export interface ShortlistOptions {
  /** The factor to try between units that are not both stated. */
  guess: number;
  /** How many ids the caller wants to list. */
  wanted: number;
  /** How many entries to align at most. */
  limit?: number;
}

/** A whole scan's signature nearly names it. A single view's only narrows the field. */
export const LIMITS = { whole: 8, view: 48, wide: 200 };
/** With this few entries, each can have a careful search. */
const FEW = 8;
/** Where several entries hold all of a view, this favours the one that it says most about. */
const LIKELIHOOD_WEIGHT = 0.02;

const histogramOf = perSurface(pairHistogram);

/** The entries that the probe may show, roughly aligned, the best first. */
export async function shortlist(probe: Surface, index: Index, options: ShortlistOptions): Promise<Lead[]> {
  const { guess, wanted, limit = probe.open ? LIMITS.view : LIMITS.whole } = options;
  const sized = index.entries.flatMap((entry) => {
    const size = sizeOf(entry.signature);
    const scale = scaleBetween(probe, size, guess);
    if (scale === undefined) return [];
    const ratio = (probe.radius * scale) / size.radius;
    return guess === 1 || isPlausible(ratio, probe.open) ? [{ ...entry, scale, ratio }] : [];
  });
  const likely = sized
    .map((entry) => ({
      ...entry,
      likelihood: sized.length > 1 ? likelihood(histogramOf(probe), entry.signature, entry.ratio) : 0,
    }))
    .sort((a, b) => b.likelihood - a.likelihood || (a.key + a.id < b.key + b.id ? -1 : 1));
  const ids = new Set<string>();
  const chosen = likely.filter(({ id }, rank) => (rank < limit || (ids.size < wanted && !ids.has(id))) && ids.add(id));
  const references = await index.load(chosen.map(({ key }) => key));
  const effort = chosen.length <= FEW && probe.open ? EFFORT.careful : EFFORT.quick;
  const leads = chosen.map(({ id, scale, ratio, likelihood }, i) => {
    const pair = { probe, reference: references[i], ratio };
    const poses = searchPoses(pair, effort);
    return { id, scale, pair, poses, promise: poses[0].score + LIKELIHOOD_WEIGHT * likelihood };
  });
  return leads.sort((a, b) => b.promise - a.promise);
}
