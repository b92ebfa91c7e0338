import type { Positions } from './shape.ts';
import type { Vector } from './transform.ts';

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

/** Writes the normal of triangle `t`, as long as its area, to the triple at `index` of `vectors`. */
export function writeAreaVector(
  positions: Positions,
  triangles: Uint32Array,
  t: number,
  vectors: Float64Array,
  index = 0,
): void {
  const a = 3 * triangles[3 * t];
  const b = 3 * triangles[3 * t + 1];
  const c = 3 * triangles[3 * t + 2];
  const ux = positions[b] - positions[a];
  const uy = positions[b + 1] - positions[a + 1];
  const uz = positions[b + 2] - positions[a + 2];
  const vx = positions[c] - positions[a];
  const vy = positions[c + 1] - positions[a + 1];
  const vz = positions[c + 2] - positions[a + 2];
  vectors[3 * index] = (uy * vz - uz * vy) / 2;
  vectors[3 * index + 1] = (uz * vx - ux * vz) / 2;
  vectors[3 * index + 2] = (ux * vy - uy * vx) / 2;
}

export function areaVectors(positions: Positions, triangles: Uint32Array): Float64Array {
  const vectors = new Float64Array(triangles.length);
  for (let t = 0; 3 * t < triangles.length; t++) writeAreaVector(positions, triangles, t, vectors, t);
  return vectors;
}

export const lengthAt = (vectors: Positions, index: number): number =>
  Math.sqrt(vectors[3 * index] ** 2 + vectors[3 * index + 1] ** 2 + vectors[3 * index + 2] ** 2);

export function triangleAreas(positions: Positions, triangles: Uint32Array): Float64Array {
  const areas = new Float64Array(triangles.length / 3);
  const vector = new Float64Array(3);
  for (let t = 0; t < areas.length; t++) {
    writeAreaVector(positions, triangles, t, vector);
    areas[t] = lengthAt(vector, 0);
  }
  return areas;
}

export function sumOf(values: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum;
}

export const meanOf = (values: ArrayLike<number>): number => sumOf(values) / values.length;

/** 1 for a mesh whose triangles all face one way, and 0 for a closed one, whose triangles cancel out. */
export function facingShare(positions: Positions, triangles: Uint32Array): number {
  const vectors = areaVectors(positions, triangles);
  let area = 0;
  for (let t = 0; 3 * t < vectors.length; t++) area += lengthAt(vectors, t);
  return (Math.hypot(...centroid(vectors)) * vectors.length) / 3 / area;
}

export const surfaceArea = (positions: Positions, triangles: Uint32Array): number =>
  sumOf(triangleAreas(positions, triangles));

/** The dot product of the triples at `i` of `a` and `j` of `b`. */
export const dotAt = (a: Positions, i: number, b: Positions, j = i): number =>
  a[3 * i] * b[3 * j] + a[3 * i + 1] * b[3 * j + 1] + a[3 * i + 2] * b[3 * j + 2];

const SORTED_WHOLE = 24;
const SELECTING_ROUNDS = 48;

/** The value that a `share` of `values` do not exceed; 0 when there are none. */
export function quantile(values: ArrayLike<number>, share: number): number {
  const all = new Float32Array(values);
  const place = Math.round(share * (all.length - 1));
  // Quickselect narrows the range that holds the place, and the rest is sorted.
  let [low, high] = [0, all.length - 1];
  for (let round = 0; high - low > SORTED_WHOLE && round < SELECTING_ROUNDS; round++) {
    const pivot = all[(low + high) >> 1];
    let [i, j] = [low, high];
    while (i <= j) {
      while (all[i] < pivot) i++;
      while (all[j] > pivot) j--;
      if (i > j) break;
      const swapped = all[i];
      all[i++] = all[j];
      all[j--] = swapped;
    }
    if (place <= j) high = j;
    else if (place >= i) low = i;
    else return all[place];
  }
  return all.subarray(low, high + 1).sort()[place - low] ?? 0;
}

/** A centre that stray points cannot drag away: the median of a few hundred points along each axis. */
export function middleOf(points: Positions): Vector {
  const count = Math.min(points.length / 3, 501);
  const along = (k: number): Float64Array =>
    new Float64Array(count).map((_, i) => points[3 * Math.floor((i * points.length) / 3 / count) + k]);
  return [0, 1, 2].map((k) => along(k).sort()[count >> 1]) as Vector;
}

/** The exact centre of a mesh's surface, and the surface's root mean square distance from it. */
export function meshMoments(positions: Positions, triangles: Uint32Array): { origin: Vector; radius: number } {
  const areas = triangleAreas(positions, triangles);
  const area = sumOf(areas);
  const corner = positions.subarray(3 * triangles[0]);
  const sums = new Float64Array(3);
  let squares = 0;
  for (let t = 0; t < triangles.length; t += 3) {
    const weight = areas[t / 3];
    for (let k = 0; k < 3; k++) {
      const a = positions[3 * triangles[t] + k] - corner[k];
      const b = positions[3 * triangles[t + 1] + k] - corner[k];
      const c = positions[3 * triangles[t + 2] + k] - corner[k];
      sums[k] += (weight * (a + b + c)) / 3;
      squares += (weight * (a * a + b * b + c * c + (a + b + c) ** 2)) / 12;
    }
  }
  const mean = sums.map((sum) => sum / area);
  return {
    origin: [corner[0] + mean[0], corner[1] + mean[1], corner[2] + mean[2]],
    radius: Math.sqrt(squares / area - lengthAt(mean, 0) ** 2),
  };
}

/** The centre of a cloud, and its root mean square distance from that. */
export function cloudMoments(positions: Positions): { origin: Vector; radius: number } {
  const origin = centroid(positions);
  let squares = 0;
  for (let i = 0; i < positions.length; i += 3) {
    squares +=
      (positions[i] - origin[0]) ** 2 + (positions[i + 1] - origin[1]) ** 2 + (positions[i + 2] - origin[2]) ** 2;
  }
  return { origin, radius: Math.sqrt((3 * squares) / positions.length) };
}
