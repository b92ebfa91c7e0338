import { ShapeprintError } from '../../errors.ts';
import type { Gallery } from '../../gallery/gallery.ts';
import type { Search } from '../../gallery/search.ts';
import type { RunOptions } from '../threads/pool.ts';

export const DEFAULT_GALLERY = 'shapeprint.db';

export interface GalleryOptions {
  /** The gallery's file or `postgres://` URL; `shapeprint.db` by default. */
  gallery?: string;
}

/** The database code loads on first use: it takes longer to load than two scans take to compare. */
export const galleries = () => import('../../gallery/open.ts');

export const openGallery = async ({ gallery = DEFAULT_GALLERY }: GalleryOptions): Promise<Gallery> =>
  (await galleries()).openGallery(gallery);

/** Brings a gallery's caches up to date after a change, or after one that was cut short. */
export async function refreshCaches(opened: Gallery, options: RunOptions): Promise<void> {
  const { refresh } = await import('./refresh.ts');
  try {
    await refresh(opened, options);
  } catch (thrown) {
    if (!(thrown instanceof ShapeprintError) || thrown.code === 'unreachable') throw thrown;
    // Nothing is lost but time: a search works out what is missing.
    options.onWarning?.(`${thrown.message} Its index is out of date, so searches will start slowly.`);
  }
}

export async function openSearch(options: GalleryOptions): Promise<Search> {
  const { searchOf } = await import('../../gallery/search.ts');
  return searchOf(await openGallery(options));
}

export function checkId(id: string): string {
  if (id === '') throw new ShapeprintError('bad-option', 'the id is empty.');
  if (/\p{Cc}/u.test(id)) throw new ShapeprintError('bad-option', 'an id cannot hold control characters.');
  return id;
}
