import { cross, dot } from '../src/geometry/transform.ts';
import { pointsOf } from './scans.js';

export const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

export function cornersOf(mesh) {
  const points = pointsOf(mesh);
  return Array.from({ length: mesh.triangles.length / 3 }, (_, t) =>
    [0, 1, 2].map((k) => points[mesh.triangles[3 * t + k]]),
  );
}

function toSegment(point, from, to) {
  const [along, offset] = [minus(to, from), minus(point, from)];
  const share = Math.max(0, Math.min(1, dot(offset, along) / dot(along, along) || 0));
  return Math.hypot(...offset.map((part, k) => part - share * along[k]));
}

function toTriangle(point, [a, b, c]) {
  const normal = cross(minus(b, a), minus(c, a));
  const sides = [
    [a, b],
    [b, c],
    [c, a],
  ];
  if (sides.every(([from, to]) => dot(cross(minus(to, from), minus(point, from)), normal) > 0)) {
    return Math.abs(dot(minus(point, a), normal)) / Math.hypot(...normal);
  }
  return Math.min(...sides.map(([from, to]) => toSegment(point, from, to)));
}

/** The distance from a point to the nearest of some triangles, each tried in float64. */
export const bruteDistance = (point, corners) =>
  corners.reduce((least, each) => Math.min(least, toTriangle(point, each)), Infinity);
