import { surfacePoints } from '../describe/cloud.ts';
import { type MethodOptions, settingsOf } from '../describe/settings.ts';
import type { Shape } from '../geometry/shape.ts';
import { canonicalSpace, createMachine, distanceField, elm, embedField, hiddenNodes, inUnitBall } from './elm.ts';

/**
 * The distance field as a shape's `elm` descriptor holds it, beside the exact one.
 * `queries` are x, y, z triples in the unit ball, into which the shape is centred and scaled.
 */
export function reconstructField(shape: Shape, queries: Float32Array, options: Omit<MethodOptions, 'method'> = {}) {
  const settings = settingsOf(elm, options);
  const machine = createMachine(settings);
  const points = inUnitBall(surfacePoints(shape, settings.points));
  const field = distanceField(points, machine.probes);
  const space = canonicalSpace(machine.probes, field);
  const [nodes, beta] = [hiddenNodes(machine, space), embedField(machine, field, space)];
  const reconstructed = new Float32Array(queries.length / 3).map((_, i) => {
    const [x, y, z] = queries.subarray(3 * i);
    return beta.reduce((sum, weight, j) => {
      const input = nodes[4 * j] * x + nodes[4 * j + 1] * y + nodes[4 * j + 2] * z + nodes[4 * j + 3];
      return sum + weight * Math.max(input, machine.slope * input);
    }, 0);
  });
  return { reconstructed, exact: distanceField(points, queries) };
}
