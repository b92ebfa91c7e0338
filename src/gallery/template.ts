import { decodeRelief, storedRelief } from '../retrieve/relief.ts';
import { reliefSketch } from '../retrieve/relief-sketch.ts';
import { meanSurface, SEEDS, type Template, templateSeeds } from '../retrieve/template.ts';
import { decodeSurface, encodeSurface } from '../surface/codec.ts';
import { checksumOf } from './checksum.ts';
import type { Derived } from './derived.ts';
import type { Gallery } from './gallery.ts';

/** A trained matcher's file, or the mean of the gallery's own scans, which is empty if they are not alike. */
export interface StoredTemplate {
  name: 'model' | 'template';
  /** The model's digest, or the keys of the scans that the mean was made from. */
  source: string;
  content: Uint8Array;
}

const NONE: StoredTemplate = { name: 'template', source: '', content: new Uint8Array() };

export async function templateIn({ name, content }: StoredTemplate, gallery: Gallery): Promise<Template | undefined> {
  if (name === 'model') return (await import('../recognise/trained/model.ts')).decodeMatcher(content, gallery.name);
  return content.length > 0 ? { surface: decodeSurface(content) } : undefined;
}

/** A gallery holds a model or a mean, never both. */
export async function storedTemplate({ db }: Gallery): Promise<StoredTemplate> {
  const row = await db.selectFrom('attachments').selectAll().where('name', '!=', 'siamese').executeTakeFirst();
  return (row as StoredTemplate | undefined) ?? NONE;
}

/** The template that these scans call for: `stored` if it was made from the right ones, or else a new one. */
export async function templateFor(gallery: Gallery, scans: { key: string }[], stored: StoredTemplate) {
  if (stored.name === 'model') return stored;
  const seeds = templateSeeds(scans);
  if (seeds.join() === stored.source) return stored;
  const surfaces = [];
  for (const key of seeds) surfaces.push(await gallery.surface(key));
  const template = meanSurface(surfaces);
  return { name: stored.name, source: seeds.join(), content: template ? encodeSurface(template) : NONE.content };
}

/** Brings the stored template up to date. It is built outside the transaction, so that other writers need not wait. */
export async function refreshTemplate(gallery: Gallery): Promise<StoredTemplate> {
  const stored = await storedTemplate(gallery);
  const wanted = await templateFor(gallery, await gallery.surfaceKeys(SEEDS), stored);
  if (wanted === stored) return stored;
  await gallery.change(async (within) => {
    // A writer that changed the seeds meanwhile refreshes the template itself, and may have erased one of these.
    if (templateSeeds(await within.surfaceKeys(SEEDS)).join() !== wanted.source) return;
    if ((await storedTemplate(within)).name === 'model') return;
    await within.dropTemplate();
    await within.db
      .insertInto('attachments')
      .values({ ...wanted, checksum: checksumOf(wanted.content) })
      .execute();
  });
  return storedTemplate(gallery);
}

/** It reads only the two tables' indexes, so that a search of a large gallery can afford to ask. */
export async function keysWithoutRelief({ db }: Gallery): Promise<string[]> {
  const missing = db.selectFrom('scans').select('key').except(db.selectFrom('fields').select('key'));
  return (await missing.orderBy('key').execute()).map(({ key }) => key);
}

/** A scan's relief on a template. It is empty if the scan does not resemble that, so that it is not tried again. */
export const measureRelief = async (gallery: Gallery, key: string, { surface }: Template): Promise<Uint8Array> =>
  storedRelief(surface, await gallery.surface(key)) ?? new Uint8Array();

/** What a gallery stores of a relief. */
export function withSketch(relief: Uint8Array, template: Template): Derived[] {
  const stored: Derived[] = [{ kind: 'relief', bytes: relief }];
  return relief.length > 0
    ? [...stored, { kind: 'reliefSketch', bytes: reliefSketch(decodeRelief(relief), template) }]
    : stored;
}
