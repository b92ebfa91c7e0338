import { createHash } from 'node:crypto';
import { ShapeprintError } from '../errors.ts';
import { checksumOf } from './checksum.ts';
import type { Gallery } from './gallery.ts';

/** A trained matcher's file. The default kind takes the template's place, and a Siamese one stands beside it. */
export interface MatcherFile {
  name: 'model' | 'siamese';
  content: Uint8Array;
}

const heldBy = ({ db }: Gallery) =>
  db.selectFrom('attachments').select('source').where('name', '!=', 'template').executeTakeFirst();

/** Gives a gallery its trained matcher. It keeps one for good, so that its scores and its threshold keep their meaning. */
export async function keepModel(gallery: Gallery, model: MatcherFile): Promise<void> {
  const source = createHash('sha256').update(model.content).digest('hex');
  if ((await heldBy(gallery))?.source === source) return;
  await gallery.change(async (within) => {
    const refuse = (cause: string) =>
      new ShapeprintError('bad-model', `${gallery.name}: ${cause} Enroll into a new one.`);
    const held = await heldBy(within);
    if (held?.source === source) return;
    if (held) throw refuse('this gallery has another model.');
    if (model.name === 'siamese' && (await within.holdsMoreThan(0))) {
      throw refuse("this model must see each scan's file, and the gallery has scans already.");
    }
    await within.dropTemplate();
    await within.db
      .insertInto('attachments')
      .values({ ...model, source, checksum: checksumOf(model.content) })
      .execute();
    await within.db.updateTable('shapeprint').set({ threshold: null }).execute();
  });
}
