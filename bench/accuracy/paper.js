import { moveShape, scaling } from '../../src/geometry/transform.ts';
import { shared } from '../programs.js';
import { accuracy, labelledShapes, overSeeds, turned, withClassifier } from './classifiers.js';

/** The paper's figures for ModelNet10. */
const PUBLISHED = { 'one descriptor a shape': '91.9%', '16 subsamples': '92.7%' };

/** The published descriptor's accuracy (Table 3), its scale test, and what rotation does to it. */
export default async function paper({ seeds, data = shared('data/modelnet10') }) {
  const shapes = await labelledShapes(data, 'test');
  async function measure(seed) {
    const options = { method: 'elm', pose: 'aligned', seed };
    const single = await withClassifier(data, options, async (answer) => ({
      'one descriptor a shape': accuracy(await answer(shapes)),
      'test shapes scaled by 0.5': accuracy(await answer(shapes.map((shape) => moveShape(shape, scaling(0.5))))),
      'test shapes turned': accuracy(await answer(turned(shapes, seed))),
    }));
    const subsampled = await withClassifier(data, { ...options, subsamples: 16 }, (answer) => answer(shapes));
    return { ...single, '16 subsamples': accuracy(subsampled) };
  }
  return overSeeds(seeds, measure, PUBLISHED);
}
