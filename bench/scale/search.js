import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { showProgress } from '../../dist/cli/progress.js';
import { makePart } from '../../dist/demo/parts.js';
import { quantile } from '../../dist/geometry/measure.js';
import { enroll, identify } from '../../dist/index.js';
import { findLabelled, labelOf } from '../../dist/node/labels.js';
import { orThrow } from '../../dist/results.js';
import { CLI } from '../../test/cli.js';
import { simulate } from '../programs.js';

export const SIZES = [1000, 10_000, 100_000];
const SEED = 101;
const PARTS_PER_CALL = 2000;
/** Of each kind, evenly spread. */
const PROBES = Number(process.env.PROBES ?? 400);
const COLD_CALLS = 7;

const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
const REPORT_CPU = `data:text/javascript,process.on('exit', () => console.log((${cpuMs})()))`;

/** Grows one gallery of the demo's parts around the simulator's 400, and looks for those at each size. Times are CPU's. */
export default async function* search(sizes, folder) {
  simulate('parts', folder, '--seed', SEED, '--only', 'gallery,whole,one-view');
  const options = { gallery: join(folder, 'parts.db') };
  let held = (await enroll(join(folder, 'gallery'), options)).map(orThrow).length;
  for (const size of sizes) {
    while (held < size) {
      const parts = Array.from({ length: Math.min(PARTS_PER_CALL, size - held) }, (_, i) => makePart(held + i));
      const labelled = parts.map((part) => ({ ...part, label: part.id }));
      held += (await enroll(labelled, { ...options, onProgress: showProgress })).map(orThrow).length;
    }
    yield {
      entries: held,
      'kB an entry': statSync(options.gallery).size / held / 1000,
      ...(await probe(folder, 'whole', options)),
      ...(await probe(folder, 'one-view', options)),
    };
  }
}

async function probe(folder, kind, { gallery }) {
  const all = await findLabelled(join(folder, kind), {});
  const inputs = all.filter((_, i) => i % Math.ceil(all.length / PROBES) === 0);
  const warm = async ({ file }) => orThrow((await identify(file, { gallery, threads: 1 }))[0]);
  await warm(all[1]);
  const started = cpuMs();
  let [first, wrong] = [0, 0];
  for (const input of inputs) {
    const { id, candidates } = await warm(input);
    first += Number(candidates[0].id === labelOf(input));
    wrong += Number(id !== null && id !== labelOf(input));
  }
  const warmMs = (cpuMs() - started) / inputs.length;
  const cold = inputs.slice(0, COLD_CALLS).map(({ file }) => {
    const printed = execFileSync(process.execPath, [
      '--import',
      REPORT_CPU,
      CLI,
      'identify',
      file,
      '--gallery',
      gallery,
    ]);
    return Number(String(printed).trim().split('\n').at(-1));
  });
  return {
    [`${kind}: rank-1`]: `${first} of ${inputs.length}`,
    [`${kind}: wrong names`]: wrong,
    [`${kind}: warm, mean ms`]: warmMs,
    [`${kind}: cold CLI, median ms`]: quantile(cold, 0.5),
  };
}
