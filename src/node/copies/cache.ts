// What `duplicates` has worked out before, by the content of the files. It only saves time: whenever it cannot be read
// or written, the work is done as if it were empty.
import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { deserialize, serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import envPaths from 'env-paths';
import type { Holder, Settings } from './items.ts';

export const defaultCopiesFolder = (): string => join(envPaths('shapeprint', { suffix: '' }).cache, 'copies');

/** Raise it when an answer changes within one release. */
const RECIPE = 1;
const { version } = createRequire(import.meta.url)('../../../package.json');
const FILE = 'shapeprint-copies.db';
const MAX_ROWS = 500_000;
const MAX_HASHED_BYTES = 2 ** 30;
const SQLITE_DAMAGED = [11, 26];

/** Names an input by its content, if its own bytes are all that its shapes depend on. */
export function contentOf({ file, shape, error, enrolled, camera }: Holder): string | undefined {
  if (enrolled) return `enrolled ${enrolled.key}`;
  const [ending] = /(\.[^./\\]*)?(\.gz)?$/.exec(file.toLowerCase()) as string[];
  // A glTF file may keep its geometry in another file, and a depth image its camera.
  if (shape || error || camera || /^\.(gltf|glb|png)/.test(ending)) return undefined;
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MAX_HASHED_BYTES
      ? `${hash('sha256', readFileSync(file))}${ending}`
      : undefined;
  } catch {
    // The reader reports a missing or forbidden file, and finds one in a zip.
    return undefined;
  }
}

export interface Cache extends Disposable {
  get(name: string): unknown;
  /** It is written when `flush` is next called. */
  set(name: string, value: unknown): void;
  flush(): void;
}

export function openCache(folder: string, { seed, unit }: Settings): Cache | undefined {
  const path = join(folder, FILE);
  const guarded = <T>(work: () => T): T | undefined => {
    try {
      return work();
    } catch (thrown) {
      if (SQLITE_DAMAGED.includes(Reflect.get(thrown as Error, 'errcode') & 255)) guarded(() => rmSync(path));
      return undefined;
    }
  };
  const keyFor = (name: string) =>
    hash('sha256', JSON.stringify([version, RECIPE, seed, unit, name]), 'buffer').subarray(0, 20);
  const db = guarded(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return new DatabaseSync(path, { timeout: 500 });
  });
  const select = guarded(() => {
    db?.exec('create table if not exists answers (key blob unique, value blob, checksum integer)');
    return db?.prepare('select value, checksum from answers where key = ?');
  });
  if (!db) return undefined;
  const pending: [Uint8Array, Uint8Array][] = [];
  const flush = (): void => {
    const rows = pending.splice(0);
    if (rows.length === 0) return;
    guarded(() => {
      const insert = db.prepare('insert or replace into answers values (?, ?, ?)');
      db.exec('begin immediate');
      for (const [key, value] of rows) insert.run(key, value, crc32(value));
      db.exec(`delete from answers where rowid <= (select max(rowid) from answers) - ${MAX_ROWS}; commit`);
    });
    if (db.isTransaction) guarded(() => db.exec('rollback'));
  };
  return {
    get: (name) =>
      guarded(() => {
        const row = select?.get(keyFor(name)) as { value: Uint8Array; checksum: number } | undefined;
        return row && crc32(row.value) === row.checksum ? deserialize(row.value) : undefined;
      }),
    set: (name, value) => void pending.push([keyFor(name), serialize(value)]),
    flush,
    [Symbol.dispose]() {
      flush();
      db.close();
    },
  };
}
