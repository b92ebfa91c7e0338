import { ShapeprintError } from '../../errors.ts';
import { scansWith } from '../../gallery/derived.ts';
import { sql } from '../../gallery/kysely.ts';
import { openGallery } from '../../gallery/open.ts';
import type { Search } from '../../gallery/search.ts';
import { type Described, packedVector, unpackVector, VECTOR_RECIPE } from '../../retrieve/likeness.ts';
import { sizeOf } from '../../retrieve/signature.ts';
import { decodeSurface, encodeSurface } from '../../surface/codec.ts';
import { prepareReference } from '../../surface/readings.ts';
import type { Size } from '../../surface/scale.ts';
import type { ShapeWork } from '../threads/map-shapes.ts';
import { mapInOrder, type RunOptions } from '../threads/pool.ts';
import { defineTask } from '../threads/task.ts';
import { inBatches } from './batches.ts';

type Keyed = Described & { key: string };

const described = new WeakMap<Search, Keyed[]>();

/** Every scan's descriptor. The first search for similar shapes makes them, so other galleries never pay for them. */
export async function describedEntries(search: Search, options: RunOptions): Promise<Keyed[]> {
  const kept = described.get(search);
  if (kept) return kept;
  const { gallery } = search;
  const isCurrent = sql`recipe = ${VECTOR_RECIPE}`.as('isCurrent');
  const rows = await gallery.all(scansWith(gallery.db, ['descriptor']).select(isCurrent).orderBy('id'));
  const missing = new Set(rows.filter(({ isCurrent }) => !isCurrent).map(({ key }) => key));
  const task = descriptorTask(gallery.place.address, 'indexing');
  const made = new Map<string, Uint8Array>();
  let isWritable = true;
  for await (const batch of inBatches(mapInOrder(task, [...missing], options))) {
    for (const { key, bytes } of batch) made.set(key, bytes);
    try {
      if (isWritable) await gallery.addDerived(batch);
    } catch (thrown) {
      if (!(thrown instanceof ShapeprintError)) throw thrown;
      options.onWarning?.(`${thrown.message} Its descriptors are not kept, so the next search will start slowly too.`);
      isWritable = false;
    }
  }
  const entries = rows.map(({ id, key, descriptor }) => ({
    id,
    key,
    vector: unpackVector(made.get(key) ?? (descriptor as Uint8Array)),
  }));
  described.set(search, entries);
  return entries;
}

/** The same entries with their sizes, which lead their signatures. */
export async function sizedEntries(search: Search, options: RunOptions): Promise<Described[]> {
  const { gallery } = search;
  const rows = await gallery.all(scansWith(gallery.db, ['signature']));
  const sizes = new Map<string, Size>();
  for (const { key, signature } of rows) {
    const { radius, unit } = signature ? sizeOf(signature) : await gallery.surface(key);
    sizes.set(key, { radius, unit });
  }
  return (await describedEntries(search, options)).map((entry) => ({ ...entry, size: sizes.get(entry.key) }));
}

const descriptorTask = defineTask(import.meta.url, async (address: string) => {
  const gallery = await openGallery(address);
  const about = { kind: 'descriptor', note: VECTOR_RECIPE } as const;
  return async (key: string) => ({ key, ...about, bytes: packedVector(await gallery.surface(key)) });
});

/** A probe takes the way of an enrolled scan, so that the same file has the same descriptor on both sides. */
export const probeVectorTask = defineTask(
  import.meta.url,
  (options: { seed?: number }): ShapeWork<{ vector: Uint8Array; size: Size }> =>
    ({ shape }) => {
      const surface = decodeSurface(encodeSurface(prepareReference(shape, options)));
      return { vector: packedVector(surface), size: { radius: surface.radius, unit: surface.unit } };
    },
);
