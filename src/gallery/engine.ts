import type { Expression } from 'kysely';
import type { Database, SketchTable } from './schema.ts';

export type Bytes = Uint8Array | Int8Array;

/** The keys of the `count` sketches that are nearest to any of those given, nearest first. */
export type Finder = (sketches: Int8Array[], count: number) => Promise<string[]>;

/** All that differs between the databases. Every other query runs on both. */
export interface Engine {
  /** Text that sorts by its bytes, whatever the server's language. */
  textType: Expression<unknown>;
  sketchType(db: Database): Promise<Expression<unknown>>;
  sketchValue(sketch: Bytes): Bytes | string;
  hasMarkerTable(db: Database): Promise<boolean>;
  /** Makes whatever index `finder` needs on a new table. */
  indexSketches(db: Database, table: SketchTable): Promise<unknown>;
  finder(db: Database, table: SketchTable): Promise<Finder>;
  /** What the database itself finds wrong with its storage. */
  faults(db: Database): Promise<string[]>;
}

/** Where a gallery is kept. */
export interface Place {
  /** The path or URL that opens it. It may hold a password. */
  address: string;
  /** What messages call it. */
  name: string;
  engine: Engine;
}
