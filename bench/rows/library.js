// What `duplicates` costs beside a yardstick of its own, which stands in the peer's column.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodePly } from '../../src/formats/encode.ts';
import { readShape } from '../../src/index.ts';
import { torus } from '../../test/sample-files.js';
import { posed, stretched } from '../../test/solids.js';
import { shapeprint, simulate, timed } from '../programs.js';

const SEED = 101;

function write(path, shape) {
  writeFileSync(path, encodePly({ ...shape, positions: Float32Array.from(shape.positions) }));
  return path;
}

/** The copy's triangles start at number `first` of the mesh's. */
async function largeMeshes(folder, first) {
  const mesh = stretched(torus(1000), 1, 1.3, 1);
  const triangles = mesh.triangles.map((_, i, all) => all[(i + 3 * first) % all.length]);
  const paths = [mesh, posed({ ...mesh, triangles }, 1)].map((shape, i) =>
    write(join(folder, `large-${i}.ply`), shape),
  );
  const reading = await timed(() => shapeprint('info', ...paths));
  const { result, seconds } = await timed(() => shapeprint('duplicates', ...paths, '--no-cache'));
  return {
    job: `a mesh of 2 million triangles and its copy in ${first ? 'another' : 'the same'} order, against info`,
    ours: seconds,
    peer: reading.seconds,
    target: 0.2,
    note: result[0].files[1].relation,
  };
}

async function secondRun(files, folder) {
  const run = () => timed(() => shapeprint('duplicates', files, '--cache', join(folder, 'cache')));
  const first = await run();
  for (const [i, name] of readdirSync(files).slice(0, 10).entries()) {
    write(join(files, `new-${i}.ply`), posed(await readShape(join(files, name)), i));
  }
  const { seconds } = await run();
  return {
    job: '1,000 files again with 1% more, against the first run',
    ours: seconds,
    peer: first.seconds,
    target: 10,
  };
}

/** Each brick in ten proportions, and each of those once more in another pose, every other one mirrored. */
async function tenTimes(files, folder) {
  const truth = readFileSync(join(files, '../truth.tsv'), 'utf8').split('\n');
  const originals = truth.map((row) => row.split('\t')).filter(([, , disguise]) => disguise === 'original');
  const sets = Array.from({ length: 10 }, (_, set) => join(folder, 'many', String(set)));
  for (const set of sets) mkdirSync(set, { recursive: true });
  for (const [i, [name]] of originals.entries()) {
    const brick = await readShape(join(files, name));
    for (const [n, set] of sets.entries()) {
      const part = stretched(brick, 1 + 0.05 * n, 1, 1 + 0.03 * n);
      write(join(set, `${i}.ply`), part);
      write(join(set, `${i}-copy.ply`), posed(stretched(part, i % 2 ? -1 : 1, 1, 1), i));
    }
  }
  const code = `import { duplicates } from '${new URL('../../dist/index.js', import.meta.url)}';
    const lines = await duplicates(process.argv[1], { cache: false });
    console.log(lines.filter(({ files }) => files).length, 'groups,', Math.round(process.resourceUsage().maxRSS / 1024), 'MB');`;
  const run = (path) =>
    timed(() => execFileSync(process.execPath, ['--input-type=module', '-e', code, path], { encoding: 'utf8' }).trim());
  const [few, many] = [await run(sets[5]), await run(join(folder, 'many'))];
  return {
    job: '10,000 files, against ten times 1,000',
    ours: many.seconds,
    peer: 10 * few.seconds,
    target: 0.83,
    note: many.result,
  };
}

export default async function library(folder) {
  simulate('copies', folder, '--seed', SEED);
  const files = join(folder, 'files');
  return [
    await largeMeshes(folder, 0),
    await largeMeshes(folder, 700_001),
    await secondRun(files, folder),
    await tenTimes(files, folder),
  ];
}
