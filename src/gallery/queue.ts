// The jobs of a gallery on PostgreSQL. pg-boss keeps them, in the same database.

import type { PostgresPool } from 'kysely';
import { type Db, fromKysely, PgBoss } from 'pg-boss';
import { ShapeprintError } from '../errors.ts';
import { checksumOf } from './checksum.ts';
import { sql } from './kysely.ts';
import { hasLeftoverJobs, takeLeftoverJob } from './leftover-jobs.ts';
import { isOnServer } from './open.ts';
import { currentSchema, databaseOn, newPool, placeOnServer } from './postgres.ts';

/** pg-boss cannot migrate `shapeprint_queue`, in which release 0.2.0 kept its jobs. */
const SCHEMA = 'shapeprint_jobs';

/** Each worker shares an advisory lock of this class while it does a job, for others to see. */
const AT_WORK = 0x5ca9;

/** The server notices within a minute that a worker's machine has gone, and never hurries one that is at work. */
const WATCH_CONNECTION = sql`select set_config('tcp_keepalives_idle', '30', true),
  set_config('tcp_keepalives_interval', '10', true), set_config('tcp_keepalives_count', '3', true),
  set_config('tcp_user_timeout', '60000', true), set_config('idle_in_transaction_session_timeout', '0', true)`;

/** Not through Kysely, which drops the rows of the several statements that pg-boss's upkeep sends at once. */
const through = (pool: PostgresPool): Db => ({
  async executeSql(text, values = []) {
    const client = await pool.connect();
    return client.query(text, values).finally(() => client.release());
  },
});

/** As text, since PostgreSQL's own JSON reorders fields. */
interface Packed {
  json: string;
}

const pack = (value: unknown): Packed => ({ json: JSON.stringify(value) });

/** Opens a gallery's queue, making it if there is none. With `takers`, that many jobs can be worked on at once. */
export async function openQueue<Job, Outcome>(address: string, takers = 0) {
  if (!isOnServer(address))
    throw new ShapeprintError('bad-option', 'a queue needs --gallery postgres://host/database.');
  const place = placeOnServer(address);
  const pool = newPool(place, takers + 1);
  const db = databaseOn(pool);
  // One database may hold a gallery in each of its schemas.
  const name = checksumOf(new TextEncoder().encode(await currentSchema(db, place.name)));
  const lock = Number.parseInt(name.slice(0, 7), 16);
  const made = await sql`select 1 from pg_namespace where nspname = ${SCHEMA}`.execute(db);
  const boss = new PgBoss({
    db: through(pool),
    schema: SCHEMA,
    // Even "if not exists" needs the right to create one.
    createSchema: made.rows.length === 0,
    schedule: false,
    supervise: takers > 0,
    registerInstance: false,
  });
  // Clearing out old jobs fails only while the server is away, and is tried again.
  boss.on('error', () => {});
  await boss.start();
  await boss.createQueue(name);
  let hasLeftovers = true;
  return {
    name: place.name,

    /** A job whose id is there already is passed over. */
    async send(jobs: { id: string; job: Job }[]): Promise<void> {
      await boss.insert(
        name,
        jobs.map(({ id, job }) => ({ id, data: pack(job) })),
      );
    },

    /**
     * Does the next job, and says whether there was one. One transaction takes it and stores its outcome, so that a
     * job whose worker or server dies is back in the queue at once, and none has two outcomes.
     */
    take: (work: (job: Job) => Promise<Outcome>): Promise<boolean> =>
      db.transaction().execute(async (held) => {
        const run = async ({ json }: Packed): Promise<Packed> => {
          await WATCH_CONNECTION.execute(held);
          await sql`select pg_advisory_xact_lock_shared(${AT_WORK}, ${lock})`.execute(held);
          return pack(await work(JSON.parse(json)));
        };
        hasLeftovers &&= await hasLeftoverJobs(held, name);
        if (hasLeftovers && (await takeLeftoverJob(held, name, run))) return true;
        const [job] = await boss.fetch<Packed>(name, { db: fromKysely(held) });
        if (!job) return false;
        await boss.complete(name, job.id, await run(job.data), { db: fromKysely(held) });
        return true;
      }),

    /** Whether any worker has a job in hand, be it another command's. */
    async isBeingWorked(): Promise<boolean> {
      const holder = sql`select 1 from pg_locks join pg_database on pg_database.oid = database
        where datname = current_database() and locktype = 'advisory' and classid = ${AT_WORK} and objid = ${lock}`;
      return (await holder.execute(db)).rows.length > 0;
    },

    async outcome(id: string): Promise<Outcome | undefined> {
      const [job] = await boss.findJobs(name, { id });
      if (!job) throw new ShapeprintError('not-found', `${place.name}: a job has gone from its queue. Run this again.`);
      return job.state === 'completed' ? JSON.parse((job.output as Packed).json) : undefined;
    },

    async forget(ids: string[]): Promise<void> {
      if (ids.length > 0) await boss.deleteJob(name, ids);
    },

    async close(): Promise<void> {
      await boss.stop({ graceful: false });
      await db.destroy();
    },
  };
}
