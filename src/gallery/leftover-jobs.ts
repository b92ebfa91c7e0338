// The jobs that release 0.2.0 left in its queue. They are done where they lie, as their results are awaited there.
import { sql } from './kysely.ts';
import type { Database } from './schema.ts';

const TABLE = 'shapeprint_queue.job';

const waitingIn = (queue: string) => sql`from ${sql.table(TABLE)} where name = ${queue} and state < 'active'`;

/** A job that a worker has in hand counts, since it comes back if that worker dies. */
export async function hasLeftoverJobs(db: Database, queue: string): Promise<boolean> {
  const table = await sql`select 1 where to_regclass(${TABLE}) is not null`.execute(db);
  return table.rows.length > 0 && (await sql`select 1 ${waitingIn(queue)} limit 1`.execute(db)).rows.length > 0;
}

/** Does the oldest within the transaction `held`, and says whether one was free. */
export async function takeLeftoverJob<Data>(
  held: Database,
  queue: string,
  work: (data: Data) => Promise<object>,
): Promise<boolean> {
  const next = sql<{ id: string; data: Data }>`select id, data ${waitingIn(queue)}
    order by created_on, id limit 1 for update skip locked`;
  const [job] = (await next.execute(held)).rows;
  if (!job) return false;
  const output = JSON.stringify(await work(job.data));
  await sql`update ${sql.table(TABLE)} set state = 'completed', completed_on = now(), output = ${output}
    where name = ${queue} and id = ${job.id}`.execute(held);
  return true;
}
