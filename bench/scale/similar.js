import { hash } from 'node:crypto';
import { join } from 'node:path';
import { checksumOf } from '../../src/gallery/checksum.ts';
import { DERIVED, scansWith } from '../../src/gallery/derived.ts';
import { openGallery } from '../../src/gallery/open.ts';
import { quantile } from '../../src/geometry/measure.ts';
import { seededRandom } from '../../src/geometry/random.ts';
import { enroll, readShape, similar } from '../../src/index.ts';
import { findInputs } from '../../src/node/files/inputs.ts';
import { orThrow } from '../../src/results.ts';
import { decodeDescriptor, descriptorOf, likenessSketch, mostAlike } from '../../src/retrieve/likeness.ts';
import { sizeOf, sizeSignature } from '../../src/retrieve/signature.ts';
import { decodeSurface, encodeSurface } from '../../src/surface/codec.ts';
import { prepareReference } from '../../src/surface/readings.ts';
import { shared } from '../programs.js';
import { cliMs, cpuMs } from './commands.js';

export const SIZES = [1000, 100_000];
const ROWS_PER_INSERT = 2000;
/** One brick in this many is a probe, and is not enrolled. */
const PROBE_EVERY = 25;
const COLD_CALLS = 5;

/**
 * `similar` among the bricks, in a gallery that is filled up with synthetic entries. Each has a blend of two bricks'
 * descriptors and radii, and no surface, since `similar` reads none. Times are CPU's.
 */
export default async function* similarAtSize(sizes, folder) {
  const files = (await findInputs(shared('data/bricks'))).map(({ file }) => file);
  const { probes, enrolled } = Object.groupBy(files, (_, i) => (i % PROBE_EVERY ? 'enrolled' : 'probes'));
  const path = join(folder, 'bricks.db');
  (await enroll(enrolled, { gallery: path })).forEach(orThrow);
  const gallery = await openGallery(path);
  const entries = (await scansWith(gallery.db, ['descriptor', 'signature']).orderBy('id').execute()).map(
    ({ id, descriptor, signature }) => ({ id, descriptor: decodeDescriptor(descriptor), size: sizeOf(signature) }),
  );
  const blend = blender([...entries]);
  for (const size of sizes) {
    while (entries.length < size) {
      const length = Math.min(ROWS_PER_INSERT, size - entries.length);
      const made = Array.from({ length }, (_, i) => ({ id: `blend ${entries.length + i}`, ...blend() }));
      await insert(gallery, made);
      entries.push(...made);
    }
    yield { entries: entries.length, ...(await measure(probes, path, entries)) };
  }
}

function blender(bricks) {
  const random = seededRandom(1);
  const lengthOf = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  const whole = lengthOf(bricks[0].descriptor);
  return () => {
    const [a, b] = [0, 1].map(() => bricks[Math.floor(random() * bricks.length)]);
    const share = random();
    const mixed = new Float64Array(a.descriptor).map((part, i) => share * part + (1 - share) * b.descriptor[i]);
    const factor = whole / lengthOf(mixed);
    return {
      descriptor: new Int16Array(mixed.map((part) => Math.round(factor * part))),
      size: { radius: a.size.radius ** share * b.size.radius ** (1 - share) },
    };
  };
}

function insert(gallery, entries) {
  const checked = (column, bytes) => ({ [column]: bytes, checksum: checksumOf(bytes) });
  const derived = (kind, make) => [DERIVED[kind].table, (entry) => checked(DERIVED[kind].column, make(entry))];
  const tables = [
    ['surfaces', () => checked('surface', new Uint8Array())],
    ['scans', ({ id }) => ({ id })],
    derived('signature', ({ size }) => sizeSignature(size)),
    derived('descriptor', ({ descriptor }) => new Uint8Array(descriptor.buffer)),
    derived('likeness', ({ descriptor, size }) => likenessSketch(descriptor, size.radius)),
  ];
  return gallery.change(async ({ db }) => {
    for (const [table, rowOf] of tables) {
      const rows = entries.map((entry) => ({ key: hash('sha256', entry.id), ...rowOf(entry) }));
      await db.insertInto(table).values(rows).execute();
    }
  });
}

async function measure(probes, gallery, entries) {
  const cold = probes.slice(0, COLD_CALLS).map((file) => cliMs('similar', file, '--gallery', gallery));
  const figures = { 'the first CLI call, ms': cold[0], 'a CLI call, median ms': quantile(cold, 0.5) };
  for (const size of [false, true]) {
    const [name, options] = [size ? 'with --size' : 'by shape', { gallery, size, threads: 1 }];
    await similar(probes.slice(0, COLD_CALLS), options);
    const started = cpuMs();
    const found = (await similar(probes, options)).map(orThrow);
    figures[`${name}: warm, mean ms`] = (cpuMs() - started) / probes.length;
    let [kept, listed] = [0, 0];
    for (const { file, candidates } of found) {
      const surface = decodeSurface(encodeSurface(prepareReference(await readShape(file))));
      const exact = mostAlike({ descriptor: descriptorOf(surface), size: size && surface }, entries, candidates.length);
      kept += exact.filter(({ id }) => candidates.some((each) => each.id === id)).length;
      listed += exact.length;
    }
    figures[`${name}: listed, of those that ranking all gives`] = `${kept} of ${listed}`;
  }
  return figures;
}
