// Reads a gallery whole, and judges each scan by its checksums.
import { ShapeprintError } from '../errors.ts';
import { isSound } from './checksum.ts';
import { DERIVED, type Derived, KINDS, scansWith } from './derived.ts';
import type { Gallery, ScanRow } from './gallery.ts';
import { sql } from './kysely.ts';
import { readMesh } from './meshes.ts';

/** Something wrong with a gallery. */
export interface Damage {
  /** The identity that it affects, or null if it is the gallery's as a whole. */
  id: string | null;
  message: string;
}

export interface InspectedScan extends ScanRow {
  /** Each of these is left out unless it is sound. */
  surface?: Uint8Array;
  derived: Derived[];
  mesh?: Uint8Array[];
  /** The parts that are damaged or missing. */
  damaged: string[];
}

/** About 10 MB of surfaces. */
const SCANS_PER_READ = 100;
/** Meshes have no usual size, so a batch ends early once it holds this much of them. */
const MESH_BYTES_PER_BATCH = 32 * 2 ** 20;

/** PostgreSQL gives a vector as text. */
const asBytes = (value: unknown) =>
  typeof value === 'string' && /^\[[-\d,]+\]$/.test(value)
    ? Uint8Array.from(value.slice(1, -1).split(','), Number)
    : value;

/** The checksum and the note of each kind, which only an inspection reads. */
const DETAILS = KINDS.flatMap((kind) => {
  const { table, noteColumn } = DERIVED[kind];
  const note = noteColumn ? sql.ref<string>(noteColumn) : sql<string>`null`;
  return [sql.ref<string>(`${table}.checksum`).as(`${kind}_checksum`), note.as(`${kind}_note`)];
});

/** Every scan, without its mesh, in batches. Each batch is one query, so a scan is seen whole even while others write. */
export async function* inspectScans({ db }: Gallery): AsyncGenerator<InspectedScan[]> {
  const needsCode = await db.selectFrom('attachments').select('name').where('name', '=', 'siamese').executeTakeFirst();
  let last = { id: '', key: '' };
  for (;;) {
    const { id, key } = last;
    const page = db
      .selectFrom('scans')
      .selectAll()
      .where(({ eb, refTuple, tuple }) => eb(refTuple('id', 'key'), '>', tuple(id, key)))
      .orderBy('id')
      .orderBy('key')
      .limit(SCANS_PER_READ);
    const rows = await scansWith(db, KINDS, page)
      .leftJoin('surfaces', 'surfaces.key', 'scans.key')
      .select(['file', 'folder', 'surface', 'surfaces.checksum'])
      .select(DETAILS)
      .orderBy('id')
      .orderBy('scans.key')
      .execute();
    if (rows.length === 0) return;
    last = rows[rows.length - 1];
    yield rows.map((row) => {
      const surface = isSound(row.surface, row.checksum) ? row.surface : undefined;
      const { id, key, file, folder } = row;
      const scan: InspectedScan = { id, key, file, folder, surface, derived: [], damaged: surface ? [] : ['surface'] };
      for (const kind of KINDS) {
        const bytes = asBytes(row[kind]);
        const isNeeded = kind === 'code' ? needsCode : DERIVED[kind].make && surface?.length;
        if (isSound(bytes, row[`${kind}_checksum`])) scan.derived.push({ kind, bytes, note: row[`${kind}_note`] });
        else if (bytes !== null || isNeeded) scan.damaged.push(kind);
      }
      return scan;
    });
  }
}

/** Every scan with its mesh, in batches. */
export async function* inspectWithMeshes(gallery: Gallery): AsyncGenerator<InspectedScan[]> {
  for await (const scans of inspectScans(gallery)) {
    let batch: InspectedScan[] = [];
    let bytes = 0;
    for (const scan of scans) {
      if (bytes >= MESH_BYTES_PER_BATCH) {
        yield batch;
        [batch, bytes] = [[], 0];
      }
      const mesh = await readMesh(gallery.db, scan.key);
      if (mesh === 'damaged') batch.push({ ...scan, damaged: [...scan.damaged, 'mesh'] });
      else {
        batch.push({ ...scan, mesh });
        for (const piece of mesh ?? []) bytes += piece.length;
      }
    }
    yield batch;
  }
}

/** Whether it is too damaged to be matched again. */
export const isLost = ({ damaged }: InspectedScan): boolean => damaged.includes('surface') || damaged.includes('code');

/** Whether what is damaged cannot be made again from the rest. */
export const needsItsFile = (scan: InspectedScan): boolean => isLost(scan) || scan.damaged.includes('mesh');

export function damageOf(scan: InspectedScan, { name }: Gallery): Damage {
  const remedy = needsItsFile(scan) ? 'Remove it and enroll it again.' : 'An export of the gallery makes that afresh.';
  return {
    id: scan.id,
    message: `${name}: a scan of "${scan.id}" has a damaged ${scan.damaged.join(', ')}. ${remedy}`,
  };
}

export interface GalleryCheck {
  ok: boolean;
  /** How many were read. */
  scans: number;
  damage: Damage[];
}

/** Finds damage, and changes nothing. */
export async function checkGallery(gallery: Gallery, onBatch?: (scans: number) => void): Promise<GalleryCheck> {
  const damage: Damage[] = [];
  const ofWhole = (cause: string) => damage.push({ id: null, message: `${gallery.name}: ${cause}` });
  let scans = 0;
  try {
    for (const fault of await gallery.place.engine.faults(gallery.db)) ofWhole(`the database is damaged: ${fault}.`);
    for (const { name, content, checksum } of await gallery.db.selectFrom('attachments').selectAll().execute()) {
      if (!isSound(content, checksum)) ofWhole(`its ${name === 'template' ? name : 'model'} is damaged.`);
    }
    for await (const batch of inspectWithMeshes(gallery)) {
      damage.push(...batch.filter(({ damaged }) => damaged.length > 0).map((scan) => damageOf(scan, gallery)));
      scans += batch.length;
      onBatch?.(scans);
    }
  } catch (thrown) {
    if (!(thrown instanceof ShapeprintError && thrown.code === 'bad-gallery')) throw thrown;
    damage.push({ id: null, message: thrown.message });
  }
  return { ok: damage.length === 0, scans, damage };
}
