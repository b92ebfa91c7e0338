import { basename, dirname, join } from 'node:path';
import { seededRandom } from '../../src/geometry/random.ts';
import { compose, moveShape, randomRotation, scaling } from '../../src/geometry/transform.ts';
import { enroll, readShape, similar } from '../../src/index.ts';
import { findInputs } from '../../src/node/files/inputs.ts';
import { orThrow } from '../../src/results.ts';
import { inScratchFolder, shared } from '../programs.js';
import { share } from './simulated.js';

const CLASS_SIZE = 20;

/** Each shape of SHREC'07 against the other 379. Probes and enrolled shapes each get a pose and a size of their own. */
export default async function similarShapes({ seeds: [seed] }) {
  const random = seededRandom(seed);
  const shapes = [];
  for (const { file } of await findInputs(shared('data/shrec07'))) {
    shapes.push({ ...(await readShape(file)), label: `${basename(dirname(file))}/${basename(file)}` });
  }
  const disguised = () =>
    shapes.map((shape) => moveShape(shape, compose(randomRotation(random), scaling(10 ** (2 * random() - 1)))));
  const found = await inScratchFolder(async (folder) => {
    const options = { gallery: join(folder, 'shrec07.db'), top: CLASS_SIZE };
    (await enroll(disguised(), options)).forEach(orThrow);
    return (await similar(disguised(), options)).map(orThrow);
  });
  const tiers = found.map(({ candidates }, i) =>
    candidates
      .filter(({ id }) => id !== shapes[i].label)
      .slice(0, CLASS_SIZE - 1)
      .map(({ id }) => dirname(id) === dirname(shapes[i].label)),
  );
  return [
    share('the nearest has the same class', tiers, ([isSame]) => isSame, '≥ 92%'),
    share('the nearest 19 that have the same class', tiers.flat(), (isSame) => isSame),
  ];
}
