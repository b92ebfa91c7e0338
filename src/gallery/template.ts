import { decodeSurface, encodeSurface } from '../match/codec.js';
import { storedField } from '../match/field.js';
import { buildTemplate, type Template, templateSeeds } from '../match/template.js';
import type { Gallery } from './gallery.js';
import { asBytes } from './schema.js';

/** A template as it is stored. `content` is empty when the gallery's scans do not resemble each other. */
export interface StoredTemplate {
  /** The keys of the scans that it was made from. */
  source: string;
  content: Uint8Array;
}

const NONE: StoredTemplate = { source: '', content: new Uint8Array() };

export const templateIn = ({ content }: StoredTemplate): Template | undefined =>
  content.length > 0 ? { surface: decodeSurface(content) } : undefined;

export async function storedTemplate({ db }: Gallery): Promise<StoredTemplate> {
  const row = await db.selectFrom('attachments').selectAll().where('name', '=', 'template').executeTakeFirst();
  return row ? { source: row.source, content: asBytes(row.content) } : NONE;
}

/** The template that these scans call for: `stored` if it was made from the right ones, or else a new one. */
export async function templateFor(gallery: Gallery, scans: { key: string }[], stored: StoredTemplate) {
  const seeds = templateSeeds(scans);
  if (seeds.join() === stored.source) return stored;
  const surfaces = [];
  for (const key of seeds) surfaces.push(await gallery.surface(key));
  const template = buildTemplate(surfaces);
  return { source: seeds.join(), content: template ? encodeSurface(template) : NONE.content };
}

const allKeys = ({ db }: Gallery) => db.selectFrom('surfaces').select('key').execute();

/** Brings the stored template up to date. It is built outside the transaction, so that other writers need not wait. */
export async function refreshTemplate(gallery: Gallery): Promise<StoredTemplate> {
  const stored = await storedTemplate(gallery);
  const wanted = await templateFor(gallery, await allKeys(gallery), stored);
  if (wanted === stored) return stored;
  await gallery.change(async (within) => {
    // A writer that changed the seeds meanwhile refreshes the template itself, and may have erased one of these.
    if (templateSeeds(await allKeys(within)).join() !== wanted.source) return;
    await within.dropTemplate();
    await within.db
      .insertInto('attachments')
      .values({ name: 'template', ...wanted })
      .execute();
  });
  return storedTemplate(gallery);
}

export async function keysWithoutField({ db }: Gallery): Promise<string[]> {
  const rows = await db
    .selectFrom('signatures')
    .select('key')
    .where('key', 'not in', db.selectFrom('fields').select('key'))
    .execute();
  return rows.map(({ key }) => key);
}

/** A scan's field on a template. It is empty if the scan does not resemble that, so that it is not tried again. */
export const measureField = async (gallery: Gallery, key: string, { surface }: Template): Promise<Uint8Array> =>
  storedField(surface, await gallery.surface(key)) ?? new Uint8Array();

export interface StoredField {
  key: string;
  field: Uint8Array;
}

/** Stores fields measured on the template from `source`, unless it or their scan has gone meanwhile. */
export function storeFields(gallery: Gallery, source: string, fields: StoredField[]): Promise<void> {
  return gallery.change(async (within) => {
    if ((await storedTemplate(within)).source !== source) return;
    for (const row of fields) {
      if ((await within.idsOf(row.key)).length === 0) continue;
      await within.db
        .insertInto('fields')
        .values(row)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  });
}
