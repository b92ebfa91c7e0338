import { solvePositive } from '../kernels/matrix.ts';
import { dotAt, quantile } from './measure.ts';
import { nearest, type Tree } from './neighbours.ts';
import { fitPatches } from './normals.ts';
import { evenIndices, gatherPoints, indicesWhere } from './sample.ts';
import { across, compose, cross, movePoints, ontoAxes, scaling, translation } from './transform.ts';

const PATCHES = 64;
/** Edges and fine detail add to most patches. The smoothest fifth show the scanner alone. */
const SMOOTH_SHARE = 0.2;
const TERMS = 6;
const MIN_POINTS = 2 * TERMS;
/** The cosine past which a point belongs to another face than the patch's, or lies round the side of a rod. */
const SAME_FACE = 0.7;
/** In patch radii. Such a face cannot rise farther, so a point that does is on the far side. */
const MAX_RISE = 0.45;
/** Half of a patch's noise scatters 0.6 times as much as all of it. Far less means two faces of a thin wall. */
const WALL_SCATTER = 0.25;

/** How far the points scatter about a smooth surface, over patches of `size` points (64 at most). */
export function quadricScatter(tree: Tree, size: number, normals?: Float32Array): number {
  const { points } = tree;
  const chosen = evenIndices(points.length / 3, PATCHES);
  const seeds = gatherPoints(points, chosen);
  const { indices } = nearest(tree, seeds, size);
  const planes = fitPatches(tree, seeds, { minPoints: size });
  const scatters = Array.from(chosen).flatMap((seed, patch) => {
    const up = normals?.subarray(3 * seed) ?? planes.normals.subarray(3 * patch);
    const right = across(up);
    const members = indices
      .subarray(size * patch, size * (patch + 1))
      .filter((i) => i >= 0 && (!normals || Math.abs(dotAt(normals, i, normals, seed)) >= SAME_FACE));
    const radius = planes.radii[patch];
    const local = compose(
      scaling(1 / radius),
      ontoAxes([right, cross(up, right), [up[0], up[1], up[2]]]),
      translation([-points[3 * seed], -points[3 * seed + 1], -points[3 * seed + 2]]),
    );
    const all = movePoints(gatherPoints(points, members), local);
    const near = indicesWhere(members.length, (i) => !normals || Math.abs(all[3 * i + 2]) <= MAX_RISE);
    return near.length < MIN_POINTS ? [] : [radius * oneSidedScatter(gatherPoints(all, near))];
  });
  return quantile(scatters, SMOOTH_SHARE);
}

/** Of points whose z is their height over the patch. */
function oneSidedScatter(points: Float32Array): number {
  const residuals = residualsOf(points);
  const [above, below] = [1, -1].map((side) => indicesWhere(residuals.length, (i) => side * residuals[i] > 0));
  const side = above.length > below.length ? above : below;
  const whole = scatterOf(residuals);
  const half = side.length < MIN_POINTS ? whole : scatterOf(residualsOf(gatherPoints(points, side)));
  return half < WALL_SCATTER * whole ? half : whole;
}

const scatterOf = (residuals: Float32Array): number =>
  Math.sqrt(residuals.reduce((sum, residual) => sum + residual ** 2, 0) / (residuals.length - TERMS));

/** What a least-squares quadric leaves of each height. */
function residualsOf(points: Float32Array): Float32Array {
  const system = new Float64Array(TERMS ** 2);
  const side = new Float64Array(TERMS);
  for (let k = 0; k < TERMS; k++) system[k * (TERMS + 1)] = 1e-9;
  for (let i = 0; i < points.length; i += 3) {
    const x = points[i];
    const y = points[i + 1];
    const terms = [1, x, y, x * x, x * y, y * y];
    for (let k = 0; k < TERMS; k++) {
      side[k] += terms[k] * points[i + 2];
      for (let j = 0; j <= k; j++) system[TERMS * k + j] += terms[k] * terms[j];
    }
  }
  const [a, b, c, d, e, f] = solvePositive(system, side) ?? side.fill(0);
  const residuals = new Float32Array(points.length / 3);
  for (let i = 0; i < residuals.length; i++) {
    const x = points[3 * i];
    const y = points[3 * i + 1];
    residuals[i] = points[3 * i + 2] - (a + x * (b + d * x + e * y) + y * (c + f * y));
  }
  return residuals;
}
