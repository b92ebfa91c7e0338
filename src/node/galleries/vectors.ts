import { ShapeprintError } from '../../errors.ts';
import type { Gallery } from '../../gallery/gallery.ts';
import type { Search } from '../../gallery/search.ts';
import { readVectors, type StoredVector, storeVectors } from '../../gallery/vectors.ts';
import { type Described, packedVector, unpackVector } from '../../retrieve/likeness.ts';
import { decodeSurface, encodeSurface } from '../../surface/codec.ts';
import { prepareReference } from '../../surface/readings.ts';
import type { ShapeWork } from '../threads/map-shapes.ts';
import { mapInOrder, type RunOptions } from '../threads/pool.ts';
import { defineTask, type Work } from '../threads/task.ts';
import { openGallery } from './open.ts';

/** Few enough that other writers hardly wait. */
const VECTORS_PER_COMMIT = 500;

const described = new WeakMap<Search, Described[]>();

/** Every scan's descriptor. The first search for similar shapes makes them, so other galleries never pay for them. */
export async function describedEntries(search: Search, options: RunOptions): Promise<Described[]> {
  const kept = described.get(search);
  if (kept) return kept;
  const rows = await readVectors(search.gallery);
  const missing = new Set(rows.filter(({ vector }) => !vector).map(({ key }) => key));
  const made = await makeVectors(search.gallery, [...missing], options);
  const entries = rows.map(({ id, key, vector }) => ({
    id,
    vector: unpackVector(vector ?? (made.get(key) as Uint8Array)),
  }));
  described.set(search, entries);
  return entries;
}

async function makeVectors(gallery: Gallery, keys: string[], options: RunOptions): Promise<Map<string, Uint8Array>> {
  const task = storedVectorTask(gallery.place.address, 'indexing');
  const made = new Map<string, Uint8Array>();
  const unstored: StoredVector[] = [];
  let isWritable = true;
  for await (const { key, vector } of mapInOrder(task, keys, options)) {
    made.set(key, vector);
    if (unstored.push({ key, vector }) < VECTORS_PER_COMMIT && made.size < keys.length) continue;
    const batch = unstored.splice(0);
    if (isWritable) isWritable = await keep(gallery, batch, options);
  }
  return made;
}

async function keep(gallery: Gallery, vectors: StoredVector[], { onWarning }: RunOptions): Promise<boolean> {
  try {
    await storeVectors(gallery, vectors);
    return true;
  } catch (thrown) {
    if (!(thrown instanceof ShapeprintError)) throw thrown;
    onWarning?.(`${thrown.message} Its descriptors are not kept, so the next search will start slowly too.`);
    return false;
  }
}

const storedVectorTask = defineTask(import.meta.url, async (path: string): Promise<Work<string, StoredVector>> => {
  const gallery = await openGallery({ gallery: path });
  return async (key) => ({ key, vector: packedVector(await gallery.surface(key)) });
});

/** A probe takes the way of an enrolled scan, so that the same file has the same descriptor on both sides. */
export const probeVectorTask = defineTask(
  import.meta.url,
  (options: { seed?: number }): ShapeWork<{ vector: Uint8Array }> =>
    ({ shape }) => ({ vector: packedVector(decodeSurface(encodeSurface(prepareReference(shape, options)))) }),
);
