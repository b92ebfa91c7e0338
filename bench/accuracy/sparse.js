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
export default async function sparseClouds({ seeds: [seed], size: [, count = Infinity] }) {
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
