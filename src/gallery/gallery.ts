import { randomUUID } from 'node:crypto';
import { ShapeprintError } from '../errors.ts';
import type { Shape } from '../geometry/shape.ts';
import { decodeSurface } from '../surface/codec.ts';
import type { Surface } from '../surface/surface.ts';
import { checksumOf, isSound } from './checksum.ts';
import { clearDerived, type Derived, ON_TEMPLATE, storeDerived } from './derived.ts';
import type { Place } from './engine.ts';
import { decodeMesh } from './mesh-codec.ts';
import { hasMesh, readMesh, storeMesh } from './meshes.ts';
import { type Database, type Tables, VALUES_PER_QUERY } from './schema.ts';

export interface Identity {
  id: string;
  scans: number;
}

/** One scan of an identity. */
export interface Scan {
  id: string;
  /** The start of its shape's digest. */
  scan: string;
  /** The path that it was enrolled from. Null for a shape in memory, and for a scan from before 0.3.0. */
  file: string | null;
}

/** Tells an identity's scans apart, and is short enough to type. */
const SCAN_DIGITS = 12;

export type ScanRow = Tables['scans'];

export interface NewScan extends Pick<ScanRow, 'id' | 'key'>, Partial<Pick<ScanRow, 'file' | 'folder'>> {
  /** It is left out if its id has scans by now. */
  isAlone?: boolean;
  /** May be left out when the gallery has the shape already. */
  stored?: { surface: Uint8Array; derived: Derived[] };
  /** From `encodeMesh`. It is kept if the gallery lacks it, even when the scan is not new. */
  mesh?: Uint8Array[];
}

/** Stored identities. The queries are plain SQL that any of Kysely's databases runs. */
export class Gallery {
  readonly place: Place;
  readonly db: Database;

  constructor(place: Place, db: Database) {
    this.place = place;
    this.db = db;
  }

  /** What messages call it. */
  get name(): string {
    return this.place.name;
  }

  /** Runs `work` as one transaction, which is on disk when this resolves. Writers take turns at the marker row. */
  change<T>(work: (within: Gallery) => Promise<T>): Promise<T> {
    return this.db.transaction().execute(async (db) => {
      await db.updateTable('shapeprint').set({ revision: randomUUID() }).execute();
      return work(new Gallery(this.place, db));
    });
  }

  state(): Promise<Tables['shapeprint']> {
    return this.db.selectFrom('shapeprint').selectAll().executeTakeFirstOrThrow();
  }

  async setThreshold(threshold: number | null): Promise<void> {
    await this.change(({ db }) => db.updateTable('shapeprint').set({ threshold }).execute());
  }

  async identities(): Promise<Identity[]> {
    const rows = await this.db
      .selectFrom('scans')
      .select(({ fn }) => ['id', fn.countAll().as('scans')])
      .groupBy('id')
      .orderBy('id')
      .execute();
    return rows.map(({ id, scans }) => ({ id, scans: Number(scans) }));
  }

  /** The scans whose id or folder is one of `values`, in order of id. */
  async scansWhere(column: 'id' | 'folder', values: string[]): Promise<ScanRow[]> {
    const rows: ScanRow[] = [];
    const sought = [...new Set(values)].sort();
    for (let first = 0; first < sought.length; first += VALUES_PER_QUERY) {
      const some = this.db
        .selectFrom('scans')
        .selectAll()
        .where(column, 'in', sought.slice(first, first + VALUES_PER_QUERY));
      for (const row of await some.orderBy('id').orderBy('key').execute()) rows.push(row);
    }
    return rows;
  }

  /** The scans of some ids, which must be enrolled, or else of all. */
  async scans(ids: string[]): Promise<Scan[]> {
    for (const id of ids) await this.keysOf(id);
    const all = this.db.selectFrom('scans').selectAll().orderBy('id').orderBy('key');
    const rows = await (ids.length > 0 ? this.scansWhere('id', ids) : all.execute());
    return rows.map(({ id, key, file }) => ({ id, scan: key.slice(0, SCAN_DIGITS), file }));
  }

