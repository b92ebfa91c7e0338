import { shared } from '../programs.js';
import { accuracy, labelledShapes, overSeeds, turned, withClassifier } from './classifiers.js';

export default async function modelnetPointNet({ seeds, epochs, data = shared('data/modelnet10') }) {
  const shapes = await labelledShapes(data, 'test');
  const measure = (seed) =>
    withClassifier(data, { method: 'pointnet', pose: 'aligned', epochs, seed }, async (answer) => ({
      aligned: accuracy(await answer(shapes)),
      'test shapes turned': accuracy(await answer(turned(shapes, seed))),
    }));
  return overSeeds(seeds, measure, { aligned: '90%' });
}
