import { hash } from 'node:crypto';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { showProgress } from '../../src/cli/progress.ts';
import { makePart } from '../../src/demo/parts.ts';
import { encodePly } from '../../src/formats/encode.ts';
import { cachesOf, scansWith } from '../../src/gallery/derived.ts';
import { openGallery } from '../../src/gallery/open.ts';
import { quantile } from '../../src/geometry/measure.ts';
import { randomIndices, seededRandom } from '../../src/geometry/random.ts';
import { enroll, identify, readShape, similar } from '../../src/index.ts';
import { findLabelled, labelOf } from '../../src/node/files/labels.ts';
import { mapInOrder } from '../../src/node/threads/pool.ts';
import { defineTask } from '../../src/node/threads/task.ts';
import { orThrow } from '../../src/results.ts';
import { decodeDescriptor, descriptorOf, likenessSketch, mostAlike } from '../../src/retrieve/likeness.ts';
import { sizeOf, sizeSignature } from '../../src/retrieve/signature.ts';
import { sketchOf } from '../../src/retrieve/sketch.ts';
import { decodeSurface, encodeSurface } from '../../src/surface/codec.ts';
import { prepareReference } from '../../src/surface/readings.ts';
import { prepareSurface } from '../../src/surface/surface.ts';
import { scanOf } from '../../test/parts.js';
import { simulate } from '../programs.js';
import { cliMs, cpuMs, timeCommands } from './commands.js';

export const SIZES = [1000, 100_000];
const SEED = 101;
/** The parts that only fill the gallery get this many discs and not 15,000, which takes a quarter of the time and disk. */
const FILLER_DISCS = Number(process.env.FILLER_DISCS ?? 3000);
/** Past the first size of gallery, each of them is stored at this many sizes, a tenth apart, and prepared only once. */
const FILLER_SIZES = Number(process.env.FILLER_SIZES ?? 10);
const FILLERS_PER_COMMIT = 500;
/** The first two are spread evenly over the 400 parts. Look-alikes are scans of the parts that fill the gallery. */
const PROBES = { whole: 100, 'one-view': 50, 'look-alike': 50 };
const COLD_CALLS = 5;

/** Grows one gallery of the demo's parts around the simulator's 400, and looks for those at each size. Times are CPU's. */
export default async function* search(sizes, folder) {
  simulate('parts', folder, '--seed', SEED, '--only', 'gallery,whole,one-view');
  const options = { gallery: join(folder, 'parts.db') };
  let held = (await enroll(join(folder, 'gallery'), options)).map(orThrow).length;
  yield { entries: held, 'kB an entry': statSync(options.gallery).size / held / 1000 };
  scanFillers(join(folder, 'look-alike'), held, Math.min(...sizes));
  for (const size of sizes) {
    await fill(options.gallery, held, size, size === sizes[0] ? 1 : FILLER_SIZES);
    held = Math.max(held, size);
    yield {
      entries: held,
      'GB on disk': statSync(options.gallery).size / 1e9,
      ...(await likeness(folder, options)),
      ...(await probe(folder, 'whole', options)),
      ...(await probe(folder, 'one-view', options)),
      ...(await probe(folder, 'look-alike', options)),
      ...(await timeCommands(folder, options.gallery)),
    };
  }
}

const fillerTask = defineTask(import.meta.url, (sizes) => (number) => {
  const part = makePart(number);
  const surface = prepareSurface(part, { meshDiscs: FILLER_DISCS });
  const caches = Object.fromEntries(cachesOf(encodeSurface(surface)).map((each) => [each.kind, each]));
  return Array.from({ length: sizes }, (_, step) => {
    const [id, radius] = [step ? `${part.id} size ${step}` : part.id, surface.radius * 1.1 ** step];
    const signature = caches.signature.bytes.slice();
    signature.set(sizeSignature({ radius }).subarray(0, Float64Array.BYTES_PER_ELEMENT));
    const likeness = likenessSketch(decodeDescriptor(caches.descriptor.bytes), radius);
    const resized = { signature, sketch: sketchOf(signature), likeness };
    const derived = Object.values(caches).map((each) => ({ ...each, bytes: resized[each.kind] ?? each.bytes }));
    return { id, key: hash('sha256', id), stored: { surface: encodeSurface({ ...surface, radius }), derived } };
  });
});

