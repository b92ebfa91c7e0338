// Measures galleries under kills and at size. Each run is a file beside this one.
// Usage: npm run scale kills|search|similar|vectors|workers [sizes]
import { cpus } from 'node:os';
import { Table } from '../../src/cli/table.ts';
import { inScratchFolder } from '../programs.js';

const RUNS = ['kills', 'search', 'similar', 'vectors', 'workers'];
const [name, ...given] = process.argv.slice(2);
const sizes = given.map(Number);
if (!RUNS.includes(name) || !sizes.every((size) => Number.isInteger(size) && size > 0)) {
  console.error(`Usage: npm run scale ${RUNS.join('|')} [sizes]`);
  process.exit(2);
}

const { default: run, SIZES } = await import(`./${name}.js`);
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
await inScratchFolder(async (folder) => {
  for await (const figures of run(sizes.length > 0 ? sizes : SIZES, folder)) {
    const table = new Table({ figure: ([figure]) => figure, value: ([, value]) => value });
    console.log(table.whole(Object.entries(figures)));
  }
});
