// Times shapeprint beside the programs in ../shared/peers, one after the other, and prints the ratios.
// Usage: PEERS=<Python environment> npm run bench [row names]
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { basename } from 'node:path';
import { Table } from '../src/cli/table.ts';
import { inScratchFolder } from './programs.js';

// A row is a file in rows/. Its default export takes an empty folder and returns one or more
// { job, ours, peer, target, note }: both times in seconds, and the ratio that is aimed for.
const rows = readdirSync(new URL('rows', import.meta.url)).map((file) => basename(file, '.js'));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : rows;
const unknown = chosen.find((name) => !rows.includes(name));
if (unknown || !process.env.PEERS) {
  console.error(
    unknown
      ? `There is no row ${unknown}. The rows are ${rows.join(', ')}.`
      : 'Set PEERS to the Python environment that ../shared/peers/README.md describes.',
  );
  process.exit(2);
}

const table = new Table({
  job: ({ job }) => job,
  'shapeprint, ms': ({ ours }) => 1000 * ours,
  'peer, ms': ({ peer }) => 1000 * peer,
  ratio: ({ ours, peer }) => `${(peer / ours).toFixed(1)}x`,
  target: ({ target }) => target && `${target}x`,
  note: ({ note }) => note,
});

const measured = [];
for (const name of chosen) {
  console.error(`Timing ${name}`);
  try {
    measured.push(await inScratchFolder((await import(`./rows/${name}.js`)).default));
  } catch (error) {
    console.error(error);
    process.exitCode = 2;
  }
}
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
process.stdout.write(table.whole(measured.flat()));
