import type { Positions, Shape } from '../../geometry/shape.ts';
import { allFinite32 } from '../../kernels/reading.ts';

const DROPPED = 0xffffffff;

export function allFinite(positions: Positions): boolean {
  if (positions instanceof Float32Array) return allFinite32(positions);
  // Zero times a number is zero, unless the number is NaN or infinite.
  let sum = 0;
  for (let i = 0; i < positions.length; i += 3) sum += (positions[i] + positions[i + 1] + positions[i + 2]) * 0;
  return sum === 0;
}

/** Drops, in place, the points that are not finite and the triangles that use them. */
export function dropNonFinite(shape: Shape): Shape {
  const { positions, triangles } = shape;
  if (allFinite(positions)) return shape;
  const renumbered = triangles && new Uint32Array(positions.length / 3).fill(DROPPED);
  let length = 0;
  for (let i = 0; i < positions.length; i += 3) {
    const x = positions[i];
    const y = positions[i + 1];
    const z = positions[i + 2];
    if ((x + y + z) * 0 !== 0) continue;
    if (renumbered) renumbered[i / 3] = length / 3;
    positions[length++] = x;
    positions[length++] = y;
    positions[length++] = z;
  }
  const finite = {
    ...shape,
    positions: positions.subarray(0, length),
    dropped: (shape.dropped ?? 0) + (positions.length - length) / 3,
  };
  if (!triangles || !renumbered) return finite;
  let corners = 0;
  for (let t = 0; t < triangles.length; t += 3) {
    const a = renumbered[triangles[t]];
    const b = renumbered[triangles[t + 1]];
    const c = renumbered[triangles[t + 2]];
    if (a === DROPPED || b === DROPPED || c === DROPPED) continue;
    triangles[corners++] = a;
    triangles[corners++] = b;
    triangles[corners++] = c;
  }
  return { ...finite, triangles: corners > 0 ? triangles.subarray(0, corners) : undefined };
}
