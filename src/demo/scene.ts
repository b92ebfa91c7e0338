import { bounds } from '../geometry/measure.ts';
import { gaussian, type Random } from '../geometry/random.ts';
import { sampleShape } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import { compose, moveShape, rotationAbout, type Transform, translation } from '../geometry/transform.ts';

// A simulated depth camera over a table, in millimetres. The table is z = 0, and things stand on its positive side.

const [WIDTH, HEIGHT, FOCAL_LENGTH] = [480, 360, 800];
const RANGE = 400;
const TILT = 0.6;
const NOISE = 0.08;
/** Enough to leave no pixel of a part empty. */
const POINTS_EACH = 150_000;
/** How far apart the demo's parts lie, and the most that one leans, in radians. */
const [PITCH, LEAN] = [68, 0.5];

export const TO_CAMERA: Transform = compose(translation([0, 0, RANGE]), rotationAbout([1, 0, 0], Math.PI - TILT));

/** Poses for meshes in rows of three, each turned and leaning in its own way. */
export const scatter = (meshes: Shape[], random: Random): Transform[] =>
  meshes.map((mesh, i) => {
    const turn = compose(
      rotationAbout([0, 0, 1], 7 * random()),
      rotationAbout([1, 0, 0], LEAN * (0.4 + 0.6 * random())),
    );
    const { min, max } = bounds(moveShape(mesh, turn).positions);
    const [x, y] = [(i % 3) - 1, Math.floor(i / 3) - 0.5].map((place, k) => PITCH * place - (min[k] + max[k]) / 2);
    return compose(translation([x, y, -min[2]]), turn);
  });

/** What the camera measures of meshes in their poses on the table. */
export function simulateScene(meshes: Shape[], poses: Transform[], random: Random): Shape {
  const slopeOf = (pixel: number): number[] => [
    ((pixel % WIDTH) - WIDTH / 2) / FOCAL_LENGTH,
    (Math.floor(pixel / WIDTH) - HEIGHT / 2) / FOCAL_LENGTH,
    1,
  ];
  const [upY, upZ] = [TO_CAMERA[6], TO_CAMERA[10]];
  const depths = new Float32Array(WIDTH * HEIGHT).map((_, pixel) => (RANGE * upZ) / (slopeOf(pixel)[1] * upY + upZ));
  for (const [i, mesh] of meshes.entries()) {
    const { points } = sampleShape(moveShape(mesh, compose(TO_CAMERA, poses[i])), POINTS_EACH, random);
    for (let at = 0; at < points.length; at += 3) {
      const gain = FOCAL_LENGTH / points[at + 2];
      const pixel = Math.round(gain * points[at] + WIDTH / 2) + WIDTH * Math.round(gain * points[at + 1] + HEIGHT / 2);
      if (points[at + 2] < depths[pixel]) depths[pixel] = points[at + 2];
    }
  }
  const positions = new Float32Array(3 * depths.length);
  for (const [pixel, depth] of depths.entries()) {
    const measured = depth + NOISE * gaussian(random);
    positions.set(
      slopeOf(pixel).map((slope) => slope * measured),
      3 * pixel,
    );
  }
  return { positions };
}
