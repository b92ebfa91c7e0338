import { evenIndices, gatherPoints } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import { compose, invert, movePoints, scaling, type Transform } from '../geometry/transform.ts';
import { anchorsIn, frameOn } from '../register/vertices.ts';
import { scaleBetween } from '../surface/scale.ts';
import { toUnitSize } from '../surface/surface.ts';
import type { Proportions } from './proportions.ts';
import { type Kinship, rounded } from './relate.ts';
import { gapOf } from './specimen.ts';

// Most programs keep the order of a mesh's triangles. A large copy is then confirmed in one pass, with no tree.

export interface Measured {
  shape: Shape;
  proportions: Proportions;
}

const SAMPLES = 5000;

/** Whether `motion` takes each corner of one mesh to the other's of the same number, in the files' own coordinates. */
function mapsCorners(copy: Shape, motion: Transform, original: Shape, tolerance: number): boolean {
  const [own, other] = [copy.triangles, original.triangles] as Uint32Array[];
  const [from, to] = [copy.positions, original.positions];
  const [a, b, c, d, e, f, g, h, j, k, l, m] = Array.from(motion);
  const partners = new Int32Array(from.length / 3).fill(-1);
  for (let i = 0; i < own.length; i++) {
    if (partners[own[i]] === other[i]) continue;
    partners[own[i]] = other[i];
    const x = from[3 * own[i]];
    const y = from[3 * own[i] + 1];
    const z = from[3 * own[i] + 2];
    const dx = a * x + b * y + c * z + d - to[3 * other[i]];
    const dy = e * x + f * y + g * z + h - to[3 * other[i] + 1];
    const dz = j * x + k * y + l * z + m - to[3 * other[i] + 2];
    if (!(dx * dx + dy * dy + dz * dz <= tolerance * tolerance)) return false;
  }
  return true;
}

function someCorners({ shape: { positions, triangles }, proportions }: Measured): Float32Array {
  const all = triangles as Uint32Array;
  const corners = evenIndices(all.length, SAMPLES).map((corner) => all[corner]);
  return movePoints(gatherPoints(positions, corners, new Float64Array(3 * corners.length)), toUnitSize(proportions));
}

/** The kinship of two meshes whose corners agree one for one; undefined says nothing. */
export function relateInOrder(copy: Measured, original: Measured): Kinship | undefined {
  const [own, other] = [copy.proportions, original.proportions];
  if (!own.exact || !other.exact || copy.shape.triangles?.length !== original.shape.triangles?.length) return undefined;
  const [from, to] = [someCorners(copy), someCorners(original)];
  const gap = gapOf(from, own.exact.rounding) + gapOf(to, other.exact.rounding);
  const holds = (motion: Transform): boolean => mapsCorners(copy.shape, motion, original.shape, gap * other.radius);
  const stated = scaleBetween(own, other, 1) as number;
  if (holds(scaling(stated))) return { relation: 'identical', scale: stated };
  const anchors = anchorsIn(from);
  const turn = compose(invert(frameOn(to, ...anchors)), frameOn(from, ...anchors));
  if (!holds(compose(invert(toUnitSize(other)), turn, toUnitSize(own)))) return undefined;
  const scale = other.radius / own.radius;
  return Math.abs(scale / stated - 1) <= gap
    ? { relation: 'moved', scale: stated }
    : { relation: 'rescaled', scale: rounded(scale) };
}
