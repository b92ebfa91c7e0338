import { chmodSync, closeSync, openSync, realpathSync, statSync } from 'node:fs';
import type { SqliteDatabase } from 'kysely';
import Sqlite from 'libsql';
import { LRUCache } from 'lru-cache';
import { ShapeprintError } from '../errors.ts';
import { nearestRows } from '../kernels/sketches.ts';
import { SKETCH_LENGTH } from '../retrieve/sketch.ts';
import type { Engine } from './engine.ts';
import { KEY_LENGTH } from './key.ts';
import { Kysely, SqliteDialect, sql } from './kysely.ts';
import { asBytes, type Bytes, type Database } from './schema.ts';

/** How long a command waits for another's write. Writes take milliseconds, so this means that one has hung. */
const BUSY_TIMEOUT_MS = 60_000;
/** A block of this many fits the processor's cache. */
const SKETCHES_PER_BLOCK = 1024;
const OWNER_ONLY = 0o600;
const SMALLEST_DATABASE_BYTES = 512;

/**
 * The rollback journal keeps a gallery in one file with no old pages beside it, so that `secure_delete` erases.
 * `extra` also syncs the journal's removal, which is the commit.
 */
const PRAGMAS = 'pragma synchronous = extra; pragma secure_delete = on; pragma foreign_keys = on';

/**
 * One connection for each file, kept open. It holds no lock between queries. A second one in this thread would block
 * the thread while it waited for the first to commit.
 */
const connections = new LRUCache<string, Database>({ max: 16 });

export const notAGallery = (path: string): ShapeprintError =>
  new ShapeprintError('bad-gallery', `${path}: this is not a shapeprint gallery.`);

/** Connects to a file that exists. Nothing is written. */
export function connect(path: string): Database {
  const stats = translating(path, () => statSync(path, { bigint: true }));
  if (!stats.isFile() || (stats.size > 0 && stats.size < SMALLEST_DATABASE_BYTES)) throw notAGallery(path);
  // An absolute path is never taken for a URL. A file that has moved needs a new connection, for its journal's sake.
  const target = translating(path, () => realpathSync.native(path));
  const file = `${stats.ino}:${target}`;
  const db = connections.get(file) ?? connectTo(target, path);
  connections.set(file, db);
  return db;
}

export const connectToMemory = (path: string): Database => connectTo(':memory:', path);

/** Makes an empty file that only its owner can read, unless there is a file already. */
export function createFile(path: string): void {
  try {
    closeSync(openSync(path, 'wx', OWNER_ONLY));
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' ? 'its folder does not exist' : code;
    if (code !== 'EEXIST') throw new ShapeprintError('write-failed', `${path}: cannot create the gallery: ${cause}.`);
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
  sketchType: sql`blob`,
  sketchValue: (sketch) => new Uint8Array(sketch.buffer, sketch.byteOffset, sketch.length),
  async hasMarkerTable(db) {
    return (await sql`select 1 from sqlite_master where name = 'shapeprint'`.execute(db)).rows.length > 0;
  },
  indexSketches: async () => {},
  /** Holds all sketches in memory and scans them. They are read joined end to end, as each row costs the driver dear. */
  async finder(db, table) {
    const blocks: { keys: string; sketches: Int8Array }[] = [];
    for (let after = 0; ; ) {
      const { rows } = await sql<{ last: number | null; keys: string; sketches: Bytes }>`
        select max(rowid) as last, group_concat(key, '') as keys, cast(group_concat(sketch, '') as blob) as sketches
        from (select rowid, key, sketch from ${sql.table(table)}
          where rowid > ${after} and length(key) = ${KEY_LENGTH} and length(sketch) = ${SKETCH_LENGTH}
          order by rowid limit ${SKETCHES_PER_BLOCK})`.execute(db);
      const [{ last, keys, sketches }] = rows;
      if (last === null) break;
      blocks.push({ keys, sketches: new Int8Array(asBytes(sketches)) });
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

function connectTo(target: string, path: string): Database {
  const guarded = <T>(call: () => T): T => translating(path, call);
  const file = guarded(() => new Sqlite(target, { timeout: BUSY_TIMEOUT_MS }));
  guarded(() => file.exec(PRAGMAS));
  const database: SqliteDatabase = {
    close: () => file.close(),
    get inTransaction() {
      return file.inTransaction;
    },
    prepare(query) {
      // Every transaction here writes. One that took its lock late could not wait for it.
      const statement = guarded(() => file.prepare(query === 'begin' ? 'begin immediate' : query));
      return {
        reader: statement.reader,
        all: (parameters) => guarded(() => statement.all(parameters)),
        run: (parameters) => guarded(() => statement.run(parameters)),
        iterate: (parameters) => statement.iterate(parameters),
      };
    },
  };
  return new Kysely({ dialect: new SqliteDialect({ database }) });
}

function translating<T>(path: string, call: () => T): T {
  try {
    return call();
  } catch (thrown) {
    const { code = '', message } = thrown as NodeJS.ErrnoException;
    if (code === 'SQLITE_NOTADB') throw notAGallery(path);
    if (code === 'ENOENT') {
      throw new ShapeprintError('not-found', `${path}: there is no such gallery. Enroll something to make one.`);
    }
    if (/^SQLITE_(FULL|READONLY|IOERR|BUSY)/.test(code)) {
      throw new ShapeprintError('write-failed', `${path}: the gallery cannot be changed now: ${message}.`);
    }
    throw new ShapeprintError('bad-gallery', `${path}: the gallery cannot be used: ${message}.`);
  }
}
