import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { showProgress } from '../../src/cli/progress.ts';
import { makePart } from '../../src/demo/parts.ts';
import { encodePly } from '../../src/formats/encode.ts';
import { cachesOf } from '../../src/gallery/derived.ts';
import { keyOf } from '../../src/gallery/key.ts';
import { openGallery } from '../../src/gallery/open.ts';
import { quantile } from '../../src/geometry/measure.ts';
import { randomIndices, seededRandom } from '../../src/geometry/random.ts';
import { enroll, identify } from '../../src/index.ts';
import { findLabelled, labelOf } from '../../src/node/files/labels.ts';
import { mapInOrder } from '../../src/node/threads/pool.ts';
import { defineTask } from '../../src/node/threads/task.ts';
import { orThrow } from '../../src/results.ts';
import { encodeSurface } from '../../src/surface/codec.ts';
import { prepareSurface } from '../../src/surface/surface.ts';
import { scanOf } from '../../test/parts.js';
import { simulate } from '../programs.js';
import { cliMs, cpuMs, timeCommands } from './commands.js';

export const SIZES = [1000, 100_000];
const SEED = 101;
/** The parts that only fill the gallery get this many discs and not 15,000, which takes a quarter of the time and disk. */
const FILLER_DISCS = Number(process.env.FILLER_DISCS ?? 3000);
const FILLERS_PER_COMMIT = 500;
/** The first two are spread evenly over the 400 parts. Look-alikes are scans of the parts that fill the gallery. */
const PROBES = { whole: 400, 'one-view': 100, 'look-alike': 100 };
const COLD_CALLS = 7;

/** Grows one gallery of the demo's parts around the simulator's 400, and looks for those at each size. Times are CPU's. */
export default async function* search(sizes, folder) {
  simulate('parts', folder, '--seed', SEED, '--only', 'gallery,whole,one-view');
  const options = { gallery: join(folder, 'parts.db') };
  let held = (await enroll(join(folder, 'gallery'), options)).map(orThrow).length;
  yield { entries: held, 'kB an entry': statSync(options.gallery).size / held / 1000 };
  scanFillers(join(folder, 'look-alike'), held, Math.min(...sizes));
  for (const size of sizes) {
    await fill(options.gallery, held, size);
    held = Math.max(held, size);
    yield {
      entries: held,
      ...(await probe(folder, 'whole', options)),
      ...(await probe(folder, 'one-view', options)),
      ...(await probe(folder, 'look-alike', options)),
      ...(await timeCommands(folder, options.gallery)),
    };
  }
}

const fillerTask = defineTask(import.meta.url, () => (number) => {
  const part = makePart(number);
  const surface = encodeSurface(prepareSurface(part, { meshDiscs: FILLER_DISCS }));
  return { id: part.id, key: keyOf(part), stored: { surface, derived: cachesOf(surface) } };
});

function scanFillers(folder, from, to) {
  mkdirSync(folder);
  for (const step of randomIndices(to - from, PROBES['look-alike'], seededRandom(SEED))) {
    const number = from + step;
    writeFileSync(join(folder, `${makePart(number).id}.ply`), encodePly(scanOf(number)));
  }
}

async function fill(path, from, to) {
  const [gallery, scans] = [await openGallery(path), []];
  const numbers = Array.from({ length: to - from }, (_, i) => from + i);
  const task = fillerTask(undefined, 'filling');
  for await (const scan of mapInOrder(task, numbers, { onProgress: showProgress })) {
    if (scans.push(scan) === FILLERS_PER_COMMIT) await gallery.addAll(scans.splice(0));
  }
  await gallery.addAll(scans);
}

async function probe(folder, kind, { gallery }) {
  const all = await findLabelled(join(folder, kind), {});
  const inputs = all.filter((_, i) => i % Math.ceil(all.length / PROBES[kind]) === 0);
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
  const cold = inputs.slice(0, COLD_CALLS).map(({ file }) => cliMs('identify', file, '--gallery', gallery));
  return {
    [`${kind}: rank-1`]: `${first} of ${inputs.length}`,
    [`${kind}: wrong names`]: wrong,
    [`${kind}: warm, mean ms`]: warmMs,
    [`${kind}: cold CLI, median ms`]: quantile(cold, 0.5),
  };
}
