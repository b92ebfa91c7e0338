import type { GalleryCopy } from '../gallery/copy.ts';
import type { Identity } from '../gallery/gallery.ts';
import type { GalleryCheck } from '../gallery/inspect.ts';
import { checkId, type GalleryOptions, openGallery, refreshCaches } from '../node/galleries/open.ts';
import type { RunOptions } from '../node/threads/pool.ts';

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
    return (await import('../node/galleries/upkeep.ts')).check(options);
  },

  /** Copies a gallery into a new gallery file, which appears only once it is whole. */
  async export(file: string, options: GalleryOptions & RunOptions = {}): Promise<GalleryCopy> {
    return (await import('../node/galleries/upkeep.ts')).exportTo(file, options);
  },

  /** Adds all that another gallery holds, be it an export, any gallery file or a URL. */
  async import(source: string, options: GalleryOptions & RunOptions = {}): Promise<GalleryCopy> {
    return (await import('../node/galleries/upkeep.ts')).importFrom(source, options);
  },
};
