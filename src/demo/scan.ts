import { gaussian, type Random } from '../geometry/random.ts';
import { sampleShape } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import { compose, movePoints, randomRotation, translation, type Vector } from '../geometry/transform.ts';

const POINTS = 20_000;

/** In millimetres, as of a desktop scanner. */
const NOISE = 0.05;
const SPIKE = 2;
const SPIKE_SHARE = 0.005;
const SHIFT = 100;

/** On the underside of a demo part, where four cells meet. */
const DENT = { x: 20, y: 10, radius: 2.5, depth: 0.9 };

/** A simulated scan of all sides of a mesh in millimetres: noisy, with a few spikes, in an arbitrary pose. */
export function simulateScan(mesh: Shape, random: Random, { isDented = false } = {}): Shape {
  const { points } = sampleShape(mesh, POINTS, random);
  for (let i = 0; i < points.length; i += 3) {
    const inside = 1 - (Math.hypot(points[i] - DENT.x, points[i + 1] - DENT.y) / DENT.radius) ** 4;
    if (isDented && inside > 0 && points[i + 2] < DENT.depth) points[i + 2] += DENT.depth * inside;
    const error = random() < SPIKE_SHARE ? SPIKE : NOISE;
    for (let k = 0; k < 3; k++) points[i + k] += error * gaussian(random);
  }
  const shift = [0, 1, 2].map(() => SHIFT * gaussian(random)) as Vector;
  return { positions: movePoints(points, compose(translation(shift), randomRotation(random))) };
}
