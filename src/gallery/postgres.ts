import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { ShapeprintError } from '../errors.ts';
import { SKETCH_LENGTH } from '../retrieve/sketch.ts';
import type { Bytes, Engine, Finder, Place } from './engine.ts';
import { Kysely, PostgresDialect, sql } from './kysely.ts';
import { createTables, type Database, type SketchTable } from './schema.ts';

const CONNECT_TIMEOUT_MS = 15_000;
/** Any number that the makers of one gallery agree on. */
const CREATION_LOCK = 0x5ca9_5ca9;
/** A scan of this many takes about 30 ms. A graph is quicker, but can lose its last link to a shape unlike all others. */
const SCANNED_WHOLE = 100_000;
/** How many candidates a search of the graph holds at once. pgvector allows no more than 1,000. */
const SEARCH_BREADTH = { least: 200, most: 1000 };

const vectorText = (sketch: Bytes): string => `[${new Int8Array(sketch).join()}]`;

const distanceTo = (sketch: Int8Array) => sql<number>`sketch <#> ${vectorText(sketch)}`;

const byScan =
  (db: Database, table: SketchTable): Finder =>
  async (sketches, count) => {
    const nearest = db
      .selectFrom(table)
      .select('key')
      .orderBy(sql`least(${sql.join(sketches.map(distanceTo))})`);
    return (await nearest.orderBy('key').limit(count).execute()).map(({ key }) => key);
  };

export const byGraph =
  (db: Database, table: SketchTable): Finder =>
  (sketches, count) =>
    db.transaction().execute(async (search) => {
      const breadth = Math.min(SEARCH_BREADTH.most, Math.max(SEARCH_BREADTH.least, count));
      await sql`select set_config('hnsw.ef_search', ${String(breadth)}, true),
      set_config('hnsw.iterative_scan', 'relaxed_order', true)`.execute(search);
      const found: { key: string; distance: number }[] = [];
      for (const sketch of sketches) {
        const query = search.selectFrom(table).select(['key', distanceTo(sketch).as('distance')]);
        found.push(...(await query.orderBy('distance').limit(count).execute()));
      }
      found.sort((a, b) => a.distance - b.distance);
      return [...new Set(found.map(({ key }) => key))].slice(0, count);
    });

const postgres: Engine = {
  textType: sql`text collate "C"`,
  sketchType: sql`halfvec(${sql.lit(SKETCH_LENGTH)})`,
  sketchValue: vectorText,
  async hasMarkerTable(db) {
    const marker = sql`select 1 from pg_tables where schemaname = current_schema() and tablename = 'shapeprint'`;
    return (await marker.execute(db)).rows.length > 0;
  },
  indexSketches: (db, table) =>
    sql`create index ${sql.id(`${table}_by_shape`)} on ${sql.table(table)} using hnsw (sketch halfvec_ip_ops)`.execute(
      db,
    ),
  async finder(db, table) {
    const beyond = await db.selectFrom(table).select('key').limit(1).offset(SCANNED_WHOLE).execute();
    return beyond.length > 0 ? byGraph(db, table) : byScan(db, table);
  },
  // The server checks its own pages and constraints as it reads and writes them.
  faults: async () => [],
};

export function placeOnServer(address: string): Place {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // An @ past the host means that the password was cut short, and that the rest of it would be shown as a name.
  if (!url || `${url.pathname}${url.search}${url.hash}`.includes('@')) {
    throw new ShapeprintError(
      'bad-option',
      "the gallery's URL is malformed. Write postgres://user:password@host/database, with / ? # @ in them percent-encoded.",
    );
  }
  return { address, name: `${url.protocol}//${url.host}${url.pathname}`, engine: postgres };
}

const pools = new Map<string, Database>();

/** One pool for each address in a thread. It connects on first use, and keeps no process alive. */
export function connectToServer(place: Place): Database {
  const db = pools.get(place.address) ?? databaseOn(newPool(place));
  pools.set(place.address, db);
  return db;
}

/** Makes a gallery's tables, unless another process has by the time it is this one's turn. */
export function createOnServer(db: Database): Promise<void> {
  return db.transaction().execute(async (change) => {
    await sql`select pg_advisory_xact_lock(${CREATION_LOCK})`.execute(change);
    if (await postgres.hasMarkerTable(change)) return;
    await sql`create extension if not exists vector`.execute(change);
    await createTables(change, postgres);
  });
}

export const databaseOn = (pool: PostgresPool): Database => new Kysely({ dialect: new PostgresDialect({ pool }) });

/** A pool of its own, for a caller that holds connections for long. */
export function newPool({ address, name }: Place, max?: number): PostgresPool {
  const types = new pg.TypeOverrides();
  const parseBytes = pg.types.getTypeParser(pg.types.builtins.BYTEA);
  // A Buffer may lie anywhere in a larger one, where wider arrays cannot view it.
  types.setTypeParser(pg.types.builtins.BYTEA, (text) => new Uint8Array(parseBytes(text)));
  const pool = new pg.Pool({
    connectionString: address,
    fallback_application_name: 'shapeprint',
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    allowExitOnIdle: true,
    max,
    types,
  });
  // A connection that breaks is dropped, and fails the query that was using it.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const connect = async () => {
    const client = await translating(name, () => pool.connect());
    // After an error it may be left inside a transaction, so it is not used again.
    let hasFailed = false;
    const fail = (error: Error): never => {
      hasFailed = true;
      throw error;
    };
    return {
      query: (text: string, values: unknown[]) => translating(name, () => client.query(text, values).catch(fail)),
      release: () => client.release(hasFailed),
    } as unknown as PostgresPoolClient;
  };
  return { connect, end: () => pool.end(), options: pool.options };
}

async function translating<T>(name: string, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (thrown) {
    const { code = '', message } = thrown as NodeJS.ErrnoException;
    const cause = (message || code).replace(/\.$/, '');
    // SQLSTATE: a broken connection, a server that is stopping or starting, or one with no connection to spare.
    if (!(thrown instanceof pg.DatabaseError) || /^(08|57P|53300|25P03)/.test(code)) {
      throw new ShapeprintError('unreachable', `${name}: the server cannot be reached: ${cause}.`);
    }
    if (code === '3D000')
      throw new ShapeprintError('not-found', `${name}: there is no such database. Create it first.`);
    // No room, or a server that only reads.
    if (/^(53|25006)/.test(code)) {
      throw new ShapeprintError('write-failed', `${name}: the gallery cannot be changed now: ${cause}.`);
    }
    throw new ShapeprintError('bad-gallery', `${name}: the gallery cannot be used: ${cause}.`);
  }
}
