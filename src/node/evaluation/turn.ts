import { keyOf } from '../../gallery/key.ts';
import { DEFAULT_SEED, seededRandom } from '../../geometry/random.ts';
import type { Shape } from '../../geometry/shape.ts';
import { moveShape, randomRotation } from '../../geometry/transform.ts';

/** Turns a shape by a random rotation of its own, which neither its file's name nor the other files affect. */
export function turnAtRandom(shape: Shape, seed = DEFAULT_SEED): Shape {
  return moveShape(shape, randomRotation(seededRandom(seed ^ Number.parseInt(keyOf(shape).slice(0, 8), 16))));
}
