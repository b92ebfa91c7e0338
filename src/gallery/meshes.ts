// The rows of the table `meshes`: one for each piece of an encoded mesh.
import { checksumOf, isSound } from './checksum.ts';
import type { Database } from './schema.ts';

export const hasMesh = async (db: Database, key: string): Promise<boolean> =>
  (await db.selectFrom('meshes').select('key').where('key', '=', key).limit(1).execute()).length > 0;

export async function storeMesh(db: Database, key: string, pieces: Uint8Array[]): Promise<void> {
  for (const [place, piece] of pieces.entries()) {
    await db
      .insertInto('meshes')
      .values({ key, place, pieces: pieces.length, checksum: checksumOf(piece), piece })
      .execute();
  }
}

/** One query, so that a mesh is seen whole even while others write. */
export async function readMesh(db: Database, key: string): Promise<Uint8Array[] | 'damaged' | undefined> {
  const rows = await db.selectFrom('meshes').selectAll().where('key', '=', key).orderBy('place').execute();
  if (rows.length === 0) return undefined;
  const isWhole = rows.every(
    (row, i) => row.place === i && row.pieces === rows.length && isSound(row.piece, row.checksum),
  );
  return isWhole ? rows.map(({ piece }) => piece) : 'damaged';
}
