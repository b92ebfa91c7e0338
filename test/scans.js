import { centroid } from '../src/geometry/measure.ts';
import { gaussian, seededRandom } from '../src/geometry/random.ts';
import { compose, moveShape, randomRotation, translation } from '../src/geometry/transform.ts';
import { storedRelief } from '../src/retrieve/relief.ts';
import { signatureOf } from '../src/retrieve/signature.ts';
import { meanSurface } from '../src/retrieve/template.ts';
import { decodeSurface, encodeSurface } from '../src/surface/codec.ts';
import { prepareReference } from '../src/surface/readings.ts';

export const cloudOf = (points) => ({ positions: Float64Array.from(points.flat()) });

export const pointsOf = ({ positions }) =>
  Array.from({ length: positions.length / 3 }, (_, i) => Array.from(positions.subarray(3 * i, 3 * i + 3)));

export const anyMotion = (random) =>
  compose(translation([0, 1, 2].map(() => 100 * gaussian(random))), randomRotation(random));

/** A range scan of a mesh from one direction, by a depth buffer. `turn` takes the mesh into the camera's axes. */
export function viewOf(mesh, turn, random, { step = 0.4, noise = 0.05 } = {}) {
  const corners = pointsOf(moveShape(mesh, turn)).map(([x, y, z]) => [x / step, y / step, z]);
  const depths = new Map();
  for (let t = 0; t < mesh.triangles.length; t += 3) {
    const [a, b, c] = [0, 1, 2].map((k) => corners[mesh.triangles[t + k]]);
    const side = (p, q, x, y) => (q[0] - p[0]) * (y - p[1]) - (q[1] - p[1]) * (x - p[0]);
    const area = side(a, b, c[0], c[1]);
    for (let x = Math.ceil(Math.min(a[0], b[0], c[0])); x <= Math.max(a[0], b[0], c[0]); x++) {
      for (let y = Math.ceil(Math.min(a[1], b[1], c[1])); y <= Math.max(a[1], b[1], c[1]); y++) {
        const [u, v, w] = [side(b, c, x, y) / area, side(c, a, x, y) / area, side(a, b, x, y) / area];
        const z = u * a[2] + v * b[2] + w * c[2];
        if (u >= 0 && v >= 0 && w >= 0 && !(depths.get(`${x},${y}`)?.[2] > z))
          depths.set(`${x},${y}`, [x * step, y * step, z]);
      }
    }
  }
  return cloudOf([...depths.values()].map(([x, y, z]) => [x, y, z + noise * gaussian(random)]));
}

/**
 * A simulated range scan, in millimetres, of one of a family of soft look-alike domes, freshly cropped and in any pose.
 * `swelling` raises one patch, as an expression would.
 */
export function domeScan(identity, take, { swelling = 0 } = {}) {
  const [genes, random] = [seededRandom(1000 + identity), seededRandom(7919 * identity + take)];
  const bumpsFrom = (source, count, height, width) =>
    Array.from({ length: count }, () => [100 * source() - 50, 120 * source() - 60, height * gaussian(source), width]);
  const bumps = [
    [0, 8, 22, 9],
    [-24, 26, -8, 12],
    [22, 30, -6, 10],
    [6, -32, 7, 11],
    [-14, -24, swelling, 22],
  ];
  bumps.push(...bumpsFrom(genes, 40, 1.8, 10), ...bumpsFrom(random, 8, 0.25, 18));
  const [middleX, middleY] = [3 * gaussian(random), 3 * gaussian(random)];
  const points = [];
  for (let x = -70 + random(); x < 70; x += 1.3) {
    for (let y = -80 + random(); y < 80; y += 1.3) {
      if (Math.hypot((x - middleX) / 55, (y - middleY) / 66) > 1) continue;
      const relief = bumps.reduce(
        (sum, [u, v, h, w]) => sum + h * Math.exp(-((x - u) ** 2 + (y - v) ** 2) / (2 * w * w)),
        0,
      );
      points.push([x, y, relief - x ** 2 / 110 - y ** 2 / 260 + 0.2 * gaussian(random)]);
    }
  }
  return moveShape(cloudOf(points), anyMotion(random));
}

/** An index over shapes given by id, as a gallery would hold them. */
export function indexOf(shapes) {
  const surfaces = Object.values(shapes).map((shape) => decodeSurface(encodeSurface(prepareReference(shape))));
  const surface = surfaces.length >= 12 ? meanSurface(surfaces) : undefined;
  const entries = Object.keys(shapes).map((id, i) => ({
    id,
    key: String(i),
    signature: signatureOf(surfaces[i]),
    relief: surface && storedRelief(surface, surfaces[i]),
  }));
  return { entries, template: surface && { surface }, load: async (keys) => keys.map((key) => surfaces[Number(key)]) };
}

/** How far apart two motions put the points of a shape, at worst. */
export function gapBetween(shape, one, other) {
  const [here, there] = [one, other].map((motion) => pointsOf(moveShape(shape, motion)));
  return here.reduce(
    (worst, point, i) => Math.max(worst, Math.hypot(...point.map((part, k) => part - there[i][k]))),
    0,
  );
}

export const centred = (shape) => moveShape(shape, translation(centroid(shape.positions).map((part) => -part)));
