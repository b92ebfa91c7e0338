import { once } from 'node:events';
import { join } from 'node:path';
import { enroll } from '../../dist/index.js';
import { orThrow } from '../../dist/results.js';
import { folderWith, startShapeprint } from '../../test/cli.js';
import { partFiles } from '../../test/parts.js';
import { onServer } from '../../test/stores.js';
import { timed } from '../programs.js';

export const SIZES = [1000];

/** Enrolls the demo's parts through the queue, with one single-threaded worker and then with two. */
export default async function* workers([size]) {
  const parts = join(folderWith(partFiles([...Array(size).keys()])), 'parts');
  const [one, two] = [await enrollWith(1, parts), await enrollWith(2, parts)];
  yield {
    parts: size,
    'one worker, s': one.seconds,
    'two workers, s': two.seconds,
    ratio: one.seconds / two.seconds,
    'kB an entry, with its indexes': two.bytes / size / 1000,
  };
}

async function enrollWith(count, parts) {
  const options = await onServer.fresh();
  const args = ['worker', '--threads', '1', '--gallery', options.gallery];
  const started = Array.from({ length: count }, () => startShapeprint(args));
  try {
    await Promise.all(started.map(({ child }) => once(child.stdout, 'data')));
    const { seconds } = await timed(async () => (await enroll(parts, { ...options, queue: true })).forEach(orThrow));
    const [{ bytes }] = await onServer.query(
      options,
      "select sum(pg_total_relation_size(relid)) as bytes from pg_stat_user_tables where schemaname = 'public'",
    );
    return { seconds, bytes };
  } finally {
    for (const { child } of started) child.kill();
    await Promise.all(started.map(({ ended }) => ended));
  }
}
