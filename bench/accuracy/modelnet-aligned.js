import { shared } from '../programs.js';
import { accuracy, labelledShapes, overSeeds, withClassifier } from './classifiers.js';

export default async function modelnetAligned({ seeds, data = shared('data/modelnet10') }) {
  const shapes = await labelledShapes(data, 'test');
  const measure = (seed) =>
    withClassifier(data, { pose: 'aligned', seed }, async (answer) => ({ aligned: accuracy(await answer(shapes)) }));
  return overSeeds(seeds, measure, { aligned: '94%' });
}
