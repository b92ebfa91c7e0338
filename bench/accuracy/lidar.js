import { moveShape, scaling } from '../../src/geometry/transform.ts';
import { shared } from '../programs.js';
import { accuracy, labelledShapes, overSeeds, unknown, withClassifier } from './classifiers.js';

const TARGETS = { 'with size, aligned': '99%', 'buildings at a hundredth of their size called unknown': 'all' };

/** Real airborne scans, which stand upright and have their true size. */
export default async function lidar({ seeds }) {
  const shapes = await labelledShapes(shared('data/lidar'), 'test');
  const shrunk = shapes.filter(({ label }) => label === 'building').map((shape) => moveShape(shape, scaling(0.01)));
  const measure = (seed) =>
    withClassifier(shared('data/lidar'), { size: true, pose: 'aligned', seed }, async (answer) => {
      const answers = await answer(shapes);
      return {
        'with size, aligned': accuracy(answers),
        'called unknown': unknown(answers),
        'buildings at a hundredth of their size called unknown': unknown(await answer(shrunk)),
      };
    });
  return overSeeds(seeds, measure, TARGETS);
}
