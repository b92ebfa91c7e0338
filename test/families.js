// Small families of shapes that tests can tell apart without any data set.
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { compose, moveShape, randomRotation, scaling } from '../src/geometry/transform.ts';

const onSphere = (random) => {
  const direction = [0, 1, 2].map(() => gaussian(random));
  return direction.map((part) => part / Math.hypot(...direction));
};

const FAMILIES = {
  ball: onSphere,
  box(random) {
    const face = Math.floor(6 * random());
    return [0, 1, 2].map((axis) => (axis === face >> 1 ? 2 * (face & 1) - 1 : 2 * random() - 1));
  },
  cone(random) {
    const [angle, radius] = [2 * Math.PI * random(), Math.sqrt(random())];
    return [radius * Math.cos(angle), radius * Math.sin(angle), 2 * radius];
  },
  ring(random) {
    const [around, across] = [2 * Math.PI * random(), 2 * Math.PI * random()];
    const radius = 1 + 0.1 * Math.cos(across);
    return [radius * Math.cos(around), radius * Math.sin(around), 0.1 * Math.sin(across)];
  },
};

/** A cloud of a family, with proportions of its own and, unless `upright`, in a pose of its own. */
export function familyShape(label, seed, { points = 400, upright = false } = {}) {
  const random = seededRandom(seed);
  const stretch = scaling(...[0, 1, 2].map(() => 0.8 + 0.4 * random()));
  const positions = Float64Array.from(Array.from({ length: points }, () => FAMILIES[label](random)).flat());
  return moveShape({ positions, label }, upright ? stretch : compose(randomRotation(random), stretch));
}

export const cosine = (a, b) =>
  a.reduce((sum, value, i) => sum + value * b[i], 0) / Math.hypot(...a) / Math.hypot(...b);
