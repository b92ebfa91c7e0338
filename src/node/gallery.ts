import { ShapeprintError } from '../errors.js';
import type { GalleryCopy } from '../gallery/copy.js';
import type { Gallery, Identity } from '../gallery/gallery.js';
import type { GalleryCheck } from '../gallery/inspect.js';
import type { Search } from '../gallery/search.js';
import type { RunOptions } from './pool.js';

export const DEFAULT_GALLERY = 'shapeprint.db';

export interface GalleryOptions {
  /** The gallery's file or `postgres://` URL; `shapeprint.db` by default. */
  gallery?: string;
}

/** The database code loads on first use: it takes longer to load than two scans take to compare. */
export const galleries = () => import('../gallery/open.js');

export const openGallery = async ({ gallery = DEFAULT_GALLERY }: GalleryOptions): Promise<Gallery> =>
  (await galleries()).openGallery(gallery);

/** Brings a gallery's caches up to date after a change, or after one that was cut short. */
export async function refreshCaches(opened: Gallery, options: RunOptions): Promise<void> {
  const { refresh } = await import('./refresh.js');
  try {
    await refresh(opened, options);
  } catch (thrown) {
    if (!(thrown instanceof ShapeprintError) || thrown.code === 'unreachable') throw thrown;
    // Nothing is lost but time: a search works out what is missing.
    options.onWarning?.(`${thrown.message} Its index is out of date, so searches will start slowly.`);
  }
}

export async function openSearch(options: GalleryOptions): Promise<Search> {
  const { searchOf } = await import('../gallery/search.js');
  return searchOf(await openGallery(options));
}

export function checkId(id: string): string {
  if (id === '') throw new ShapeprintError('bad-option', 'the id is empty.');
  if (/\p{Cc}/u.test(id)) throw new ShapeprintError('bad-option', 'an id cannot hold control characters.');
  return id;
}

/** The method of a gallery's Siamese matcher, which decides the files that it takes. */
export const methodOfGallery = async (options: GalleryOptions): Promise<string | undefined> =>
  (await (await openSearch(options)).siamese())?.settings.method;

export const noOwnScore = (): ShapeprintError =>
  new ShapeprintError(
    'bad-option',
    '--own-score needs a gallery whose model is of the pointnet, elm or landmarks method.',
  );

export const gallery = {
  /** The enrolled identities, in order of id. */
  async list(options: GalleryOptions = {}): Promise<Identity[]> {
    return (await openGallery(options)).identities();
  },

  /** Changes an identity's id to one that is not enrolled yet. */
  async rename(id: string, to: string, options: GalleryOptions = {}): Promise<Identity> {
    return (await openGallery(options)).rename(id.normalize(), checkId(to.trim().normalize()));
  },

  /** Erases identities, and returns what they were. If one of them is not enrolled, none is removed. */
  async remove(ids: string | string[], options: GalleryOptions & RunOptions = {}): Promise<Identity[]> {
    const opened = await openGallery(options);
    const removed = await opened.remove([ids].flat().map((id) => id.normalize()));
    await refreshCaches(opened, options);
    return removed;
  },

  /** Reads all of a gallery and lists what is damaged. */
  async check(options: GalleryOptions & RunOptions = {}): Promise<GalleryCheck> {
    return (await import('./gallery-upkeep.js')).check(options);
  },

  /** Copies a gallery into a new gallery file, which appears only once it is whole. */
  async export(file: string, options: GalleryOptions & RunOptions = {}): Promise<GalleryCopy> {
    return (await import('./gallery-upkeep.js')).exportTo(file, options);
  },

  /** Adds all that another gallery holds, be it an export, any gallery file or a URL. */
  async import(source: string, options: GalleryOptions & RunOptions = {}): Promise<GalleryCopy> {
    return (await import('./gallery-upkeep.js')).importFrom(source, options);
  },
};
