import type { Ray } from 'three';
import type { Drawn } from './body.ts';

/** A dot that is further aside counts as this many times as far behind. */
const ASIDE = 3;

/** The value of the dot that shows on a ray, among those that are drawn within `reach` or their own radius of it. */
export function valueOn({ origin, direction }: Ray, clouds: Drawn[], reach: number): number | undefined {
  const [{ x: ox, y: oy, z: oz }, { x: dx, y: dy, z: dz }] = [origin, direction];
  let [least, found]: [number, number?] = [Infinity, undefined];
  for (const { geometry, material } of clouds) {
    const [points, values] = [geometry.attributes.position.array, geometry.attributes.value.array];
    const limit = Math.max(reach, material.uniforms.radius.value) ** 2;
    for (let i = 0; i < values.length; i++) {
      const x = points[3 * i] - ox;
      const y = points[3 * i + 1] - oy;
      const z = points[3 * i + 2] - oz;
      const depth = x * dx + y * dy + z * dz;
      const aside = x * x + y * y + z * z - depth * depth;
      if (aside > limit) continue;
      const cost = depth + ASIDE * Math.sqrt(Math.abs(aside));
      if (cost < least) [least, found] = [cost, values[i]];
    }
  }
  return found;
}
