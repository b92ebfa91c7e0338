import { LRUCache } from 'lru-cache';
import { ShapeprintError } from '../errors.js';
import { decodeSurface } from '../match/codec.js';
import type { Index } from '../match/shortlist.js';
import type { Surface } from '../match/surface.js';
import type { Gallery } from './gallery.js';
import { asBytes, type Database } from './schema.js';

/** With its search structures a surface takes about 1 MB, in each thread that uses it. */
const SURFACES_KEPT = 256;

/** What the matcher reads of one revision of a gallery. It reads each part when that is first needed. */
export class Search {
  private readonly surfaces = new LRUCache<string, Surface>({ max: SURFACES_KEPT });
  private listed?: Index;

  constructor(
    readonly gallery: Gallery,
    readonly revision: string,
    /** The calibrated threshold, if there is one. */
    readonly threshold: number | undefined,
  ) {}

  async load(keys: string[]): Promise<Surface[]> {
    const loaded: Surface[] = [];
    for (const key of keys) {
      const surface = this.surfaces.get(key) ?? (await readSurface(this.gallery, key));
      this.surfaces.set(key, surface);
      loaded.push(surface);
    }
    return loaded;
  }

  async index(): Promise<Index> {
    if (this.listed) return this.listed;
    const rows = await this.gallery.db
      .selectFrom('scans')
      .innerJoin('signatures', 'signatures.key', 'scans.key')
      .select(['scans.key', 'id', 'signature'])
      .orderBy('scans.key')
      .orderBy('id')
      .execute();
    if (rows.length === 0) throw new ShapeprintError('bad-gallery', `${this.gallery.name}: nothing is enrolled.`);
    const entries = rows.map(({ key, id, signature }) => ({ key, id, signature: asBytes(signature) }));
    this.listed = { entries, load: (keys) => this.load(keys) };
    return this.listed;
  }
}

export async function readSurface(gallery: Gallery, key: string): Promise<Surface> {
  const bytes = await gallery.surface(key);
  try {
    return decodeSurface(bytes);
  } catch {
    const [id] = await gallery.idsOf(key);
    throw new ShapeprintError(
      'bad-gallery',
      `${gallery.name}: a scan of "${id}" is damaged. Remove it and enroll it again.`,
    );
  }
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
