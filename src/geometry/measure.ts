import type { Positions } from './shape.js';
import type { Vector } from './transform.js';

export interface Bounds {
  min: Vector;
  max: Vector;
}

export function bounds(points: Positions): Bounds {
  const min: Vector = [Infinity, Infinity, Infinity];
  const max: Vector = [-Infinity, -Infinity, -Infinity];
  for (let i = 0; i < points.length; i += 3) {
    for (let k = 0; k < 3; k++) {
      if (points[i + k] < min[k]) min[k] = points[i + k];
      if (points[i + k] > max[k]) max[k] = points[i + k];
    }
  }
  return { min, max };
}

export function centroid(points: Positions): Vector {
  let [x, y, z] = [0, 0, 0];
  for (let i = 0; i < points.length; i += 3) {
    x += points[i];
    y += points[i + 1];
    z += points[i + 2];
  }
  const count = points.length / 3;
  return [x / count, y / count, z / count];
}

/** Each triangle's normal, as long as the triangle's area. */
export function areaVectors(positions: Positions, triangles: Uint32Array): Float64Array {
  const vectors = new Float64Array(triangles.length);
  for (let t = 0; t < triangles.length; t += 3) {
    const a = 3 * triangles[t];
    const b = 3 * triangles[t + 1];
    const c = 3 * triangles[t + 2];
    const ux = positions[b] - positions[a];
    const uy = positions[b + 1] - positions[a + 1];
    const uz = positions[b + 2] - positions[a + 2];
    const vx = positions[c] - positions[a];
    const vy = positions[c + 1] - positions[a + 1];
    const vz = positions[c + 2] - positions[a + 2];
    vectors[t] = (uy * vz - uz * vy) / 2;
    vectors[t + 1] = (uz * vx - ux * vz) / 2;
    vectors[t + 2] = (ux * vy - uy * vx) / 2;
  }
  return vectors;
}

export const lengthAt = (vectors: Positions, index: number): number =>
  Math.sqrt(vectors[3 * index] ** 2 + vectors[3 * index + 1] ** 2 + vectors[3 * index + 2] ** 2);

export function surfaceArea(positions: Positions, triangles: Uint32Array): number {
  const vectors = areaVectors(positions, triangles);
  let area = 0;
  for (let t = 0; t < vectors.length / 3; t++) area += lengthAt(vectors, t);
  return area;
}

/** The value that a `share` of `values` do not exceed; 0 when there are none. */
export function quantile(values: ArrayLike<number>, share: number): number {
  return Float32Array.from(values).sort()[Math.round(share * (values.length - 1))] ?? 0;
}
