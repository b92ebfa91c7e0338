import { randomIndices, seededRandom } from '../../src/geometry/random.ts';
import { gatherPoints, sampleShape } from '../../src/geometry/sample.ts';
import { shared } from '../programs.js';
import { accuracy, agreement, labelledShapes, overSeeds, turned, withClassifier } from './classifiers.js';

const POINTS = 2048;
/** A mesh is sampled evenly. A few points drawn from many such samples clump as independent ones do. */
const POOL = 32 * POINTS;

/** Whether a mesh and a cloud of it get the same family, from a model of all the meshes. */
export default async function bricks({ seeds }) {
  const meshes = await labelledShapes(shared('data/bricks'));
  const measure = (seed) =>
    withClassifier(meshes, { seed }, async (answer) => {
      const random = seededRandom(seed);
      const clouds = meshes.map((mesh) => ({
        label: mesh.label,
        positions: gatherPoints(sampleShape(mesh, POOL, random).points, randomIndices(POOL, POINTS, random)),
      }));
      const [ofMeshes, ofClouds] = [await answer(meshes), await answer(turned(clouds, seed))];
      return { 'mesh and cloud get the same label': agreement(ofMeshes, ofClouds), 'clouds right': accuracy(ofClouds) };
    });
  return overSeeds(seeds, measure, { 'mesh and cloud get the same label': '98%' });
}
