import { ShapeprintError } from '../errors.ts';
import { principalFrame } from '../geometry/frames.ts';
import { lengthAt, surfaceArea } from '../geometry/measure.ts';
import type { Shape } from '../geometry/shape.ts';
import { dot } from '../geometry/transform.ts';
import { signatureOf } from '../retrieve/signature.ts';
import { prepareSurface, type SurfaceOptions } from '../surface/surface.ts';
import { type CentredMesh, centredOf, isMesh } from './centred.ts';
import { facetsOf } from './facets.ts';

// Moments that no pose, size, reflection or triangulation changes. They say which pairs are worth aligning.

export interface Proportions {
  /** In radii: the spread along each principal axis, the widest first, then a fourth and a third moment. */
  moments: number[];
  /** A mesh's moments are exact but for these two lengths, in radii. A cloud's are estimates. */
  exact?: { sag: number; rounding: number };
  /** Every cloud has one, and so have the meshes that are compared with clouds. */
  signature?: Uint8Array;
}

/** Between meshes, the share by which a moment may differ. One side that is 1% longer changes a spread by 0.5% or more. */
const MESH_SHARE = 0.003;
/** In radii, where either is a cloud. A scan misses its object's hidden faces, which moves each moment this far. */
const CLOUD_GAP = 0.07;
const SPREADS = 3;

/** Dunavant's rule, exact to degree four on a triangle: each weight holds at (a, a, 1 − 2a) in its three orders. */
const RULE = [
  { a: 0.445948490915965, weight: 0.223381589678011 },
  { a: 0.091576213509771, weight: 0.109951743655322 },
];

/** Sums over weighted points that are centred and of unit radius. */
class Sums {
  private readonly second = new Float64Array(9);
  private readonly third = new Float64Array(3);
  private fourth = 0;
  private weight = 0;

  add(x: number, y: number, z: number, weight: number): void {
    const square = x * x + y * y + z * z;
    const { second, third } = this;
    second[0] += weight * x * x;
    second[4] += weight * y * y;
    second[8] += weight * z * z;
    second[1] = second[3] += weight * x * y;
    second[2] = second[6] += weight * x * z;
    second[5] = second[7] += weight * y * z;
    third[0] += weight * square * x;
    third[1] += weight * square * y;
    third[2] += weight * square * z;
    this.fourth += weight * square * square;
    this.weight += weight;
  }

  moments(): number[] {
    // The rows of a symmetric matrix have its eigenvectors for their principal axes.
    const rows = Float32Array.from(this.second, (sum) => sum / this.weight);
    const spreads = principalFrame(rows, [0, 0, 0]).map((axis) =>
      Math.sqrt(
        Math.abs(axis.reduce((sum, part, k) => sum + part * dot(this.second.subarray(3 * k), axis), 0)) / this.weight,
      ),
    );
    return [...spreads, (this.fourth / this.weight) ** 0.25, lengthAt(this.third, 0) / this.weight / 3];
  }
}

function meshProportions(centred: CentredMesh): Proportions {
  const { points, triangles, rounding } = centred;
  const { areas, meanSag } = facetsOf(centred);
  const sums = new Sums();
  const total = (t: number, k: number): number =>
    points[3 * triangles[t] + k] + points[3 * triangles[t + 1] + k] + points[3 * triangles[t + 2] + k];
  for (const { a, weight } of RULE) {
    const b = 1 - 3 * a;
    for (let t = 0; t < triangles.length; t += 3) {
      const x = a * total(t, 0);
      const y = a * total(t, 1);
      const z = a * total(t, 2);
      for (let corner = t; corner < t + 3; corner++) {
        const at = 3 * triangles[corner];
        sums.add(x + b * points[at], y + b * points[at + 1], z + b * points[at + 2], weight * areas[t / 3]);
      }
    }
  }
  return { moments: sums.moments(), exact: { sag: meanSag, rounding } };
}

export function proportionsOf(shape: Shape, options?: SurfaceOptions): Proportions {
  const hasArea = shape.triangles && surfaceArea(shape.positions, shape.triangles) > 0;
  const centred = hasArea && centredOf(shape);
  if (centred && isMesh(centred)) {
    if (centred.triangles.length > 0) return meshProportions(centred);
    throw new ShapeprintError('too-few-points', 'the mesh has no area: every triangle is collapsed.');
  }
  const surface = prepareSurface(shape, options);
  const sums = new Sums();
  const { points } = surface;
  for (let i = 0; i < points.length; i += 3) sums.add(points[i], points[i + 1], points[i + 2], 1);
  return { moments: sums.moments(), signature: signatureOf(surface) };
}

/** How far apart two shapes' moments are; Infinity if they cannot be copies. */
function disproportion(a: Proportions, b: Proportions): number {
  const exact = a.exact && b.exact && 2 * Math.abs(a.exact.sag - b.exact.sag) + a.exact.rounding + b.exact.rounding;
  let total = 0;
  for (let i = 0; i < a.moments.length; i++) {
    const gap = Math.abs(a.moments[i] - b.moments[i]);
    const allowed = exact === undefined ? CLOUD_GAP : exact + MESH_SHARE * (i < SPREADS ? a.moments[i] + 0.01 : 1);
    if (!(gap <= allowed)) return Infinity;
    total += gap;
  }
  return total;
}

/** Moments that differ by less than this are equal, so that the copies of one object all turn to its first file. */
const EQUAL = 2e-6;

/** The places of at most `limit` of the `others` before `end` that `own` could be a copy of, the nearest first. */
export function nearestInProportion(own: Proportions, others: Proportions[], end: number, limit: number): number[] {
  const nearest: { place: number; gap: number }[] = [];
  for (let place = 0, worst = Infinity; place < end && worst > EQUAL; place++) {
    const gap = Math.max(EQUAL, disproportion(own, others[place]));
    if (gap >= worst) continue;
    nearest.splice(nearest.findLastIndex((found) => found.gap <= gap) + 1, 0, { place, gap });
    if (nearest.length > limit) nearest.pop();
    if (nearest.length === limit) worst = nearest[limit - 1].gap;
  }
  return nearest.map(({ place }) => place);
}
