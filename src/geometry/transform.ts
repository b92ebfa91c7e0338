import { gaussian, type Random } from './random.ts';
import type { Positions, Shape } from './shape.ts';

export type Vector = [number, number, number];

/** An affine map as the top three rows of a row-major 4×4: twelve numbers. */
export type Transform = ArrayLike<number>;

export const IDENTITY: Transform = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0];

export const dot = (a: ArrayLike<number>, b: ArrayLike<number>): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export const cross = (a: ArrayLike<number>, b: ArrayLike<number>): Vector => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

export function normalised(vector: ArrayLike<number>): Vector {
  const length = Math.hypot(vector[0], vector[1], vector[2]) || 1;
  return [vector[0] / length, vector[1] / length, vector[2] / length];
}

/** Some unit vector at right angles to a unit vector. */
export const across = (line: ArrayLike<number>): Vector =>
  normalised(cross(line, Math.abs(line[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0]));

export const translation = ([x, y, z]: Vector): Transform => [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z];

export const scaling = (x: number, y = x, z = x): Transform => [x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0];

/** The map that takes a point to its coordinates along three axes. */
export const ontoAxes = ([a, b, c]: Vector[]): Transform => [...a, 0, ...b, 0, ...c, 0];

/** The map that applies the last of `transforms` first. */
export function compose(...transforms: Transform[]): Transform {
  return transforms.reduce((a, b) => {
    const product = new Array<number>(12);
    for (let row = 0; row < 12; row += 4) {
      for (let k = 0; k < 4; k++) product[row + k] = a[row] * b[k] + a[row + 1] * b[4 + k] + a[row + 2] * b[8 + k];
      product[row + 3] += a[row + 3];
    }
    return product;
  });
}

/** The factor by which a rotation or reflection with a uniform scale changes lengths. */
export const scaleOf = (t: Transform): number => Math.hypot(t[0], t[1], t[2]);

/** The inverse of a rotation or reflection with a uniform scale and a shift. */
export function invert(t: Transform): Transform {
  const shrink = 1 / scaleOf(t) ** 2;
  const turnBack = ontoAxes([0, 1, 2].map((k) => [t[k] * shrink, t[4 + k] * shrink, t[8 + k] * shrink]));
  return compose(turnBack, translation([-t[3], -t[7], -t[11]]));
}

/** The same map without its shift, as it acts on directions. */
export const linearPart = (t: Transform): Transform => Array.from(t, (value, i) => (i % 4 === 3 ? 0 : value));

export function quaternionRotation(quaternion: number[]): Transform {
  const length = Math.hypot(...quaternion);
  const [w, x, y, z] = quaternion.map((part) => part / length);
  return ontoAxes([
    [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
    [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
    [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
  ]);
}

export const rotationAbout = (unitAxis: Vector, radians: number): Transform =>
  quaternionRotation([Math.cos(radians / 2), ...unitAxis.map((part) => part * Math.sin(radians / 2))]);

/** A rotation drawn uniformly from all rotations. */
export const randomRotation = (random: Random): Transform =>
  quaternionRotation([0, 1, 2, 3].map(() => gaussian(random)));

/** Writes the moved `points` to `moved`, a new float32 array unless one is given. */
export function movePoints(points: Positions, t: Transform): Float32Array;
export function movePoints<Moved extends Positions>(points: Positions, t: Transform, moved: Moved): Moved;
export function movePoints(points: Positions, t: Transform, moved: Positions = new Float32Array(points.length)) {
  const [a, b, c, d, e, f, g, h, j, k, l, m] = Array.from(t);
  for (let i = 0; i < points.length; i += 3) {
    const x = points[i];
    const y = points[i + 1];
    const z = points[i + 2];
    moved[i] = a * x + b * y + c * z + d;
    moved[i + 1] = e * x + f * y + g * z + h;
    moved[i + 2] = j * x + k * y + l * z + m;
  }
  return moved;
}

/** A moved depth image no longer has its camera at the origin. */
export const moveShape = ({ focalLength: _, ...shape }: Shape, t: Transform): Shape => ({
  ...shape,
  positions: movePoints(shape.positions, t, new Float64Array(shape.positions.length)),
});
