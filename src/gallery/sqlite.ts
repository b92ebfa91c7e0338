import { chmodSync, closeSync, openSync, realpathSync, statSync } from 'node:fs';
import { DatabaseSync, type SQLInputValue } from 'node:sqlite';
import type { SqliteDatabase } from 'kysely';
import { LRUCache } from 'lru-cache';
import { ShapeprintError } from '../errors.ts';
import { nearestRows } from '../kernels/sketches.ts';
import { SKETCH_LENGTH } from '../retrieve/sketch.ts';
import type { Engine } from './engine.ts';
import { KEY_LENGTH } from './key.ts';
import { Kysely, SqliteDialect, sql } from './kysely.ts';
import type { Database } from './schema.ts';

/** How long a command waits for another's write. Writes take milliseconds, so this means that one has hung. */
const BUSY_TIMEOUT_MS = 60_000;
/** A block of this many fits the processor's cache. */
const SKETCHES_PER_BLOCK = 1024;
const OWNER_ONLY = 0o600;
const SMALLEST_DATABASE_BYTES = 512;

const MEMORY = ':memory:';
/** SQLite's result codes, which are the low byte of an `errcode`. */
const NOT_A_DATABASE = 26;
const CANNOT_WRITE = { busy: 5, readOnly: 8, ioError: 10, full: 13 };

/**
 * The rollback journal keeps a gallery in one file with no old pages beside it, so that `secure_delete` erases.
 * `extra` also syncs the journal's removal, which is the commit. Without `fullfsync`, macOS syncs to the drive's cache.
 */
const BEGIN = 'pragma synchronous = extra; pragma fullfsync = on; pragma secure_delete = on; begin immediate';

/** One for each file: a second one in this thread would block the thread while it waited for the first to commit. */
const connections = new LRUCache<string, Database>({ max: 16 });

export const notAGallery = (path: string): ShapeprintError =>
  new ShapeprintError('bad-gallery', `${path}: this is not a shapeprint gallery.`);

/** Connects to a file that exists. Nothing is written. */
export function connect(path: string): Database {
  const stats = translating(path, () => statSync(path));
  if (!stats.isFile() || (stats.size > 0 && stats.size < SMALLEST_DATABASE_BYTES)) throw notAGallery(path);
  // An absolute path is never taken for a URL.
  const target = translating(path, () => realpathSync.native(path));
  const db = connections.get(target) ?? connectTo(target, path);
  connections.set(target, db);
  return db;
}

export const connectToMemory = (path: string): Database => connectTo(MEMORY, path);

/** Makes an empty file that only its owner can read, and says so, unless there is a file already. */
export function createFile(path: string): boolean {
  try {
    closeSync(openSync(path, 'wx', OWNER_ONLY));
    return true;
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' ? 'its folder does not exist' : code;
    if (code !== 'EEXIST') throw new ShapeprintError('write-failed', `${path}: cannot create the gallery: ${cause}.`);
    return false;
  }
}

export const keepPrivate = (path: string): void => translating(path, () => chmodSync(path, OWNER_ONLY));

/** Whether nothing was ever committed to the file. */
export async function isBlank(db: Database): Promise<boolean> {
  const { rows } = await sql<{ page_count: number }>`pragma page_count`.execute(db);
  return rows[0].page_count === 0;
}

export const sqlite: Engine = {
  textType: sql`text`,
  sketchType: async () => sql`blob`,
  sketchValue: (sketch) => sketch,
  async hasMarkerTable(db) {
    return (await sql`select 1 from sqlite_master where name = 'shapeprint'`.execute(db)).rows.length > 0;
  },
  indexSketches: async () => {},
  /** Holds all sketches in memory and scans them. They are read joined end to end, as each row costs the driver dear. */
  async finder(db, table) {
    const blocks: { keys: string; sketches: Int8Array }[] = [];
    for (let after = 0; ; ) {
      const { rows } = await sql<{ last: number | null; keys: string; sketches: Uint8Array }>`
        select max(rowid) as last, group_concat(key, '') as keys, cast(group_concat(sketch, '') as blob) as sketches
        from (select rowid, key, sketch from ${sql.table(table)}
          where rowid > ${after} and length(key) = ${KEY_LENGTH} and length(sketch) = ${SKETCH_LENGTH}
          order by rowid limit ${SKETCHES_PER_BLOCK})`.execute(db);
      const [{ last, keys, sketches }] = rows;
      if (last === null) break;
      blocks.push({ keys, sketches: new Int8Array(sketches) });
      after = last;
    }
    const sketches = blocks.map((block) => block.sketches);
    const keyAt = (row: number): string => {
      const at = KEY_LENGTH * (row % SKETCHES_PER_BLOCK);
      return blocks[Math.floor(row / SKETCHES_PER_BLOCK)].keys.slice(at, at + KEY_LENGTH);
    };
    return async (sought, count) => nearestRows(sought, sketches, count).map(keyAt);
  },
  async faults(db) {
    const { rows } = await sql<{ integrity_check: string }>`pragma integrity_check(10)`.execute(db);
    const orphans = await sql`select 1 from surfaces where key not in (select key from scans)`.execute(db);
    const faults = rows.map((row) => row.integrity_check.replaceAll('\n', ' ')).filter((fault) => fault !== 'ok');
    return orphans.rows.length > 0 ? [...faults, `${orphans.rows.length} of its surfaces have lost their ids`] : faults;
  },
};

/** The file is open only during a query or a transaction, as Windows cannot rename or delete one that is open. */
function connectTo(target: string, path: string): Database {
  const file = new DatabaseSync(target, { open: target === MEMORY, timeout: BUSY_TIMEOUT_MS });
  const whileOpen = <T>(call: () => T): T =>
    translating(path, () => {
      // SQLite would make a file that has gone, and an empty one would pass for the gallery.
      if (!file.isOpen && statSync(target)) file.open();
      try {
        return call();
      } finally {
        if (!file.isTransaction && target !== MEMORY) file.close();
      }
    });
  const prepare = (query: string) => ({
    reader: /^\s*(select|pragma)/.test(query),
    all: (values: SQLInputValue[]) => whileOpen(() => file.prepare(query).all(...values)),
    // Every transaction here writes. One that took its lock late could not wait for it.
    run: (values: SQLInputValue[]) =>
      whileOpen(() => (query === 'begin' ? (file.exec(BEGIN) ?? {}) : file.prepare(query).run(...values))),
  });
  const database = {
    prepare,
    get inTransaction() {
      return file.isOpen && file.isTransaction;
    },
  } as unknown as SqliteDatabase;
  return new Kysely({ dialect: new SqliteDialect({ database }) });
}

function translating<T>(path: string, call: () => T): T {
  try {
    return call();
  } catch (thrown) {
    const { code, errcode = 0, message } = thrown as NodeJS.ErrnoException & { errcode?: number };
    if (errcode === NOT_A_DATABASE) throw notAGallery(path);
    if (code === 'ENOENT') {
      throw new ShapeprintError('not-found', `${path}: there is no such gallery. Enroll something to make one.`);
    }
    if (Object.values(CANNOT_WRITE).includes(errcode & 0xff)) {
      throw new ShapeprintError('write-failed', `${path}: the gallery cannot be changed now: ${message}.`);
    }
    throw new ShapeprintError('bad-gallery', `${path}: the gallery cannot be used: ${message}.`);
  }
}
