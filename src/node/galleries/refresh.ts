import type { Gallery } from '../../gallery/gallery.ts';
import {
  keysWithoutRelief,
  measureRelief,
  refreshTemplate,
  type StoredRelief,
  type StoredTemplate,
  storeReliefs,
  templateIn,
} from '../../gallery/template.ts';
import type { Template } from '../../retrieve/template.ts';
import { mapInOrder, type RunOptions } from '../threads/pool.ts';
import { defineTask, type Work } from '../threads/task.ts';
import { openGallery } from './open.ts';

/** A few seconds of work for each commit. */
const RELIEFS_PER_COMMIT = 100;

/** The revision at which each gallery was last looked over, so that a warm search does not go through it again. */
const checked = new WeakMap<Gallery['db'], string>();

/** Makes the template, and each scan's relief on it, where they are missing or out of date. */
export async function refresh(gallery: Gallery, options: RunOptions): Promise<void> {
  const { revision } = await gallery.state();
  if (checked.get(gallery.db) === revision) return;
  await fillGaps(gallery, options);
  checked.set(gallery.db, revision);
}

async function fillGaps(gallery: Gallery, options: RunOptions): Promise<void> {
  const template = await refreshTemplate(gallery);
  const keys = template.content.length > 0 ? await keysWithoutRelief(gallery) : [];
  if (keys.length === 0) return;
  const task = reliefTask({ path: gallery.place.address, template }, 'indexing');
  const reliefs: StoredRelief[] = [];
  for await (const relief of mapInOrder(task, keys, options)) {
    if (reliefs.push(relief) === RELIEFS_PER_COMMIT) await storeReliefs(gallery, template.source, reliefs.splice(0));
  }
  await storeReliefs(gallery, template.source, reliefs);
}

const reliefTask = defineTask(
  import.meta.url,
  async (config: { path: string; template: StoredTemplate }): Promise<Work<string, StoredRelief>> => {
    const gallery = await openGallery({ gallery: config.path });
    const template = (await templateIn(config.template, gallery)) as Template;
    return async (key) => ({ key, field: await measureRelief(gallery, key, template) });
  },
);