  /** The ids that a shape is enrolled under. */
  async idsOf(key: string): Promise<string[]> {
    const rows = await this.db.selectFrom('scans').select('id').where('key', '=', key).orderBy('id').execute();
    return rows.map(({ id }) => id);
  }

  /** The scans of an id, which must be enrolled. */
  async keysOf(id: string): Promise<string[]> {
    const rows = await this.db.selectFrom('scans').select('key').where('id', '=', id).orderBy('key').execute();
    if (rows.length === 0) throw new ShapeprintError('unknown-id', `${this.name}: "${id}" is not enrolled.`);
    return rows.map(({ key }) => key);
  }

  /** The lowest keys of the scans that have a surface: all of them by default. */
  surfaceKeys(count = Number.MAX_SAFE_INTEGER): Promise<{ key: string }[]> {
    return this.db
      .selectFrom('surfaces')
      .select('key')
      .where(({ fn }) => fn('length', ['surface']), '>', 0)
      .orderBy('key')
      .limit(count)
      .execute();
  }

  async countScans(): Promise<number> {
    const counted = this.db.selectFrom('scans').select(({ fn }) => fn.countAll().as('scans'));
    return Number((await counted.executeTakeFirstOrThrow()).scans);
  }

  /** Takes no longer in a large gallery, as counting would. */
  async holdsMoreThan(scans: number): Promise<boolean> {
    return (await this.db.selectFrom('scans').select('key').limit(1).offset(scans).execute()).length > 0;
  }

  async surface(key: string): Promise<Surface> {
    const row = await this.db.selectFrom('surfaces').selectAll().where('key', '=', key).executeTakeFirst();
    if (!row) throw this.fault('a scan was removed while it was in use. Try again.');
    if (!isSound(row.surface, row.checksum)) throw await this.damaged(key);
    if (row.surface.byteLength === 0) {
      throw new ShapeprintError('unsupported', `${this.name}: it holds landmarks, and this needs surfaces.`);
    }
    return decodeSurface(row.surface);
  }

  /** A scan's own positions, triangles and unit. Undefined for a cloud, and for a mesh enrolled before format 3. */
  async mesh(key: string): Promise<Shape | undefined> {
    const pieces = await readMesh(this.db, key);
    if (pieces === 'damaged') throw await this.damaged(key);
    return pieces && decodeMesh(pieces, this.name);
  }

  /** The rows of a query for all scans, of which there must be some. */
  async all<Row>(query: { execute(): Promise<Row[]> }): Promise<Row[]> {
    const rows = await query.execute();
    if (rows.length === 0) throw this.fault('nothing is enrolled.');
    return rows;
  }

  private fault(cause: string): ShapeprintError {
    return new ShapeprintError('bad-gallery', `${this.name}: ${cause}`);
  }

  private async damaged(key: string): Promise<ShapeprintError> {
    return this.fault(`a scan of "${(await this.idsOf(key))[0]}" is damaged. Remove it and enroll it again.`);
  }

  /** Enrolls shapes under ids, in one transaction. Returns those that were not enrolled already. */
  addAll(scans: NewScan[]): Promise<NewScan[]> {
    return this.change(async (within) => {
      const added: NewScan[] = [];
      for (const scan of scans) {
        const { id, key, file = null, folder = null, stored, mesh, isAlone } = scan;
        const others = isAlone ? await within.scansWhere('id', [id]) : [];
        if (others.length > 0 && others.every((other) => other.key !== key)) continue;
        if (stored && (await within.idsOf(key)).length === 0) {
          const { surface, derived } = stored;
          await within.db
            .insertInto('surfaces')
            .values({ key, surface, checksum: checksumOf(surface) })
            .execute();
          await storeDerived(within, key, derived);
        }
        if (mesh && !(await hasMesh(within.db, key))) await storeMesh(within.db, key, mesh);
        const insert = within.db
          .insertInto('scans')
          .values({ id, key, file, folder })
          .onConflict((conflict) => conflict.doNothing());
        if ((await insert.executeTakeFirstOrThrow()).numInsertedOrUpdatedRows) added.push(scan);
      }
      return added;
    });
  }

