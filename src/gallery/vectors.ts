import { ShapeprintError } from '../errors.ts';
import { VECTOR_RECIPE } from '../retrieve/likeness.ts';
import { checksumOf } from './checksum.ts';
import type { Gallery } from './gallery.ts';
import { asBytes } from './schema.ts';

export interface StoredVector {
  key: string;
  vector: Uint8Array;
}

/** Each scan in order of id, with its vector if one is stored that this release would make. */
export async function readVectors({ db, name }: Gallery): Promise<{ id: string; key: string; vector?: Uint8Array }[]> {
  const rows = await db
    .selectFrom('scans')
    .leftJoin('vectors', (join) => join.onRef('vectors.key', '=', 'scans.key').on('recipe', '=', VECTOR_RECIPE))
    .select(['id', 'scans.key', 'vector'])
    .orderBy('id')
    .execute();
  if (rows.length === 0) throw new ShapeprintError('bad-gallery', `${name}: nothing is enrolled.`);
  return rows.map(({ id, key, vector }) => ({ id, key, vector: vector ? asBytes(vector) : undefined }));
}

/** Stores vectors, except those whose scan has gone meanwhile. */
export function storeVectors(gallery: Gallery, vectors: StoredVector[]): Promise<void> {
  return gallery.change(async (within) => {
    for (const { key, vector } of vectors) {
      if ((await within.idsOf(key)).length === 0) continue;
      const row = { vector, recipe: VECTOR_RECIPE, checksum: checksumOf(vector) };
      await within.db
        .insertInto('vectors')
        .values({ key, ...row })
        .onConflict((conflict) => conflict.column('key').doUpdateSet(row))
        .execute();
    }
  });
}
