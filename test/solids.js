import { seededRandom } from '../src/geometry/random.ts';
import { sampleShape } from '../src/geometry/sample.ts';
import { compose, moveShape, randomRotation, scaling, translation } from '../src/geometry/transform.ts';

/** A mesh over a grid of `columns` by `rows`, where `at(u, v)` is the point for u and v from 0 to 1. */
export function gridMesh(columns, rows, at) {
  const [positions, triangles] = [[], []];
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const here = row * (columns + 1) + column;
      const above = here + columns + 1;
      positions.push(...at(column / columns, row / rows));
      if (row < rows && column < columns) triangles.push(here, here + 1, above + 1, here, above + 1, above);
    }
  }
  return { positions: Float64Array.from(positions), triangles: Uint32Array.from(triangles) };
}

/** The surface that a profile of [radius, height] points sweeps round the z axis. */
export const turned = (sides, profile) =>
  gridMesh(sides, profile.length - 1, (u, v) => {
    const [radius, z] = profile[Math.round(v * (profile.length - 1))];
    return [radius * Math.cos(2 * Math.PI * u), radius * Math.sin(2 * Math.PI * u), z];
  });

export const cylinder = (sides, radius, height) =>
  turned(
    sides,
    [0, radius, radius, 0].map((each, i) => [each, i < 2 ? 0 : height]),
  );

export const sphere = (sides) =>
  turned(
    sides,
    Array.from({ length: sides / 2 + 1 }, (_, i) => [Math.sin, Math.cos].map((f) => f((2 * Math.PI * i) / sides))),
  );

/** A box with one corner at `corner`. */
export function box([x, y, z], corner = [0, 0, 0]) {
  const { positions, triangles } = cylinder(4, 0.5, 1);
  const square = [1, -1, 0, 0.5, 1, 1, 0, 0.5, 0, 0, 1, 0];
  return moveShape({ positions, triangles }, compose(translation(corner), scaling(x, y, z), square));
}

export const joined = (...meshes) =>
  meshes.reduce((a, b) => ({
    positions: Float64Array.from([...a.positions, ...b.positions]),
    triangles: Uint32Array.from([...a.triangles, ...b.triangles.map((corner) => corner + a.positions.length / 3)]),
  }));

/** The same surface with a new vertex in each triangle. */
export function subdivided({ positions, triangles }) {
  const [points, corners] = [[...positions], []];
  for (let t = 0; t < triangles.length; t += 3) {
    const [[a, b, c], inner] = [triangles.subarray(t, t + 3), points.length / 3];
    for (let k = 0; k < 3; k++)
      points.push(0.5 * points[3 * a + k] + 0.3 * points[3 * b + k] + 0.2 * points[3 * c + k]);
    corners.push(a, b, inner, b, c, inner, c, a, inner);
  }
  return { positions: Float64Array.from(points), triangles: Uint32Array.from(corners) };
}

export const stretched = (shape, ...factors) => moveShape(shape, scaling(...factors));

export const posed = (shape, seed) =>
  moveShape(shape, compose(translation([seed, -2, 3]), randomRotation(seededRandom(seed))));

export const sampled = (mesh, count, seed) => ({ positions: sampleShape(mesh, count, seededRandom(seed)).points });

/** The closed surface of some boxes less some others, each given as its lowest and then its highest corner. */
export function blocks(added, cut = []) {
  const planes = [0, 1, 2].map((k) =>
    [...new Set([...added, ...cut].flatMap((each) => [each[k], each[k + 3]]))].sort((a, b) => a - b),
  );
  const holds = (cell) => (each) => cell.every((at, k) => planes[k][at] >= each[k] && planes[k][at + 1] <= each[k + 3]);
  const isSolid = (cell) => added.some(holds(cell)) && !cut.some(holds(cell));
  const cells = planes.reduce((all, along) => all.flatMap((cell) => along.map((_, at) => [...cell, at])), [[]]);
  const faces = cells.flatMap((cell) =>
    [0, 1, 2].flatMap((k) => {
      const [own, below] = [isSolid(cell), isSolid(cell.with(k, cell[k] - 1))];
      if (own === below) return [];
      const steps = (u, v) => ({ [k]: 0, [(k + 1) % 3]: own ? v : u, [(k + 2) % 3]: own ? u : v });
      return gridMesh(1, 1, (u, v) => cell.map((at, axis) => planes[axis][at + steps(u, v)[axis]]));
    }),
  );
  return joined(...faces);
}
