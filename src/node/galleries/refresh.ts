import type { Gallery } from '../../gallery/gallery.ts';
import { openGallery } from '../../gallery/open.ts';
import {
  keysWithoutRelief,
  measureRelief,
  refreshTemplate,
  type StoredTemplate,
  storedTemplate,
  templateIn,
  withSketch,
} from '../../gallery/template.ts';
import type { Template } from '../../retrieve/template.ts';
import { mapInOrder, type RunOptions } from '../threads/pool.ts';
import { defineTask } from '../threads/task.ts';
import { inBatches } from './batches.ts';

/** The revision at which each gallery was last looked over, so that a warm search does not go through it again. */
const checked = new WeakMap<Gallery['db'], string>();

/** Makes the template, and each scan's relief on it, where they are missing or out of date. */
export async function refresh(gallery: Gallery, options: RunOptions): Promise<void> {
  const { revision } = await gallery.state();
  if (checked.get(gallery.db) === revision) return;
  const template = await refreshTemplate(gallery);
  const keys = template.content.length > 0 ? await keysWithoutRelief(gallery) : [];
  if (keys.length > 0) {
    const task = reliefTask({ address: gallery.place.address, template }, 'indexing');
    const isStillHeld = async (within: Gallery) => (await storedTemplate(within)).source === template.source;
    for await (const made of inBatches(mapInOrder(task, keys, options)))
      await gallery.addDerived(made.flat(), isStillHeld);
  }
  checked.set(gallery.db, revision);
}

const reliefTask = defineTask(import.meta.url, async (config: { address: string; template: StoredTemplate }) => {
  const gallery = await openGallery(config.address);
  const template = (await templateIn(config.template, gallery)) as Template;
  return async (key: string) =>
    withSketch(await measureRelief(gallery, key, template), template).map((each) => ({ key, ...each }));
});
