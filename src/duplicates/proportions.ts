import { ShapeprintError } from '../errors.ts';
import type { Shape } from '../geometry/shape.ts';
import { roundingOf } from '../inspect/marks.ts';
import { signatureOf } from '../retrieve/signature.ts';
import { type Size, scaleBetween } from '../surface/scale.ts';
import { prepareSurface, type SurfaceOptions } from '../surface/surface.ts';
import { type CentredMesh, centredOf } from './centred.ts';
import { facetsOf } from './facets.ts';
import { cloudInvariants, type Invariants, meshInvariants } from './moments.ts';

// Moments that no pose, size, reflection or triangulation changes. They say which pairs are worth aligning.

export interface Proportions extends Invariants, Size {
  /** A mesh's moments are exact but for its sag and rounding. Lengths are in radii. A cloud's moments are estimates. */
  exact?: { sag: number; rounding: number; area: number; triangles: number; isSound: boolean };
  /** A cloud's, in radii. */
  spacing?: number;
  /** Every cloud has one, and so have the meshes that are compared with clouds. */
  signature?: Uint8Array;
}

/** Between meshes, the share by which a moment may differ. One side that is 1% longer changes a spread by 0.5% or more. */
const MESH_SHARE = 0.003;
/** In radii, where either is a cloud. A scan misses its object's hidden faces, which moves each moment this far. */
const CLOUD_GAP = 0.07;
const SPREADS = 3;
/** The triangles of a closed mesh that all face outwards cancel to within this share of their area. */
const SOUND = 1e-5;
/** Among meshes with equal moments, this weight on their areas tells an engraved one from a plain one. */
const AREA_WEIGHT = 0.2;

/** A larger mesh has facets too small for their sag to matter, and is not worth welding to find it. */
export const LARGE_MESH = 200_000;

export function proportionsOf(shape: Shape, options?: SurfaceOptions): Proportions {
  const { positions, triangles, unit } = shape;
  if (!triangles?.length) {
    const surface = prepareSurface(shape, options);
    const { radius, spacing } = surface;
    return { ...cloudInvariants(surface.points), radius, unit, spacing, signature: signatureOf(surface) };
  }
  const { area, facing, ...invariants } = meshInvariants(positions, triangles);
  const centred = area > 0 && triangles.length <= 3 * LARGE_MESH ? (centredOf(shape) as CentredMesh) : undefined;
  if (!(area > 0) || centred?.triangles.length === 0) {
    throw new ShapeprintError('too-few-points', 'the mesh has no area: every triangle is collapsed.');
  }
  const exact = {
    sag: centred ? facetsOf(centred).meanSag : 0,
    rounding: centred?.rounding ?? roundingOf(positions, invariants.radius),
    area: area / invariants.radius ** 2,
    triangles: (centred?.triangles ?? triangles).length / 3,
    isSound: facing < SOUND,
  };
  return { ...invariants, unit, exact };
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
  return a.exact && b.exact ? total + AREA_WEIGHT * Math.abs(a.exact.area / b.exact.area - 1) : total;
}

/** Moments that differ by less than this are equal, so that the copies of one object all turn to its first file. */
const EQUAL = 2e-6;

/** Revisions of one part differ by less in each moment, and in their radii by a smaller share. */
const REVISED_GAP = 0.08;

function revisionGap(a: Proportions, b: Proportions): number {
  const resized = Math.log(((scaleBetween(a, b, 1) as number) * a.radius) / b.radius);
  const gaps = [resized, ...a.moments.map((moment, i) => moment - b.moments[i])].map(Math.abs);
  return gaps.every((gap) => gap <= REVISED_GAP) ? gaps.reduce((sum, gap) => sum + gap) : Infinity;
}

/** For each kind of kin: how far apart two shapes are, and how far one moment of theirs can be. */
const KINDS = {
  copy: {
    gapOf: disproportion,
    reach: ({ exact }: Proportions) => (exact ? 2 * exact.sag + exact.rounding + MESH_SHARE / 2 : CLOUD_GAP),
  },
  revision: { gapOf: revisionGap, reach: () => REVISED_GAP / 2 },
};

/**
 * Gives the places of at most `limit` of the `others` before `end` that could be kin of a shape, the nearest first.
 * It looks outwards from the shape along one sorted moment, and stops where that alone is too far.
 */
export function kinFinder(others: Proportions[], kind: keyof typeof KINDS) {
  const { gapOf, reach } = KINDS[kind];
  const along = ({ moments }: Proportions): number => moments[1];
  const order = [...others.keys()].sort((a, b) => along(others[a]) - along(others[b]));
  const values = Float64Array.from(order, (place) => along(others[place]));
  const widest = others.reduce((most, other) => Math.max(most, reach(other)), 0);
  return (own: Proportions, end: number, limit: number): number[] => {
    let [low, high] = [0, values.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (values[middle] < along(own)) low = middle + 1;
      else high = middle;
    }
    const nearest: { place: number; gap: number }[] = [];
    let worst = Infinity;
    for (const step of [1, -1]) {
      for (
        let at = step > 0 ? low : low - 1;
        Math.abs(values[at] - along(own)) <= Math.min(worst, reach(own) + widest);
        at += step
      ) {
        const place = order[at];
        const gap = place < end ? Math.max(EQUAL, gapOf(own, others[place])) : Infinity;
        if (gap > worst || gap === Infinity) continue;
        const before = nearest.findLastIndex((found) => found.gap < gap || (found.gap === gap && found.place < place));
        nearest.splice(before + 1, 0, { place, gap });
        if (nearest.length > limit) nearest.pop();
        if (nearest.length === limit) worst = nearest[limit - 1].gap;
      }
    }
    return nearest.map(({ place }) => place);
  };
}
