import { chmodSync, closeSync, openSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Kysely, type SqliteDatabase, SqliteDialect, sql } from 'kysely';
import Sqlite from 'libsql';
import { LRUCache } from 'lru-cache';
import { ShapeprintError } from '../errors.js';
import type { Database } from './schema.js';

/** How long a command waits for another's write. Writes take milliseconds, so this means that one has hung. */
const BUSY_TIMEOUT_MS = 60_000;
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
  new ShapeprintError('bad-gallery', `${path}: this file is not a shapeprint gallery.`);

/** Connects to a file that exists. Nothing is written. */
export function connect(path: string): Database {
  const stats = translating(path, () => statSync(path, { bigint: true }));
  if (!stats.isFile() || (stats.size > 0 && stats.size < SMALLEST_DATABASE_BYTES)) throw notAGallery(path);
  const file = `${stats.dev}:${stats.ino}`;
  // An absolute path is never taken for a URL.
  const db = connections.get(file) ?? connectTo(resolve(path), path);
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

export async function hasMarkerTable(db: Database): Promise<boolean> {
  return (await sql`select 1 from sqlite_master where name = 'shapeprint'`.execute(db)).rows.length > 0;
}

function connectTo(target: string, path: string): Database {
  const guarded = <T>(call: () => T): T => translating(path, call);
  const sqlite = guarded(() => new Sqlite(target, { timeout: BUSY_TIMEOUT_MS }));
  guarded(() => sqlite.exec(PRAGMAS));
  const database: SqliteDatabase = {
    close: () => sqlite.close(),
    get inTransaction() {
      return sqlite.inTransaction;
    },
    prepare(query) {
      // Every transaction here writes. One that took its lock late could not wait for it.
      const statement = guarded(() => sqlite.prepare(query === 'begin' ? 'begin immediate' : query));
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
