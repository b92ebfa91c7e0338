import { once } from 'node:events';
import { join } from 'node:path';
import { enroll, identify } from '../../src/index.ts';
import { orThrow } from '../../src/results.ts';
import { folderWith, startShapeprint } from '../../test/cli.js';
import { partFiles } from '../../test/parts.js';
import { onServer } from '../../test/stores.js';
import { timed } from '../programs.js';

export const SIZES = [1000];

/** Enrolls the demo's parts through the queue and identifies a scan of each, with one single-threaded worker and with two. */
export default async function* workers([size]) {
  const numbers = [...Array(size).keys()];
  const folder = folderWith(partFiles(numbers, numbers));
  const [one, two] = [await workWith(1, folder), await workWith(2, folder)];
  const figures = ['enroll', 'identify'].flatMap((job) => [
    [`${job}: one worker, s`, one[job]],
    [`${job}: two workers, s`, two[job]],
    [`${job}: ratio`, one[job] / two[job]],
  ]);
  yield { parts: size, ...Object.fromEntries(figures), 'kB an entry, with its indexes': two.bytes / size / 1000 };
}

async function workWith(count, folder) {
  const options = await onServer.fresh();
  const args = ['worker', '--threads', '1', '--gallery', options.gallery];
  const started = Array.from({ length: count }, () => startShapeprint(args));
  const secondsFor = async (command, files) =>
    (await timed(async () => (await command(join(folder, files), { ...options, queue: true })).forEach(orThrow)))
      .seconds;
  try {
    await Promise.all(started.map(({ child }) => once(child.stdout, 'data')));
    const seconds = { enroll: await secondsFor(enroll, 'parts'), identify: await secondsFor(identify, 'scans') };
    const [{ bytes }] = await onServer.query(
      options,
      "select sum(pg_total_relation_size(relid)) as bytes from pg_stat_user_tables where schemaname = 'public'",
    );
    return { ...seconds, bytes };
  } finally {
    for (const { child } of started) child.kill();
    await Promise.all(started.map(({ ended }) => ended));
  }
}