function scanFillers(folder, from, to) {
  mkdirSync(folder);
  for (const step of randomIndices(to - from, PROBES['look-alike'], seededRandom(SEED))) {
    const number = from + step;
    writeFileSync(join(folder, `${makePart(number).id}.ply`), encodePly(scanOf(number)));
  }
}

async function fill(path, from, to, sizes) {
  const [gallery, scans] = [await openGallery(path), []];
  const numbers = Array.from({ length: Math.ceil((to - from) / sizes) }, (_, i) => from + i);
  for await (const made of mapInOrder(fillerTask(sizes, 'filling'), numbers, { onProgress: showProgress })) {
    if (scans.push(...made) >= FILLERS_PER_COMMIT) await gallery.addAll(scans.splice(0));
  }
  await gallery.addAll(scans);
}

async function probesOf(folder, kind, count = PROBES[kind]) {
  const all = await findLabelled(join(folder, kind), {});
  return all.filter((_, i) => i % Math.ceil(all.length / count) === 0);
}

const coldMs = (command, { file }, gallery) => cliMs(command, file, '--gallery', gallery);

/** `similar`, which is the first command to open the filled gallery, and its lists against those of ranking all. */
async function likeness(folder, { gallery }) {
  const inputs = [...(await probesOf(folder, 'whole', 10)), ...(await probesOf(folder, 'look-alike', 10))];
  const cold = inputs.slice(0, COLD_CALLS).map((input) => coldMs('similar', input, gallery));
  const figures = { 'similar: the first CLI call, ms': cold[0], 'similar: cold CLI, median ms': quantile(cold, 0.5) };
  const rows = await scansWith((await openGallery(gallery)).db, ['descriptor', 'signature']).execute();
  const all = rows.map(({ id, descriptor, signature }) => ({
    id,
    descriptor: decodeDescriptor(descriptor),
    size: sizeOf(signature),
  }));
  const files = inputs.map(({ file }) => file);
  for (const size of [false, true]) {
    const [name, options] = [size ? 'similar --size' : 'similar', { gallery, size, threads: 1 }];
    await similar(files.slice(0, COLD_CALLS), options);
    const started = cpuMs();
    const found = (await similar(files, options)).map(orThrow);
    figures[`${name}: warm, mean ms`] = (cpuMs() - started) / files.length;
    let same = 0;
    for (const { file, candidates } of found) {
      const surface = decodeSurface(encodeSurface(prepareReference(await readShape(file))));
      const exact = mostAlike({ descriptor: descriptorOf(surface), size: size && surface }, all, candidates.length);
      same += Number(exact.every(({ score }, rank) => score === candidates[rank].score));
    }
    figures[`${name}: lists that score as ranking all does`] = `${same} of ${files.length}`;
  }
  return figures;
}

async function probe(folder, kind, { gallery }) {
  const inputs = await probesOf(folder, kind);
  const warm = async ({ file }) => orThrow((await identify(file, { gallery, threads: 1 }))[0]);
  await warm(inputs.at(-1));
  const started = cpuMs();
  let [first, wrong] = [0, 0];
  for (const input of inputs) {
    const { id, candidates } = await warm(input);
    first += Number(candidates[0].id === labelOf(input));
    wrong += Number(id !== null && id !== labelOf(input));
  }
  const warmMs = (cpuMs() - started) / inputs.length;
  const cold = inputs.slice(0, COLD_CALLS).map((input) => coldMs('identify', input, gallery));
  return {
    [`${kind}: rank-1`]: `${first} of ${inputs.length}`,
    [`${kind}: wrong names`]: wrong,
    [`${kind}: warm, mean ms`]: warmMs,
    [`${kind}: cold CLI, median ms`]: quantile(cold, 0.5),
  };
}
