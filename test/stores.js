import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import pg from 'pg';
import { start, stop } from '../scripts/postgres.js';
import { folderWith } from './cli.js';

/** Options for a test that starts a server. */
export const needsPostgres = { skip: !process.env.POSTGRES_PREFIX && 'needs POSTGRES_PREFIX: see docs/scale.md' };

let [folder, started, databases] = [undefined, undefined, 0];

/** The URL of this process's own server, which starts on first use and is removed at exit. */
function server() {
  if (folder) return started;
  folder = mkdtempSync(join(tmpdir(), 'shapeprint-postgres-'));
  process.on('SIGINT', () => process.exit(2)).on('SIGTERM', () => process.exit(2));
  process.on('exit', () => {
    stop(folder, 'immediate');
    rmSync(folder, { recursive: true });
  });
  started = start(folder);
  return started;
}

export async function crashAndRestartServer() {
  stop(folder, 'immediate');
  await start(folder);
}

export function queryFile(path, text) {
  using file = new DatabaseSync(path, { timeout: 10_000 });
  return file
    .prepare(text)
    .all()
    .map((row) => ({ ...row }));
}

// A store gives the options of a `fresh` gallery, runs one SQL `query` on one, and spells `bytes` in its dialect.

export const inFile = {
  name: 'SQLite',
  fresh: async () => ({ gallery: join(folderWith(), 'g.db') }),
  query: async ({ gallery }, text) => queryFile(gallery, text),
  bytes: (hex) => `x'${hex}'`,
};

export const onServer = {
  name: 'PostgreSQL',
  ...needsPostgres,
  async fresh() {
    const [name, gallery] = [`gallery${++databases}`, await server()];
    await onServer.query({ gallery }, `create database ${name} template template0 locale_provider icu icu_locale 'en'`);
    return { gallery: new URL(name, gallery).href };
  },
  async query({ gallery }, text) {
    const client = new pg.Client(gallery);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  },
  bytes: (hex) => `'\\x${hex}'`,
};

/** Takes a gallery back to an older format's tables. */
export async function asFormat(store, options, format) {
  const undoings = [
    ...['meshes', 'likenesses', 'relief_sketches'].map((table) => `drop table ${table}`),
    "alter table vectors add column recipe text not null default ''",
    'drop index scans_by_folder',
    ...['file', 'folder'].map((column) => `alter table scans drop column ${column}`),
  ];
  if (format < 2) undoings.push('drop table layouts');
  for (const text of [...undoings, `update shapeprint set format = ${format}`]) await store.query(options, text);
}

export const STORES = [inFile, onServer];
