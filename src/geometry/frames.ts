import { centroid } from './measure.ts';
import { cross, dot, ontoAxes, type Transform, type Vector } from './transform.ts';

/** Three orthonormal, right-handed axes. */
export type Frame = [Vector, Vector, Vector];

const WORLD: Frame = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const MAX_SWEEPS = 12;
/** Radians. A sweep that turns less than this has converged. */
const SETTLED = 1e-5;

/** The 24 rotations that take a cube onto itself, the identity first. */
export const CUBE_ROTATIONS: Transform[] = (() => {
  const directions = [...WORLD, ...WORLD.map((axis) => axis.map((part) => -part) as Vector)];
  return directions.flatMap((a) => directions.filter((b) => dot(a, b) === 0).map((b) => ontoAxes([a, b, cross(a, b)])));
})();

/** Jacobi sweeps: turns each pair of axes in their plane by the angle that `bestAngle` finds for them. */
function sweep(start: Frame, bestAngle: (a: Vector, b: Vector) => number): Frame {
  const frame: Frame = [...start];
  for (let round = 0, turned = Infinity; round < MAX_SWEEPS && turned > SETTLED; round++) {
    turned = 0;
    for (let i = 0; i < 3; i++) {
      const [a, b] = [frame[i], frame[(i + 1) % 3]];
      const angle = bestAngle(a, b);
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      frame[i] = a.map((part, k) => cos * part + sin * b[k]) as Vector;
      frame[(i + 1) % 3] = b.map((part, k) => cos * part - sin * a[k]) as Vector;
      turned += Math.abs(angle);
    }
  }
  return frame;
}

/** The principal axes of vectors about `centre`, the widest first. */
export function principalFrame(points: Float32Array, centre: Vector = centroid(points)): Frame {
  const scatter = new Float64Array(9);
  for (let i = 0; i < points.length; i += 3) {
    for (let row = 0; row < 3; row++) {
      const value = points[i + row] - centre[row];
      for (let k = 0; k < 3; k++) scatter[3 * row + k] += value * (points[i + k] - centre[k]);
    }
  }
  const form = (a: Vector, b: Vector): number =>
    a.reduce((sum, part, k) => sum + part * dot(scatter.subarray(3 * k), b), 0);
  const axes = sweep(WORLD, (a, b) => Math.atan(form(a, b) && (2 * form(a, b)) / (form(a, a) - form(b, b))) / 2);
  const [widest, middle] = axes.sort((a, b) => form(b, b) - form(a, a));
  return [widest, middle, cross(widest, middle)];
}

/** The frame near `start` that the normals follow best: it maximises the sum of (normal · axis)⁴. */
export function normalFrame(normals: Float32Array, start: Frame = principalFrame(normals, [0, 0, 0])): Frame {
  return sweep(start, ([ax, ay, az], [bx, by, bz]) => {
    // The best turn is a quarter of the argument of the sum of (u + iv)⁴.
    let real = 0;
    let imaginary = 0;
    for (let i = 0; i < normals.length; i += 3) {
      const u = ax * normals[i] + ay * normals[i + 1] + az * normals[i + 2];
      const v = bx * normals[i] + by * normals[i + 1] + bz * normals[i + 2];
      const difference = u * u - v * v;
      const product = 2 * u * v;
      real += difference * difference - product * product;
      imaginary += 2 * difference * product;
    }
    return Math.atan2(imaginary, real) / 4;
  });
}