  /** Stores what was made of scans after they were enrolled, unless they have gone or `isWanted` says no by now. */
  addDerived(made: (Derived & { key: string })[], isWanted = async (_within: Gallery) => true): Promise<void> {
    return this.change(async (within) => {
      if (!(await isWanted(within))) return;
      for (const each of made)
        if ((await within.idsOf(each.key)).length > 0) await storeDerived(within, each.key, [each]);
    });
  }

  /** Gives an identity an id that is not in use: merging two could not be undone. */
  rename(id: string, to: string): Promise<Identity> {
    return this.change(async (within) => {
      const { db } = within;
      const keys = await within.keysOf(id);
      if (to !== id && (await db.selectFrom('scans').select('id').where('id', '=', to).executeTakeFirst())) {
        throw new ShapeprintError('id-taken', `${this.name}: "${to}" is enrolled already. Choose another id.`);
      }
      await db.updateTable('scans').set({ id: to }).where('id', '=', id).execute();
      return { id: to, scans: keys.length };
    });
  }

  /** Erases identities with all that was derived from their scans: all of them, or none if one is not enrolled. */
  remove(ids: string[]): Promise<Identity[]> {
    return this.change(async (within) => {
      const removed: Identity[] = [];
      for (const id of new Set(ids)) removed.push(await within.erase(id, await within.keysOf(id)));
      return removed;
    });
  }

  /** Erases some scans of an identity, each given by its `scan` or its `file`: all, or none if one is not there. */
  removeScans(id: string, names: string[]): Promise<Identity> {
    return this.change(async (within) => {
      await within.keysOf(id);
      const rows = await within.scansWhere('id', [id]);
      const keys = names.map((name) => {
        const found = rows.filter(
          ({ key, file }) => key.slice(0, SCAN_DIGITS) === name || file?.normalize() === name.normalize(),
        );
        if (found.length === 1) return found[0].key;
        const cause = found.length > 0 ? `${found.length} scans from ${name}` : `no scan "${name}"`;
        throw new ShapeprintError(
          found.length > 0 ? 'bad-option' : 'not-found',
          `${this.name}: "${id}" has ${cause}. Give a digest that "gallery scans" lists.`,
        );
      });
      return within.erase(id, [...new Set(keys)]);
    });
  }

  /** Erases the scans of each id but those of its keys, in one transaction. */
  keepOnly(kept: Map<string, Set<string>>): Promise<Identity[]> {
    return this.change(async (within) => {
      const removed: Identity[] = [];
      for (const [id, keys] of kept) {
        const held = await within.keysOf(id);
        removed.push(
          await within.erase(
            id,
            held.filter((key) => !keys.has(key)),
          ),
        );
      }
      return removed;
    });
  }

  private async erase(id: string, keys: string[]): Promise<Identity> {
    for (const key of keys) {
      await this.db.deleteFrom('scans').where('id', '=', id).where('key', '=', key).execute();
      if ((await this.idsOf(key)).length > 0) continue;
      await this.db.deleteFrom('surfaces').where('key', '=', key).execute();
      const shaped = this.db.selectFrom('attachments').select('name').where('source', 'like', `%${key}%`);
      if (await shaped.executeTakeFirst()) await this.dropTemplate();
    }
    return { id, scans: keys.length };
  }

  /** Every relief is measured on the template, and so goes with it. */
  async dropTemplate(): Promise<void> {
    await this.db.deleteFrom('attachments').where('name', '=', 'template').execute();
    for (const kind of ON_TEMPLATE) await clearDerived(this.db, kind);
  }
}
