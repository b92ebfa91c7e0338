import type { Kysely } from 'kysely';

/** Raise this when the tables change in a way that an older release would misread. */
export const FORMAT_VERSION = 1;

/** A driver takes any byte array, and may give back a bare buffer. */
export type Bytes = Uint8Array | ArrayBuffer;

export const asBytes = (bytes: Bytes): Uint8Array => (bytes instanceof Uint8Array ? bytes : new Uint8Array(bytes));

/** `signatures`, `fields`, `vectors` and the template are caches, which can be made again from the rest. */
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
  surfaces: { key: string; surface: Bytes };
  scans: { id: string; key: string };
  /** Apart from the surfaces, so that reading them all is quick. */
  signatures: { key: string; signature: Bytes };
  fields: { key: string; field: Bytes };
  /** The descriptors that `similar` compares. `recipe` says how each was made. */
  vectors: { key: string; vector: Bytes; recipe: string };
  /** What a Siamese matcher made of each scan's file. */
  codes: { key: string; code: Bytes };
  /** The gallery's model or else its template, and its Siamese matcher. `source` says what it was made from. */
  attachments: { name: 'model' | 'template' | 'siamese'; source: string; content: Bytes };
}

export type Database = Kysely<Tables>;

export async function createTables(db: Database, method: number): Promise<void> {
  const table = (name: keyof Tables) => db.schema.createTable(name);
  const perSurface = (name: 'signatures' | 'fields' | 'vectors' | 'codes', column: string) =>
    table(name)
      .addColumn('key', 'text', (key) => key.primaryKey().references('surfaces.key').onDelete('cascade'))
      .addColumn(column, 'bytea', (bytes) => bytes.notNull());
  const steps = [
    table('shapeprint')
      .addColumn('format', 'integer', (column) => column.notNull())
      .addColumn('method', 'integer', (column) => column.notNull())
      .addColumn('revision', 'text', (column) => column.notNull())
      .addColumn('threshold', 'double precision'),
    table('surfaces')
      .addColumn('key', 'text', (column) => column.primaryKey())
      .addColumn('surface', 'bytea', (column) => column.notNull()),
    table('scans')
      .addColumn('id', 'text', (column) => column.notNull())
      .addColumn('key', 'text', (column) => column.notNull().references('surfaces.key'))
      .addPrimaryKeyConstraint('scans_once', ['id', 'key']),
    db.schema.createIndex('scans_by_key').on('scans').column('key'),
    perSurface('signatures', 'signature'),
    perSurface('fields', 'field'),
    perSurface('codes', 'code'),
    perSurface('vectors', 'vector').addColumn('recipe', 'text', (column) => column.notNull()),
    table('attachments')
      .addColumn('name', 'text', (column) => column.primaryKey())
      .addColumn('source', 'text', (column) => column.notNull())
      .addColumn('content', 'bytea', (column) => column.notNull()),
    db.insertInto('shapeprint').values({ format: FORMAT_VERSION, method, revision: '' }),
  ];
  for (const step of steps) await step.execute();
}
