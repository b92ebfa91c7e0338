// A gallery's Siamese matcher, and the code that it gave each scan. Codes come from the files, so they are no cache.
import { ShapeprintError } from '../errors.ts';
import type { SiameseModel } from '../learn/siamese.ts';
import type { Gallery } from './gallery.ts';
import { asBytes } from './schema.ts';

export interface Coded {
  key: string;
  id: string;
  code: Float32Array;
}

export async function storedSiamese({ db, name }: Gallery): Promise<SiameseModel | undefined> {
  const row = await db.selectFrom('attachments').select('content').where('name', '=', 'siamese').executeTakeFirst();
  return row && (await import('../learn/model-file.ts')).decodeModel<SiameseModel>(asBytes(row.content), name, 'match');
}

export async function storedCodes({ db, name }: Gallery): Promise<Coded[]> {
  const rows = await db
    .selectFrom('scans')
    .leftJoin('codes', 'codes.key', 'scans.key')
    .select(['scans.key', 'id', 'code'])
    .execute();
  if (rows.length === 0) throw new ShapeprintError('bad-gallery', `${name}: nothing is enrolled.`);
  return rows.map(({ key, id, code }) => {
    if (code) return { key, id, code: new Float32Array(new Uint8Array(asBytes(code)).buffer) };
    throw new ShapeprintError(
      'bad-gallery',
      `${name}: "${id}" was enrolled without the model. Remove it and enroll it again.`,
    );
  });
}
