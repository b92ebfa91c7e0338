import { measureClassifier } from '../../src/evaluate/classifier.ts';
import { centroid } from '../../src/geometry/measure.ts';
import { gaussian, randomIndices, seededRandom } from '../../src/geometry/random.ts';
import { gatherPoints, sampleShape } from '../../src/geometry/sample.ts';
import { moveShape, scaling, translation } from '../../src/geometry/transform.ts';
import { shared } from '../programs.js';
import { accuracy, agreement, labelledShapes, overSeeds, turned, unknown, withClassifier } from './classifiers.js';

const TARGETS = {
  'any pose': '93%',
  '256 points': '2 points lower',
  '1% noise, 1% strays': '3 points lower',
  'same label, scaled by 0.5': 'all',
  'same label, scaled by 1,000, moved by a million, shuffled': 'all',
};

/** `count` of the points, in random order. */
const drawn = ({ positions, label }, count, random) => {
  const chosen = randomIndices(positions.length / 3, count, random);
  return { label, positions: gatherPoints(positions, chosen, new Float64Array(3 * chosen.length)) };
};

/** Gaussian noise on each coordinate, and strays anywhere in the cube round the shape's bounding sphere. */
function noisy({ positions, label }, random) {
  const centre = centroid(positions);
  let radius = 0;
  for (let i = 0; i < positions.length; i += 3) {
    radius = Math.max(radius, Math.hypot(...centre.map((part, k) => positions[i + k] - part)));
  }
  const strays = Array.from({ length: positions.length / 300 }, () =>
    centre.map((part) => part + radius * (2 * random() - 1)),
  );
  return {
    label,
    positions: Float64Array.of(...positions.map((value) => value + 0.01 * radius * gaussian(random)), ...strays.flat()),
  };
}

/** The default classifier on the official test split, every shape turned at random. Meshes are sampled first. */
export default async function modelnet({ seeds, data = shared('data/modelnet10') }) {
  const clouds = (await labelledShapes(data, 'test')).map((shape) => ({
    label: shape.label,
    positions: sampleShape(shape, 2048, seededRandom()).points,
  }));
  const measure = (seed) =>
    withClassifier(data, { seed }, async (answer) => {
      const [shapes, random] = [turned(clouds, seed), seededRandom(seed)];
      const changed = (change) => answer(shapes.map(change));
      const plain = await answer(shapes);
      const [sparse, rough] = [
        await changed((shape) => drawn(shape, 256, random)),
        await changed((shape) => noisy(shape, random)),
      ];
      const far = (shape) =>
        drawn(moveShape(moveShape(shape, scaling(1000)), translation([1e6, 1e6, 1e6])), Infinity, random);
      return {
        'any pose': accuracy(plain),
        '256 points': accuracy(sparse),
        '1% noise, 1% strays': accuracy(rough),
        'same label, scaled by 0.5': agreement(plain, await changed((shape) => moveShape(shape, scaling(0.5)))),
        'same label, scaled by 1,000, moved by a million, shuffled': agreement(plain, await changed(far)),
        'calibration error': measureClassifier(
          plain,
          plain.map(({ top }) => top[0].label),
        ).calibrationError,
        'called unknown': unknown(plain),
        'called unknown, 256 points': unknown(sparse),
        'called unknown, noise and strays': unknown(rough),
      };
    });
  return overSeeds(seeds, measure, TARGETS);
}
