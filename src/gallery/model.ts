import { createHash } from 'node:crypto';
import { ShapeprintError } from '../errors.js';
import type { Gallery } from './gallery.js';
import { storedTemplate } from './template.js';

const digestOf = (model: Uint8Array): string => createHash('sha256').update(model).digest('hex');

/** Gives a gallery its trained matcher. It keeps one for good, so that its scores and its threshold keep their meaning. */
export async function keepModel(gallery: Gallery, model: Uint8Array): Promise<void> {
  const source = digestOf(model);
  if ((await storedTemplate(gallery)).source === source) return;
  await gallery.change(async (within) => {
    const held = await storedTemplate(within);
    if (held.source === source) return;
    if (held.name === 'model') {
      throw new ShapeprintError('bad-model', `${gallery.name}: this gallery has another model. Enroll into a new one.`);
    }
    await within.dropTemplate();
    await within.db.insertInto('attachments').values({ name: 'model', source, content: model }).execute();
    await within.db.updateTable('shapeprint').set({ threshold: null }).execute();
  });
}
