import type { Gallery } from '../../gallery/gallery.ts';
import {
  keysWithoutField,
  measureField,
  refreshTemplate,
  type StoredField,
  type StoredTemplate,
  storeFields,
  templateIn,
} from '../../gallery/template.ts';
import type { Template } from '../../retrieve/template.ts';
import { mapInOrder, type RunOptions } from '../threads/pool.ts';
import { defineTask, type Work } from '../threads/task.ts';
import { openGallery } from './open.ts';

/** A few seconds of work for each commit. */
const FIELDS_PER_COMMIT = 100;

/** The revision at which each gallery was last looked over, so that a warm search does not go through it again. */
const checked = new WeakMap<Gallery['db'], string>();

/** Makes the template, and each scan's field on it, where they are missing or out of date. */
export async function refresh(gallery: Gallery, options: RunOptions): Promise<void> {
  const { revision } = await gallery.state();
  if (checked.get(gallery.db) === revision) return;
  await fillGaps(gallery, options);
  checked.set(gallery.db, revision);
}

async function fillGaps(gallery: Gallery, options: RunOptions): Promise<void> {
  const template = await refreshTemplate(gallery);
  const keys = template.content.length > 0 ? await keysWithoutField(gallery) : [];
  if (keys.length === 0) return;
  const task = fieldTask({ path: gallery.place.address, template }, 'indexing');
  const fields: StoredField[] = [];
  for await (const field of mapInOrder(task, keys, options)) {
    if (fields.push(field) === FIELDS_PER_COMMIT) await storeFields(gallery, template.source, fields.splice(0));
  }
  await storeFields(gallery, template.source, fields);
}

const fieldTask = defineTask(
  import.meta.url,
  async (config: { path: string; template: StoredTemplate }): Promise<Work<string, StoredField>> => {
    const gallery = await openGallery({ gallery: config.path });
    const template = (await templateIn(config.template, gallery)) as Template;
    return async (key) => ({ key, field: await measureField(gallery, key, template) });
  },
);
