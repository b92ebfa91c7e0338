import { join } from 'node:path';
import { findInputs } from '../../src/node/files/inputs.ts';
import { stemOf } from '../../src/node/files/labels.ts';
import { inScratchFolder, shared, simulate } from '../programs.js';
import { accuracy, labelledShapes, overSeeds, shareOf, unknown, withClassifier } from './classifiers.js';

const figuresOf = (name, answers) => ({
  [name]: accuracy(answers),
  [`${name}: right`]: shareOf(answers, ({ label, truth }) => label === truth),
  [`${name}: withheld`]: unknown(answers),
});

/** Each model is a class. */
async function real(seed) {
  const [models, views, crops] = await Promise.all(
    ['models', 'views', 'on-table'].map((name) => labelledShapes(shared(`data/real/${name}`))),
  );
  return withClassifier(models, { views: true, seed }, async (answer) => ({
    ...figuresOf('real views', await answer(views)),
    ...figuresOf('real crops with a table', await answer(crops)),
  }));
}

/** Each family is a class, and the parts that are scanned are left out of training. */
const bricks = (seed) =>
  inScratchFolder(async (folder) => {
    simulate('sensors', folder, '--seed', seed, '--only', 'depth-camera');
    const files = await findInputs(shared('data/bricks'));
    const familyOf = new Map(files.map(({ file, folders }) => [stemOf(file), folders[0]]));
    const scans = await labelledShapes(join(folder, 'depth-camera-strangers'));
    const scanned = new Set(scans.map(({ label }) => label));
    const meshes = (await labelledShapes(shared('data/bricks'))).filter((_, i) => !scanned.has(stemOf(files[i].file)));
    const views = scans.map((scan) => ({ ...scan, label: familyOf.get(scan.label) }));
    return withClassifier(meshes, { views: true, seed }, async (answer) =>
      figuresOf('simulated views of new bricks', await answer(views)),
    );
  });

/** Classifiers that are trained on whole meshes, and shown single views. `data` picks one set. */
export default async function views({ seeds, data }) {
  const targets = { 'real views': '70%', 'simulated views of new bricks': '70%' };
  const figures = [];
  for (const measure of data ? [{ real, bricks }[data]] : [real, bricks])
    figures.push(...(await overSeeds(seeds, measure, targets)));
  return figures;
}
