import type { ColumnDefinitionBuilder, Kysely } from 'kysely';
import type { Engine } from './engine.ts';

/** Raise this when the tables change in a way that an older release would misread. */
export const FORMAT_VERSION = 3;

/** A driver takes any byte array, and may give back a bare buffer. */
export type Bytes = Uint8Array | ArrayBuffer;

export const asBytes = (bytes: Bytes): Uint8Array => (bytes instanceof Uint8Array ? bytes : new Uint8Array(bytes));

/** Each row that holds bytes has their checksum. */
type Checked<Row> = Row & { checksum: string };

/** `signatures`, `sketches`, `layouts`, `fields`, `vectors` and the template are caches, which can be made again from the rest. */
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
  /** `key` is a digest of the enrolled shape. For landmarks, the surface and its signature are empty. */
  surfaces: Checked<{ key: string; surface: Bytes }>;
  scans: { id: string; key: string };
  /** An enrolled mesh as it was read, in `pieces` rows. No search reads it. A scan from before format 3 has none. */
  meshes: Checked<{ key: string; place: number; pieces: number; piece: Bytes }>;
  /** Apart from the surfaces, so that reading them all is quick. */
  signatures: Checked<{ key: string; signature: Bytes }>;
  /** What a large gallery is searched by first. `unit` is empty for a scan that has none. */
  sketches: Checked<{ key: string; sketch: Bytes | string; unit: string }>;
  /** What tells the members of a family apart. */
  layouts: Checked<{ key: string; sketch: Bytes | string }>;
  fields: Checked<{ key: string; field: Bytes }>;
  /** The descriptors that `similar` compares. `recipe` says how each was made. */
  vectors: Checked<{ key: string; vector: Bytes; recipe: string }>;
  /** What a Siamese matcher made of each scan's file. */
  codes: Checked<{ key: string; code: Bytes }>;
  /** The gallery's model or else its template, and its Siamese matcher. `source` says what it was made from. */
  attachments: Checked<{ name: 'model' | 'template' | 'siamese'; source: string; content: Bytes }>;
}

export type Database = Kysely<Tables>;

/** The tables that are searched by dot product. */
export type SketchTable = 'sketches' | 'layouts';

const required = (column: ColumnDefinitionBuilder) => column.notNull();

/** The bytes come last, so that SQLite can read the other columns without passing over them. */
const tablePerSurface = (db: Database, { textType }: Engine, name: keyof Tables) =>
  db.schema
    .createTable(name)
    .addColumn('key', textType, (key) => key.primaryKey().references('surfaces.key').onDelete('cascade'))
    .addColumn('checksum', 'text', required);

export async function createLayouts(db: Database, engine: Engine): Promise<void> {
  await tablePerSurface(db, engine, 'layouts').addColumn('sketch', engine.sketchType, required).execute();
  await engine.indexSketches(db, 'layouts');
}

export const createMeshes = (db: Database, { textType }: Engine): Promise<void> =>
  db.schema
    .createTable('meshes')
    .addColumn('key', textType, (key) => key.notNull().references('surfaces.key').onDelete('cascade'))
    .addColumn('place', 'integer', required)
    .addColumn('pieces', 'integer', required)
    .addColumn('checksum', 'text', required)
    .addColumn('piece', 'bytea', required)
    .addPrimaryKeyConstraint('meshes_in_order', ['key', 'place'])
    .execute();

export async function createTables(db: Database, engine: Engine, method: number): Promise<void> {
  const { textType, sketchType } = engine;
  const table = (name: keyof Tables) => db.schema.createTable(name);
  const perSurface = (name: keyof Tables) => tablePerSurface(db, engine, name);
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
    perSurface('signatures').addColumn('signature', 'bytea', required),
    perSurface('sketches').addColumn('unit', textType, required).addColumn('sketch', sketchType, required),
    db.schema.createIndex('sketches_by_unit').on('sketches').column('unit'),
    perSurface('fields').addColumn('field', 'bytea', required),
    perSurface('codes').addColumn('code', 'bytea', required),
    perSurface('vectors').addColumn('recipe', 'text', required).addColumn('vector', 'bytea', required),
    table('attachments')
      .addColumn('name', 'text', (column) => column.primaryKey())
      .addColumn('source', 'text', required)
      .addColumn('checksum', 'text', required)
      .addColumn('content', 'bytea', required),
    db.insertInto('shapeprint').values({ format: FORMAT_VERSION, method, revision: '' }),
  ];
  for (const step of steps) await step.execute();
  await engine.indexSketches(db, 'sketches');
  await createLayouts(db, engine);
  await createMeshes(db, engine);
}
