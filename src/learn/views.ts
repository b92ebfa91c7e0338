// Simulated single views of whole shapes, for a classifier that will be shown scans.
import { patchRadius } from '../describe/cloud.ts';
import { between, croppedView, type Faults } from '../geometry/camera.ts';
import { meanOf, middleOf } from '../geometry/measure.ts';
import { buildTree } from '../geometry/neighbours.ts';
import { type Random, seededRandom } from '../geometry/random.ts';
import { sampleShape } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import {
  compose,
  invert,
  movePoints,
  moveShape,
  randomRotation,
  scaling,
  type Transform,
  translation,
  type Vector,
} from '../geometry/transform.ts';

/** Rises whenever a view's points change, so that cached descriptors are not mixed with new ones. */
export const VIEWS_VERSION = 1;
/** The pixels that a shape covers from a usual side, and the most along its diagonal. A descriptor takes too few points to see more. */
const PIXELS = { fewest: 1200, most: 3000, across: 160 };
/** How much a shape covers is judged from this many clean pictures, this many pixels across. */
const GLANCES = { count: 6, pixels: 40 };
/** A view with fewer points is taken again from another side. */
const FEWEST_POINTS = 128;
const TRIES = 20;
const CLOUD_POINTS = 8192;
/** The shares of the views that are from a precise scanner, and of the rest that keep some table. */
const SHARES = { precise: 0.2, table: 0.12 };

function faultsFor(pixels: number, random: Random): Faults {
  if (random() < SHARES.precise) return { white: between(random, 0.02, 0.3) };
  const table = random() < SHARES.table ? pixels * between(random, 0.2, 0.45) : 0;
  const bleeds = table > 0 || random() < 0.5;
  const noise = { white: 0.08, ripple: between(random, 0.08, 0.5), warp: between(random, 0.15, 0.7), stairs: random() };
  return {
    ...noise,
    blur: between(random, 0.6, 3),
    jump: between(random, 4, 20),
    holes: bleeds ? 0 : 0.55,
    bleeds,
    table,
  };
}

/** A cloud has no faces, so each point stands for a small triangle that faces the camera. */
function asFacets(points: Float32Array, radius: number): Shape {
  const corners = [0, 1, 2].flatMap((k) => [Math.cos((2 * k * Math.PI) / 3), Math.sin((2 * k * Math.PI) / 3), 0]);
  const positions = new Float32Array(3 * points.length).map(
    (_, i) => points[3 * Math.floor(i / 9) + (i % 3)] + radius * corners[i % 9],
  );
  return { positions, triangles: new Uint32Array(points.length).map((_, i) => i) };
}

/** Views from random sides, each with the shape's own axes and size. */
export function viewerOf(shape: Shape): (random: Random) => Shape {
  const whole = shape.triangles?.length
    ? shape
    : { positions: sampleShape(shape, CLOUD_POINTS, seededRandom()).points };
  const points = movePoints(whole.positions, translation(middleOf(whole.positions).map((part) => -part) as Vector));
  const radius = whole === shape ? 0 : patchRadius(buildTree(points), points);
  const turned = (turn: Transform): Shape =>
    radius
      ? asFacets(movePoints(points, turn), radius)
      : moveShape({ positions: points, triangles: shape.triangles }, turn);
  const fixed = seededRandom();
  const glance = () => croppedView(turned(randomRotation(fixed)), GLANCES.pixels, {}, fixed).points.length / 3;
  const covered = meanOf(Array.from({ length: GLANCES.count }, glance));
  return (random) => {
    for (let tried = 0; tried < TRIES; tried++) {
      const wanted = between(random, PIXELS.fewest, PIXELS.most);
      const [turn, pixels] = [
        randomRotation(random),
        Math.min(PIXELS.across, GLANCES.pixels * Math.sqrt(wanted / covered)),
      ];
      const view = croppedView(turned(turn), pixels, faultsFor(pixels, random), random);
      if (view.points.length < 3 * FEWEST_POINTS) continue;
      return { positions: movePoints(Float32Array.from(view.points), compose(invert(turn), scaling(view.pixel))) };
    }
    // A wire shows all of itself from any side.
    return shape;
  };
}
