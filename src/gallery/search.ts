import { LRUCache } from 'lru-cache';
import type { SiameseModel } from '../published/siamese/head.ts';
import type { Entry, Index } from '../retrieve/shortlist.ts';
import { SEEDS, type Template } from '../retrieve/template.ts';
import type { Surface } from '../surface/surface.ts';
import { type AlikeFinder, alikeFinder } from './alike.ts';
import { scansWith, signatureFor } from './derived.ts';
import type { Gallery } from './gallery.ts';
import { keysByLayout, keysByRelief, nearbyEntries } from './nearby.ts';
import type { Database } from './schema.ts';
import { type Coded, storedCodes, storedSiamese } from './siamese.ts';
import { keysWithoutRelief, measureRelief, storedTemplate, templateFor, templateIn } from './template.ts';

/** With its search structures a surface takes about 1 MB, in each thread that uses it. */
const SURFACES_KEPT = 256;
/** Up to this many scans, every signature is ranked for each probe. */
export const RANKED_WHOLE = 4096;

/** What the matcher reads of one revision of a gallery. It reads each part when that is first needed. */
export class Search {
  private readonly surfaces = new LRUCache<string, Surface>({ max: SURFACES_KEPT });
  private listed?: Index;
  private narrowed?: Index;
  private trained?: Promise<Template | undefined>;
  private learned?: Promise<SiameseModel | undefined>;
  private likened?: Promise<AlikeFinder>;
  private coded?: Promise<Coded[]>;

  readonly gallery: Gallery;
  readonly revision: string;
  /** The calibrated threshold, if there is one. */
  readonly threshold: number | undefined;

  constructor(gallery: Gallery, revision: string, threshold: number | undefined) {
    this.gallery = gallery;
    this.revision = revision;
    this.threshold = threshold;
  }

  async load(keys: string[]): Promise<Surface[]> {
    const loaded: Surface[] = [];
    for (const key of keys) {
      const surface = this.surfaces.get(key) ?? (await this.gallery.surface(key));
      this.surfaces.set(key, surface);
      loaded.push(surface);
    }
    return loaded;
  }

  /** The trained matcher, if the gallery has one. */
  model(): Promise<Template | undefined> {
    this.trained ??= storedTemplate(this.gallery).then((stored) =>
      stored.name === 'model' ? templateIn(stored, this.gallery) : undefined,
    );
    return this.trained;
  }

  siamese(): Promise<SiameseModel | undefined> {
    this.learned ??= storedSiamese(this.gallery);
    return this.learned;
  }

  codes(): Promise<Coded[]> {
    this.coded ??= storedCodes(this.gallery);
    return this.coded;
  }

  alike(): Promise<AlikeFinder> {
    this.likened ??= alikeFinder(this.gallery);
    return this.likened;
  }

  /** The index for a search of all entries. In a large gallery it reads only those that a probe is near. */
  async searchIndex(): Promise<Index> {
    this.narrowed ??= await this.nearbyIndex();
    return this.narrowed ?? this.index();
  }

  private async nearbyIndex(): Promise<Index | undefined> {
    const { gallery } = this;
    if (!(await gallery.holdsMoreThan(RANKED_WHOLE))) return undefined;
    const stored = await storedTemplate(gallery);
    const wanted = await templateFor(gallery, await gallery.surfaceKeys(SEEDS), stored);
    const template = await templateIn(wanted, gallery);
    // Reliefs that no writer has stored yet can only be worked out for the whole list.
    if (template && (wanted !== stored || (await keysWithoutRelief(gallery)).length > 0)) return undefined;
    const nearReliefs = template && (await keysByRelief(gallery, template));
    return {
      entries: [],
      near: await nearbyEntries(gallery, template && { template, source: stored.source }),
      template,
      nearReliefs,
      ...this.lookups(),
    };
  }

  /** The index that lists every entry. */
  async index(): Promise<Index> {
    this.listed ??= { ...(await readEntries(this.gallery)), ...this.lookups() };
    return this.listed;
  }

  private lookups(): Pick<Index, 'byLayout' | 'load'> {
    return { byLayout: keysByLayout(this.gallery), load: (keys) => this.load(keys) };
  }
}

/** Works out in memory whatever caches a writer has not yet stored, so that answers never depend on their state. */
async function readEntries(gallery: Gallery): Promise<Omit<Index, 'load'>> {
  const stored = await storedTemplate(gallery);
  const rows = await gallery.all(scansWith(gallery.db, ['signature', 'relief']).orderBy('scans.key').orderBy('id'));
  if ((await storedTemplate(gallery)).source !== stored.source) return readEntries(gallery);
  const wanted = await templateFor(gallery, rows, stored);
  const template = await templateIn(wanted, gallery);
  const entries: Entry[] = [];
  for (const { key, id, relief: kept, ...row } of rows) {
    const signature = row.signature ?? signatureFor(await gallery.surface(key));
    const relief = template && (kept && wanted === stored ? kept : await measureRelief(gallery, key, template));
    entries.push({ key, id, signature, relief: relief?.length ? relief : undefined });
  }
  return { entries, template };
}

const latest = new WeakMap<Database, Search>();

/** The search over a gallery as it is now. It is reused, with all it has read, until the gallery changes. */
export async function searchOf(gallery: Gallery): Promise<Search> {
  const { revision, threshold } = await gallery.state();
  const kept = latest.get(gallery.db);
  const search = kept?.revision === revision ? kept : new Search(gallery, revision, threshold ?? undefined);
  latest.set(gallery.db, search);
  return search;
}
