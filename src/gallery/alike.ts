// The search for similar shapes: the database picks scans by their sketches, and only those descriptors are ranked.
import { type Described, decodeDescriptor, likenessSketch, mostAlike, type Neighbour } from '../retrieve/likeness.ts';
import { sizeOf } from '../retrieve/signature.ts';
import type { Gallery } from './gallery.ts';
import { scalesIn, scansOf } from './nearby.ts';

/** How many scans are ranked at least, and how many scans and ids for each id that is wanted. */
const RANKED = { least: 256, scans: 16, ids: 4 };

export type AlikeFinder = (probe: Described, top: number) => Promise<Neighbour[]>;

export async function alikeFinder(gallery: Gallery): Promise<AlikeFinder> {
  // This refuses a gallery that is empty, or of landmarks.
  const [{ key }] = await gallery.all(gallery.db.selectFrom('scans').select('key').limit(1));
  if ((await gallery.surfaceKeys(1)).length === 0) await gallery.surface(key);
  const [find, scalesOf] = [await gallery.place.engine.finder(gallery.db, 'likenesses'), await scalesIn(gallery)];
  return async (probe, top) => {
    const { descriptor, size } = probe;
    const radii = size ? scalesOf(size, 1).map((scale) => scale * size.radius) : [undefined];
    const sketches = radii.map((radius) => likenessSketch(descriptor, radius));
    // A few ids may hold all the nearest scans.
    for (let count = Math.max(RANKED.least, RANKED.scans * top); ; count *= 4) {
      const keys = await find(sketches, count);
      const rows = await scansOf(gallery, size ? ['descriptor', 'signature'] : ['descriptor'], keys);
      const entries = rows.flatMap(({ id, descriptor, signature }) =>
        descriptor
          ? { id, descriptor: decodeDescriptor(descriptor), size: signature ? sizeOf(signature) : undefined }
          : [],
      );
      const ids = new Set(entries.map(({ id }) => id));
      if (ids.size >= RANKED.ids * top || keys.length < count) return mostAlike(probe, entries, top);
    }
  };
}
