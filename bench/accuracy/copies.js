import { basename, dirname } from 'node:path';
import { randomIndices, seededRandom } from '../../src/geometry/random.ts';
import { gatherPoints, sampleShape } from '../../src/geometry/sample.ts';
import { duplicates, readShape } from '../../src/index.ts';
import { findInputs } from '../../src/node/files/inputs.ts';
import { orThrow } from '../../src/results.ts';
import { posed } from '../../test/solids.js';
import { shared } from '../programs.js';
import { share } from './simulated.js';

const POINTS = 2048;
/** A mesh is sampled evenly. A few points drawn from many such samples clump as independent ones do. */
const POOL = 32 * POINTS;

/** Two samplings of each brick, in poses of their own, searched together. */
async function sparseClouds(seed, count = Infinity) {
  const random = seededRandom(seed);
  const all = await findInputs(shared('data/bricks'));
  const bricks = all.filter((_, i) => i % Math.ceil(all.length / Math.min(count, all.length)) === 0);
  const clouds = [];
  for (const { file } of bricks) {
    const mesh = await readShape(file);
    for (const side of [0, 1]) {
      const positions = gatherPoints(sampleShape(mesh, POOL, random).points, randomIndices(POOL, POINTS, random));
      clouds.push(posed({ positions }, seed + 2 * clouds.length + side));
    }
  }
  const groups = (await duplicates(clouds)).map(orThrow);
  const bricksIn = ({ files }) => files.map(({ file }) => Math.floor(Number(/\d+/.exec(file)[0]) / 2));
  const together = new Set(groups.map(bricksIn).flatMap((own) => own.filter((brick, i) => own.indexOf(brick) < i)));
  const isMixed = (group) => new Set(bricksIn({ files: group.files.filter(isUnchanged) })).size > 1;
  return [
    share('bricks whose two clouds are grouped', bricks, (_, i) => together.has(i), '≥ 95%'),
    share('groups that take two bricks for one', groups, isMixed),
    share('groups that offer a cloud for removal', groups, ({ spare }) => spare.length > 0, '0%'),
  ];
}

const isUnchanged = ({ relation }) => relation !== 'mirrored' && relation !== 'rescaled';

const linesOf = async (folder) => (await duplicates(shared(folder), { revisions: true, cache: false })).map(orThrow);

async function housings() {
  const lines = await linesOf('data/defects');
  const pairs = lines.flatMap(({ revisions }) => (revisions ? [revisions] : []));
  const files = (await findInputs(shared('data/defects'))).map(({ file }) => file);
  const local = files.filter((file) => !/(good|thick)\.ply$/.test(file));
  const isRevision = (file) =>
    pairs.some((pair) => pair.includes(file) && pair.some((each) => each.endsWith('good.ply')));
  return [
    share('local defects found as revisions of their design', local, isRevision, '100%'),
    share('pairs that join two housings', pairs, ([a, b]) => dirname(a) !== dirname(b), '0%'),
    { figure: 'housings taken for copies', value: lines.filter(({ files }) => files).length, target: '0' },
  ];
}

async function printerParts() {
  const lines = await linesOf('data/printer-parts');
  const files = (await findInputs(shared('data/printer-parts'))).map(({ file }) => file);
  const namesakes = [...Map.groupBy(files, (file) => basename(file)).values()].filter(({ length }) => length === 2);
  const listedBy = (filesIn) => (pair) => lines.some((line) => pair.every((file) => filesIn(line)?.includes(file)));
  const [isCopy, isRevision] = [({ files }) => files?.map(({ file }) => file), ({ revisions }) => revisions].map(
    listedBy,
  );
  return [
    share('printer parts of one name that are copies', namesakes, isCopy),
    share('printer parts of one name that are revisions', namesakes, isRevision),
  ];
}

export default async function copies({ seeds: [seed], size: [, count] }) {
  return [...(await sparseClouds(seed, count)), ...(await housings()), ...(await printerParts())];
}
