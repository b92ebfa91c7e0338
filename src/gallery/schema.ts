import type { ColumnDefinitionBuilder, Kysely } from 'kysely';
import { METHOD_VERSION } from '../recognise/version.ts';
import { DERIVED, KINDS, type Kind } from './derived.ts';
import type { Engine } from './engine.ts';

/** Raise this when the tables change in a way that an older release would misread. */
export const FORMAT_VERSION = 3;

/** Well within the number of parameters that either database takes. */
export const VALUES_PER_QUERY = 1000;

/** Each row that holds bytes has their checksum. */
type Checked<Row> = Row & { checksum: string };

/** `DERIVED` lists the rest, and the bytes of the tables that show only a key here. */
export interface Tables {
  /** One row, which also marks the database as a gallery. */
  shapeprint: {
    format: number;
    /** The version of the matcher that made the caches. */
    method: number;
    /** New with every change, so that a reader knows when to look again. */
    revision: string;
    /** Set by `calibrate`. */
    threshold: number | null;
  };
  /** `key` is a digest of the enrolled shape. For landmarks, the surface is empty. */
  surfaces: Checked<{ key: string; surface: Uint8Array }>;
  /** `file` is the path as it was given, and `folder` a digest of where it lay. Null for a shape in memory, and before format 3. */
  scans: { id: string; key: string; file: string | null; folder: string | null };
  /** An enrolled mesh as it was read, in `pieces` rows. No search reads it. A scan from before format 3 has none. */
  meshes: Checked<{ key: string; place: number; pieces: number; piece: Uint8Array }>;
  /** `unit` is empty for a scan that has none. */
  sketches: { key: string; unit: string };
  layouts: { key: string };
  likenesses: { key: string };
  fields: { key: string };
  relief_sketches: { key: string };
  /** The gallery's model or else its template, and its Siamese matcher. `source` says what it was made from. */
  attachments: Checked<{ name: 'model' | 'template' | 'siamese'; source: string; content: Uint8Array }>;
}

export type Database = Kysely<Tables>;

/** The tables that are searched by dot product. */
export type SketchTable = 'sketches' | 'layouts' | 'likenesses' | 'relief_sketches';

const required = (column: ColumnDefinitionBuilder) => column.notNull();

/** The bytes come last, so that SQLite can read the other columns without passing over them. */
export async function createDerived(db: Database, engine: Engine, kind: Kind): Promise<void> {
  const { table, column, noteColumn, isSketch } = DERIVED[kind];
  const keyed = db.schema
    .createTable(table)
    .addColumn('key', engine.textType, (key) => key.primaryKey().references('surfaces.key').onDelete('cascade'))
    .addColumn('checksum', 'text', required);
  await (noteColumn ? keyed.addColumn(noteColumn, engine.textType, required) : keyed)
    .addColumn(column, isSketch ? await engine.sketchType(db) : 'bytea', required)
    .execute();
  if (isSketch) await engine.indexSketches(db, table as SketchTable);
}

/** Format 3 added these. */
export async function addMeshesAndOrigins(db: Database, { textType }: Engine): Promise<void> {
  for (const column of ['file', 'folder']) await db.schema.alterTable('scans').addColumn(column, textType).execute();
  await db.schema.createIndex('scans_by_folder').on('scans').column('folder').execute();
  await db.schema
    .createTable('meshes')
    .addColumn('key', textType, (key) => key.notNull().references('surfaces.key').onDelete('cascade'))
    .addColumn('place', 'integer', required)
    .addColumn('pieces', 'integer', required)
    .addColumn('checksum', 'text', required)
    .addColumn('piece', 'bytea', required)
    .addPrimaryKeyConstraint('meshes_in_order', ['key', 'place'])
    .execute();
}

export async function createTables(db: Database, engine: Engine): Promise<void> {
  const { textType } = engine;
  const table = (name: keyof Tables) => db.schema.createTable(name);
  const steps = [
    table('shapeprint')
      .addColumn('format', 'integer', required)
      .addColumn('method', 'integer', required)
      .addColumn('revision', 'text', required)
      .addColumn('threshold', 'double precision'),
    table('surfaces')
      .addColumn('key', textType, (column) => column.primaryKey())
      .addColumn('checksum', 'text', required)
      .addColumn('surface', 'bytea', required),
    table('scans')
      .addColumn('id', textType, required)
      .addColumn('key', textType, (column) => column.notNull().references('surfaces.key'))
      .addPrimaryKeyConstraint('scans_once', ['id', 'key']),
    db.schema.createIndex('scans_by_key').on('scans').column('key'),
    table('attachments')
      .addColumn('name', 'text', (column) => column.primaryKey())
      .addColumn('source', 'text', required)
      .addColumn('checksum', 'text', required)
      .addColumn('content', 'bytea', required),
    db.insertInto('shapeprint').values({ format: FORMAT_VERSION, method: METHOD_VERSION, revision: '' }),
  ];
  for (const step of steps) await step.execute();
  for (const kind of KINDS) await createDerived(db, engine, kind);
  await db.schema.createIndex('sketches_by_unit').on('sketches').column('unit').execute();
  await addMeshesAndOrigins(db, engine);
}
