// What a gallery keeps beside each surface. Each kind has a table, which is made, filled, read and checked from this list.
import type { SelectQueryBuilder } from 'kysely';
import { layoutOf } from '../retrieve/layout.ts';
import { descriptorOf, likenessSketch } from '../retrieve/likeness.ts';
import { signatureOf } from '../retrieve/signature.ts';
import { sketchOf } from '../retrieve/sketch.ts';
import { decodeSurface } from '../surface/codec.ts';
import { perSurface } from '../surface/derived.ts';
import type { Surface } from '../surface/surface.ts';
import { checksumOf } from './checksum.ts';
import type { Bytes, Place } from './engine.ts';
import type { Database, Tables } from './schema.ts';

export type Kind = 'signature' | 'sketch' | 'layout' | 'descriptor' | 'likeness' | 'relief' | 'reliefSketch' | 'code';

export interface Derived {
  kind: Kind;
  bytes: Bytes;
  note?: string | null;
}

interface Storage {
  table: string;
  column: string;
  /** The column of its `note`, if it has one. */
  noteColumn?: string;
  /** The database searches it by dot product. */
  isSketch?: boolean;
  /** Makes it, if every surface has one from the moment that it is enrolled. */
  make?: (surface: Surface) => Omit<Derived, 'kind'>;
}

export const signatureFor = perSurface(signatureOf);
const descriptorFor = perSurface(descriptorOf);

export const DERIVED: Record<Kind, Storage> = {
  signature: { table: 'signatures', column: 'signature', make: (surface) => ({ bytes: signatureFor(surface) }) },
  sketch: {
    table: 'sketches',
    column: 'sketch',
    noteColumn: 'unit',
    isSketch: true,
    make: (surface) => ({ bytes: sketchOf(signatureFor(surface)), note: surface.unit ?? '' }),
  },
  layout: { table: 'layouts', column: 'sketch', isSketch: true, make: (surface) => ({ bytes: layoutOf(surface) }) },
  descriptor: {
    table: 'vectors',
    column: 'vector',
    make: (surface) => ({ bytes: new Uint8Array(descriptorFor(surface).buffer) }),
  },
  likeness: {
    table: 'likenesses',
    column: 'sketch',
    isSketch: true,
    make: (surface) => ({ bytes: likenessSketch(descriptorFor(surface), surface.radius) }),
  },
  relief: { table: 'fields', column: 'field' },
  reliefSketch: { table: 'relief_sketches', column: 'sketch', isSketch: true },
  // What a Siamese matcher made of the scan's file. It alone cannot be made again.
  code: { table: 'codes', column: 'code' },
};

export const KINDS = Object.keys(DERIVED) as Kind[];

/** These are measured on the gallery's template, and erased with it. */
export const ON_TEMPLATE: Kind[] = ['relief', 'reliefSketch'];

/** What every encoded surface is stored with. That of landmarks is empty, and has none. */
export function cachesOf(encoded: Uint8Array): Derived[] {
  if (encoded.length === 0) return [];
  const surface = decodeSurface(encoded);
  return KINDS.flatMap((kind) => (DERIVED[kind].make ? { kind, ...DERIVED[kind].make(surface) } : []));
}

/** The compiler cannot follow names that come from a list. */
const untyped = (db: Database) => db.$extendTables<Record<string, Record<string, unknown>>>();

/** Each takes the place of any that the surface had of its kind. */
export async function storeDerived({ db, place }: { db: Database; place: Place }, key: string, derived: Derived[]) {
  for (const { kind, bytes, note } of derived) {
    const { table, column, noteColumn, isSketch } = DERIVED[kind];
    const value = isSketch ? place.engine.sketchValue(bytes) : bytes;
    const row = { checksum: checksumOf(bytes), [column]: value, ...(noteColumn && { [noteColumn]: note }) };
    await untyped(db)
      .insertInto(table)
      .values({ key, ...row })
      .onConflict((conflict) => conflict.column('key').doUpdateSet(row))
      .execute();
  }
}

export const clearDerived = (db: Database, kind: Kind) => untyped(db).deleteFrom(DERIVED[kind].table).execute();

export type ScanWith<Some extends Kind> = { id: string; key: string } & Record<Some, Uint8Array | null>;

/** A query for `scans`, all by default, with a column for each of `kinds`. */
export function scansWith<Some extends Kind>(db: Database, kinds: Some[], scans = db.selectFrom('scans').selectAll()) {
  let query = untyped(db).selectFrom(scans.as('scans')).select(['id', 'scans.key']);
  for (const kind of kinds) {
    const { table, column } = DERIVED[kind];
    query = query.leftJoin(table, `${table}.key`, 'scans.key').select(`${table}.${column} as ${kind}`) as typeof query;
  }
  return query as unknown as SelectQueryBuilder<Tables, 'scans', ScanWith<Some>>;
}
