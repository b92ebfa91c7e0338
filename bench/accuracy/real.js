import { join } from 'node:path';
import { showProgress } from '../../src/cli/progress.ts';
import { gaussian, seededRandom } from '../../src/geometry/random.ts';
import { compose, moveShape, randomRotation, translation } from '../../src/geometry/transform.ts';
import { enroll, gallery, readShape } from '../../src/index.ts';
import { runTrials } from '../../src/node/evaluation/trials.ts';
import { findLabelled } from '../../src/node/files/labels.ts';
import { orThrow } from '../../src/results.ts';
import { inScratchFolder, shared } from '../programs.js';
import { hasWrongName, namingFigures, share } from './simulated.js';

/** In millimetres. */
const SHIFT = 500;

async function trialsOf(sources, options) {
  const { trials, failures } = await runTrials(await findLabelled(sources, {}), options);
  failures.forEach(orThrow);
  return trials;
}

/** Each view in a pose of its own for each seed, so that the origin says nothing of the camera. */
async function moved(views, seeds) {
  const shapes = await Promise.all(
    views.map(async ({ file, truth }) => ({ ...(await readShape(file)), label: truth })),
  );
  return seeds.flatMap((seed) => {
    const random = seededRandom(seed);
    const anywhere = () => compose(translation([0, 1, 2].map(() => SHIFT * gaussian(random))), randomRotation(random));
    return shapes.map((shape) => moveShape(shape, anywhere()));
  });
}

/** Each view against a copy of the gallery that lacks its own model. */
async function asStrangers(views, whole, folder) {
  const trials = [];
  for (const [id, own] of Map.groupBy(views, ({ truth }) => truth)) {
    const options = { gallery: join(folder, `without-${id}.db`) };
    await gallery.export(options.gallery, whole);
    await gallery.remove(id, options);
    trials.push(
      ...(await trialsOf(
        own.map(({ file }) => file),
        options,
      )),
    );
  }
  return trials;
}

export default ({ seeds }) =>
  inScratchFolder(async (folder) => {
    const options = { gallery: join(folder, 'gallery.db'), onProgress: showProgress };
    (await enroll(shared('data/real/models'), options)).forEach(orThrow);
    const views = await trialsOf(shared('data/real/views'), options);
    return [
      ...namingFigures('views', views, { rank1: 92, own: 75, wrong: 0 }),
      share('views: strangers given a name', await asStrangers(views, options, folder), hasWrongName, '≤ 5%'),
      ...namingFigures('in any pose', await trialsOf(await moved(views, seeds), options), {
        rank1: 90,
        own: 65,
        wrong: 0,
      }),
      ...namingFigures('on a table', await trialsOf(shared('data/real/on-table'), options), {
        rank1: 90,
        own: 65,
        wrong: 0,
      }),
    ];
  });
