import { ShapeprintError } from '../errors.ts';
import type { GalleryCopy } from '../gallery/copy.ts';
import type { Identity, Scan } from '../gallery/gallery.ts';
import type { GalleryCheck } from '../gallery/inspect.ts';
import { checkId, type GalleryOptions, openGallery, refreshCaches } from '../node/galleries/open.ts';
import type { RunOptions } from '../node/threads/pool.ts';

export interface RemoveOptions extends GalleryOptions, RunOptions {
  /** Only these scans of the identity, each by the `scan` or the `file` that `gallery.scans` gives. */
  scan?: string | string[];
}

const normalised = (ids: string | string[]): string[] => [ids].flat().map((id) => id.normalize());

export const gallery = {
  /** The enrolled identities, in order of id. */
  async list(options: GalleryOptions = {}): Promise<Identity[]> {
    return (await openGallery(options)).identities();
  },

  /** The scans of some identities, or of all, in order of id. */
  async scans(ids: string | string[] = [], options: GalleryOptions = {}): Promise<Scan[]> {
    return (await openGallery(options)).scans(normalised(ids));
  },

  /** Changes an identity's id to one that is not enrolled yet. */
  async rename(id: string, to: string, options: GalleryOptions = {}): Promise<Identity> {
    return (await openGallery(options)).rename(id.normalize(), checkId(to.trim().normalize()));
  },

  /** Erases identities, or some scans of one, and returns how many scans each lost. If one is not enrolled, none is removed. */
  async remove(ids: string | string[], options: RemoveOptions = {}): Promise<Identity[]> {
    const [all, { scan }] = [normalised(ids), options];
    if (scan !== undefined && all.length !== 1) throw new ShapeprintError('bad-option', '--scan needs exactly one id.');
    const opened = await openGallery(options);
    const removed = scan === undefined ? await opened.remove(all) : [await opened.removeScans(all[0], [scan].flat())];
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
