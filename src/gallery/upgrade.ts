import { METHOD_VERSION } from '../recognise/version.ts';
import { cachesOf, DERIVED, storeDerived } from './derived.ts';
import type { Engine } from './engine.ts';
import type { Gallery } from './gallery.ts';
import { inspectScans } from './inspect.ts';
import { addMeshesAndOrigins, createDerived, type Database, FORMAT_VERSION } from './schema.ts';

/** Brings an older gallery up to date in one transaction. */
export async function upgrade(gallery: Gallery): Promise<void> {
  await gallery.change(async (within) => {
    const { db } = within;
    const { format, method } = await within.state();
    if (format === FORMAT_VERSION && method === METHOD_VERSION) return;
    if (format < 2) await createDerived(db, within.place.engine, 'layout');
    if (format < 3) await toFormat3(db, within.place.engine);
    if (format < 3 || method < METHOD_VERSION) await rebuildCaches(within);
    await db.updateTable('shapeprint').set({ format: FORMAT_VERSION, method: METHOD_VERSION }).execute();
    if (method === METHOD_VERSION) return;
    // Scores mean something else now.
    await within.dropTemplate();
    await db.updateTable('shapeprint').set({ threshold: null }).execute();
  });
}

async function toFormat3(db: Database, engine: Engine): Promise<void> {
  await addMeshesAndOrigins(db, engine);
  // It had another column, and held only what a search had made.
  await db.schema.dropTable(DERIVED.descriptor.table).execute();
  for (const kind of ['descriptor', 'likeness', 'reliefSketch'] as const) await createDerived(db, engine, kind);
}

async function rebuildCaches(gallery: Gallery): Promise<void> {
  for await (const batch of inspectScans(gallery)) {
    // A damaged scan stays as it is, for `check` to name.
    for (const { key, surface } of batch) if (surface) await storeDerived(gallery, key, cachesOf(surface));
  }
}
