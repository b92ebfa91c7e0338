import { signatureOf } from '../match/signature.js';
import { METHOD_VERSION } from '../match/version.js';
import type { Gallery } from './gallery.js';

/** Remakes from the stored surfaces what an older matcher derived from them. Its threshold no longer applies. */
export async function upgradeCaches(gallery: Gallery): Promise<void> {
  await gallery.change(async (within) => {
    const { db } = within;
    if ((await within.state()).method === METHOD_VERSION) return;
    for (const { key } of await within.surfaceKeys()) {
      const signature = signatureOf(await within.surface(key));
      for (const cache of ['signatures', 'sketches'] as const)
        await db.deleteFrom(cache).where('key', '=', key).execute();
      await within.storeSignature(key, signature);
    }
    await within.dropTemplate();
    await db.updateTable('shapeprint').set({ method: METHOD_VERSION, threshold: null }).execute();
  });
}
