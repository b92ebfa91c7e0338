// A gallery's Siamese matcher, and the code that it gave each scan. Codes come from the files, so they are no cache.
import { ShapeprintError } from '../errors.ts';
import type { SiameseModel } from '../published/siamese/head.ts';
import { scansWith } from './derived.ts';
import type { Gallery } from './gallery.ts';

export interface Coded {
  key: string;
  id: string;
  code: Float32Array;
}

export async function storedSiamese({ db, name }: Gallery): Promise<SiameseModel | undefined> {
  const row = await db.selectFrom('attachments').select('content').where('name', '=', 'siamese').executeTakeFirst();
  return row && (await import('../methods.ts')).openModel<SiameseModel>(row.content, name, 'match');
}

export async function storedCodes(gallery: Gallery): Promise<Coded[]> {
  const rows = await gallery.all(scansWith(gallery.db, ['code']));
  return rows.map(({ key, id, code }) => {
    if (code) return { key, id, code: new Float32Array(code.buffer) };
    throw new ShapeprintError(
      'bad-gallery',
      `${gallery.name}: "${id}" was enrolled without the model. Remove it and enroll it again.`,
    );
  });
}
