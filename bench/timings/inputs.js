// Inputs that nothing was tuned to. Each makes a shape, and a second sampling of it in another pose.
import { gaussian, seededRandom } from '../../src/geometry/random.ts';
import { sampleShape } from '../../src/geometry/sample.ts';
import { moveShape, normalised, randomRotation } from '../../src/geometry/transform.ts';
import { torus } from '../../test/sample-files.js';

const NOISE = 0.02;
const PRIMITIVE_POINTS = 20_000;

const cloudOf = (count) => (random) => ({
  positions: Float32Array.from(sampleShape(torus(200), count, random).points),
});

const primitive = (draw) => (random) => ({
  positions: Float32Array.from(
    Array.from({ length: PRIMITIVE_POINTS }, () => draw(random)).flat(),
    (part) => part + NOISE * gaussian(random),
  ),
});

const direction = (random, length) => normalised([0, 1, 2].map((k) => (k < length ? gaussian(random) : 0)));

const SHAPES = {
  '100 points': cloudOf(100),
  '10 million points': cloudOf(1e7),
  '2 million triangles': () => torus(1000),
  sphere: primitive((random) => direction(random, 3).map((part) => 20 * part)),
  plane: primitive((random) => [60 * random(), 40 * random(), 0]),
  'thin rod': primitive((random) => direction(random, 2).with(2, 200 * random())),
};

export const INPUTS = Object.keys(SHAPES);

export function pairOf(name) {
  const random = seededRandom(7);
  const [reference, other] = [SHAPES[name](random), SHAPES[name](random)];
  return { reference, probe: moveShape(other, randomRotation(random)) };
}
