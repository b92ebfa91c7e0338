import { signatureOf } from '../match/signature.js';
import { METHOD_VERSION } from '../match/version.js';
import type { Gallery } from './gallery.js';
import { readSurface } from './search.js';

/** Remakes from the stored surfaces what an older matcher derived from them. Its threshold no longer applies. */
export async function upgradeCaches(gallery: Gallery): Promise<void> {
  await gallery.change(async (within) => {
    const { db } = within;
    if ((await within.state()).method === METHOD_VERSION) return;
    for (const { key } of await db.selectFrom('surfaces').select('key').execute()) {
      const signature = signatureOf(await readSurface(within, key));
      await db.updateTable('signatures').set({ signature }).where('key', '=', key).execute();
    }
    await db.deleteFrom('fields').execute();
    await db.deleteFrom('attachments').where('name', '=', 'template').execute();
    await db.updateTable('shapeprint').set({ method: METHOD_VERSION, threshold: null }).execute();
  });
}
