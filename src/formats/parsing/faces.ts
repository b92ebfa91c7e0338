import earcut from 'earcut';
import { areaVectors } from '../../geometry/measure.ts';
import type { Positions, Shape } from '../../geometry/shape.ts';
import { largestIndex } from '../../kernels/reading.ts';
import { checkLimit, formatCount, LIMITS } from '../limits.ts';
import { roomFor, type Source } from '../source.ts';
import { malformed } from './faults.ts';
import { trimmed } from './points.ts';

/** Collects faces corner by corner. A face of n corners becomes n - 2 triangles that cover its true area. */
export class FaceList {
  private indices: Uint32Array;
  private length = 0;
  /** For each face with more than three corners: where its fan starts in `indices`, and where it ends. */
  private readonly polygons: number[] = [];
  private corners = 0;
  private first = 0;
  private previous = 0;

  /** The largest of the first `surveyed` indices. */
  private largest = 0;
  private surveyed = 0;
  private readonly isUncleared: boolean;

  constructor(expectedTriangles = 256, source?: Source) {
    this.isUncleared = source !== undefined;
    const length = 3 * Math.min(expectedTriangles, LIMITS.triangles);
    this.indices = source ? new Uint32Array(roomFor(source, 4 * length)) : new Uint32Array(length);
  }

  addCorner(index: number): void {
    if (index >>> 0 !== index) throw malformed(`a face refers to vertex ${index}, which does not exist.`);
    if (this.corners === 0) this.first = index;
    else if (this.corners > 1) this.addTriangle(this.first, this.previous, index);
    this.previous = index;
    this.corners++;
  }

  endFace(): void {
    if (this.corners > 3) {
      checkLimit('faceCorners', this.corners, 'corners on one face');
      this.polygons.push(this.length - 3 * (this.corners - 2), this.length);
    }
    this.corners = 0;
  }

  addTriangle(a: number, b: number, c: number): void {
    if (this.length === this.indices.length) this.grow();
    const { indices, length } = this;
    indices[length] = a;
    indices[length + 1] = b;
    indices[length + 2] = c;
    this.length = length + 3;
  }

  addTriangles(triangles: Uint32Array): void {
    while (this.length + triangles.length > this.indices.length) this.grow();
    this.indices.set(triangles, this.length);
    // They are in the processor's cache now, and will not be at the end.
    if (this.surveyed === this.length) {
      this.largest = Math.max(this.largest, largestIndex(triangles));
      this.surveyed += triangles.length;
    }
    this.length += triangles.length;
  }

  private grow(): void {
    checkLimit('triangles', this.indices.length / 3 + 1, 'or more triangles');
    const wider = new Uint32Array(Math.min(2 * this.indices.length + 3, 3 * LIMITS.triangles));
    wider.set(this.indices.subarray(0, this.length));
    this.indices = wider;
  }

  /** A mesh, or a point cloud if no face was added. */
  finish(positions: Positions): Shape {
    if (this.length === 0) return { positions };
    const triangles = trimmed(this.indices, this.length);
    if (this.isUncleared) this.indices.fill(0, this.length);
    checkIndices(
      this.largest < positions.length / 3 ? triangles.subarray(this.surveyed) : triangles,
      positions.length / 3,
    );
    if (this.polygons.length === 0) return { positions, triangles };
    const normals = areaVectors(positions, triangles);
    for (let i = 0; i < this.polygons.length; i += 2) {
      if (folds(normals, this.polygons[i], this.polygons[i + 1])) {
        splitConcave(positions, triangles.subarray(this.polygons[i], this.polygons[i + 1]));
      }
    }
    return { positions, triangles };
  }
}

export function checkIndices(triangles: Uint32Array, vertices: number): void {
  const largest = largestIndex(triangles);
  if (largest < vertices) return;
  throw malformed(`a face refers to vertex ${formatCount(largest + 1)}, but there are only ${formatCount(vertices)}.`);
}

/** The triangles of a mesh whose vertices are not shared. */
export function separateTriangles(vertices: number): Uint32Array {
  const triangles = new Uint32Array(vertices);
  for (let i = 0; i < vertices; i++) triangles[i] = i;
  return triangles;
}

/** Whether some triangle of a fan faces against those before it, as happens only on a concave face. */
function folds(normals: Float64Array, start: number, end: number): boolean {
  let x = 0;
  let y = 0;
  let z = 0;
  for (let t = start; t < end; t += 3) {
    if (normals[t] * x + normals[t + 1] * y + normals[t + 2] * z < 0) return true;
    x += normals[t];
    y += normals[t + 1];
    z += normals[t + 2];
  }
  return false;
}

/** Twice the signed area of the outline that `order` walks over flat x, y pairs. */
function signedArea(flat: number[], order: number[]): number {
  return order.reduce((sum, i, k) => {
    const j = order[(k + 1) % order.length];
    return sum + flat[2 * i] * flat[2 * j + 1] - flat[2 * j] * flat[2 * i + 1];
  }, 0);
}

/** Replaces a fan by ears cut in the coordinate plane where the face is largest, keeping its winding. */
function splitConcave(positions: Positions, fan: Uint32Array): void {
  const corners = [fan[0], fan[1], ...fan.filter((_, i) => i % 3 === 2)];
  const outline = corners.map((_, i) => i);
  const { flat, area } = [0, 1, 2]
    .map((axis) => {
      const axes = [axis, (axis + 1) % 3];
      const flat = corners.flatMap((v) => axes.map((k) => positions[3 * v + k] - positions[3 * corners[0] + k]));
      return { flat, area: signedArea(flat, outline) };
    })
    .reduce((best, plane) => (Math.abs(plane.area) > Math.abs(best.area) ? plane : best));
  if (!Number.isFinite(area) || area === 0) return;
  const ears = earcut(flat);
  // Earcut leaves out corners that lie on a straight edge; triangles without area keep the count at n - 2.
  fan.fill(corners[0]);
  for (let t = 0; t < Math.min(ears.length, fan.length); t += 3) {
    const ear = ears.slice(t, t + 3);
    if (signedArea(flat, ear) * area < 0) ear.reverse();
    fan.set(
      ear.map((i) => corners[i]),
      t,
    );
  }
}
