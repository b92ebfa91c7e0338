import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { ShapeprintError } from '../errors.ts';
import { SKETCH_LENGTH } from '../retrieve/sketch.ts';
import type { Bytes, Engine, Finder, Place } from './engine.ts';
import { Kysely, PostgresDialect, sql } from './kysely.ts';
import { createTables, type Database, type SketchTable } from './schema.ts';

const CONNECT_TIMEOUT_MS = 15_000;
const OLDEST_PGVECTOR = '0.8';
/** Any number that the makers of one gallery agree on. */
const CREATION_LOCK = 0x5ca9_5ca9;
/** A scan of this many takes about 30 ms. A graph is quicker, but can lose its last link to a shape unlike all others. */
const SCANNED_WHOLE = 100_000;
/** How many candidates a search of the graph holds at once. pgvector allows no more than 1,000. */
const SEARCH_BREADTH = { least: 200, most: 1000 };

const vectorText = (sketch: Bytes): string => `[${new Int8Array(sketch).join()}]`;

/** The schema that pgvector lies in, which need not be on the gallery's search path. */
async function vectorSchema(db: Database): Promise<string | undefined> {
  const query = sql<{ nspname: string }>`select nspname from pg_extension
    join pg_namespace on pg_namespace.oid = extnamespace where extname = 'vector'`;
  return (await query.execute(db)).rows[0]?.nspname;
}

const ofVector = async (db: Database) => sql.id((await vectorSchema(db)) as string);

async function distancesIn(db: Database) {
  const schema = await ofVector(db);
  return (sketch: Int8Array) => sql<number>`sketch operator(${schema}.<#>) ${vectorText(sketch)}`;
}

async function byScan(db: Database, table: SketchTable): Promise<Finder> {
  const distanceTo = await distancesIn(db);
  return async (sketches, count) => {
    const nearest = db
      .selectFrom(table)
      .select('key')
      .orderBy(sql`least(${sql.join(sketches.map(distanceTo))})`);
    return (await nearest.orderBy('key').limit(count).execute()).map(({ key }) => key);
  };
}

export async function byGraph(db: Database, table: SketchTable): Promise<Finder> {
  const distanceTo = await distancesIn(db);
  return (sketches, count) =>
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
}

const postgres: Engine = {
  textType: sql`text collate "C"`,
  sketchType: async (db) => sql`${await ofVector(db)}.halfvec(${sql.lit(SKETCH_LENGTH)})`,
  sketchValue: vectorText,
  async hasMarkerTable(db) {
    const marker = sql`select 1 from pg_tables where schemaname = current_schema() and tablename = 'shapeprint'`;
    return (await marker.execute(db)).rows.length > 0;
  },
  indexSketches: async (db, table) =>
    sql`create index ${sql.id(`${table}_by_shape`)} on ${sql.table(table)} using hnsw (sketch ${await ofVector(db)}.halfvec_ip_ops)`.execute(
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
  // The driver would pass over `schema`, which other tools take, and so enroll into the gallery of `public`.
  const schema = url.searchParams.get('schema');
  if (schema !== null) {
    // The server splits its options at spaces.
    const path = pg.escapeIdentifier(schema).replace(/[\s\\]/g, '\\$&');
    url.searchParams.set('options', `${url.searchParams.get('options') ?? ''} -c search_path=${path}`);
    url.searchParams.delete('schema');
  }
  return {
    address: schema === null ? address : url.href,
    name: `${url.protocol}//${url.host}${url.pathname}`,
    engine: postgres,
  };
}

const pools = new Map<string, Database>();

/** One pool for each address in a thread. It connects on first use, and keeps no process alive. */
export function connectToServer(place: Place): Database {
  const db = pools.get(place.address) ?? databaseOn(newPool(place));
  pools.set(place.address, db);
  return db;
}

/** Makes a gallery's tables, unless another process has by the time it is this one's turn. */
export function createOnServer(db: Database, { name }: Place): Promise<void> {
  return db.transaction().execute(async (change) => {
    await sql`select pg_advisory_xact_lock(${CREATION_LOCK})`.execute(change);
    if (await postgres.hasMarkerTable(change)) return;
    await currentSchema(change, name);
    await requireVector(change, name);
    await createTables(change, postgres);
  });
}

/** The schema that holds the gallery: the first on the search path that the role may use. */
export async function currentSchema(db: Database, name: string): Promise<string> {
  const query = sql<{
    schema: string | null;
    path: string;
  }>`select current_schema() as schema, current_setting('search_path') as path`;
  const [{ schema, path }] = (await query.execute(db)).rows;
  if (schema !== null) return schema;
  throw new ShapeprintError(
    'not-found',
    `${name}: there is no schema ${path} that this role may use. Create it first, or ask an administrator for USAGE and CREATE on it.`,
  );
}

/** Adds pgvector to the database unless it is there, or says what to ask an administrator for. */
async function requireVector(db: Database, name: string): Promise<void> {
  const refusal = (cause: string, remedy: string) =>
    new ShapeprintError('missing-dependency', `${name}: ${cause}. Ask an administrator to ${remedy}.`);
  const query = sql<{
    offered: string;
    installed: string | null;
    hasPublic: boolean;
  }>`select default_version as offered,
    installed_version as installed, to_regnamespace('public') is not null as "hasPublic"
    from pg_available_extensions where name = 'vector'`;
  const [found] = (await query.execute(db)).rows;
  const version = found?.installed ?? found?.offered;
  if (!version || version.localeCompare(OLDEST_PGVECTOR, 'en', { numeric: true }) < 0) {
    const remedy = `install pgvector ${OLDEST_PGVECTOR} or later${found?.installed ? ', and run "alter extension vector update"' : ''}`;
    throw refusal(version ? `pgvector ${version} is too old` : 'the server has no pgvector', remedy);
  }
  if (found.installed) return;
  // In the gallery's own schema it would be dropped with that, and take columns of other galleries along.
  await sql`create extension vector ${sql.raw(found.hasPublic ? 'schema public' : '')}`.execute(db).catch((thrown) => {
    if (thrown.code !== 'bad-gallery') throw thrown;
    throw refusal('this role may not add pgvector', 'run "create extension vector" in this database');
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
    if (code === '42501') {
      throw new ShapeprintError(
        'bad-gallery',
        `${name}: ${cause}. Ask an administrator to grant this role what it lacks there: CREATE to make a gallery or its queue, or else USAGE on their schemas and use of their tables.`,
      );
    }
    // No room, or a server that only reads.
    if (/^(53|25006)/.test(code)) {
      throw new ShapeprintError('write-failed', `${name}: the gallery cannot be changed now: ${cause}.`);
    }
    throw new ShapeprintError('bad-gallery', `${name}: the gallery cannot be used: ${cause}.`);
  }
}
