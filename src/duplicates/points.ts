import type { Verdict } from '../compare/verdict.ts';
import { dotAt } from '../geometry/measure.ts';
import { type Tree, treeInOrder } from '../geometry/neighbours.ts';
import { fitPatches } from '../geometry/normals.ts';
import { movePoints } from '../geometry/transform.ts';
import { someOf } from '../inspect/marks.ts';
import { placement } from '../register/align.ts';
import { treeOf } from '../surface/derived.ts';
import { type Faceted, pointsOff } from './facets.ts';

// The matcher allows a sparse cloud much for its roughness. A copy's points must lie on the original's very surface.

/** In radii: what the matcher's pose and scale may be off by. */
const POSE_ERROR = 0.003;
/** In standard deviations. */
const NOISE_REACH = 3;
/** The share of a cloud that may lie off a mesh: more for a noisy one, whose spikes cleaning does not all catch. */
const MAX_OFF = { clean: 0.001, noisy: 0.006 };
/** Two samplings of one surface give a discord of 0.2 to 1.2. */
const MAX_DISCORD = 1.3;
const MAX_PATCH_DISCORD = 25;
const PATCHES = 2000;
/** In spacings of the sparser cloud: a patch holds a dozen of its discs. */
const PATCH_RADIUS = 2.2;

export function liesOnMesh({ pair, motion, noise }: Verdict, mesh: Faceted): boolean {
  const points = movePoints(pair.probe.points, placement(pair, motion));
  const count = points.length / 3;
  const off = pointsOff(points, mesh, POSE_ERROR + NOISE_REACH * noise);
  return off.length <= count * (noise > POSE_ERROR / NOISE_REACH ? MAX_OFF.noisy : MAX_OFF.clean);
}

export function liesOnCloud({ pair, motion, noise }: Verdict): boolean {
  const { probe, reference, ratio } = pair;
  const trees = [treeInOrder(movePoints(probe.points, placement(pair, motion))), treeOf(reference)];
  const radius = PATCH_RADIUS * Math.max(ratio * probe.spacing, reference.spacing);
  return discordOf(trees, reference.points, radius, noise) <= MAX_DISCORD;
}

/**
 * Two clouds' discord is the mean square of the step between their patches, in standard errors.
 * Both patches at a place have the same size, so the surface's own bend drops out of the step.
 */
export function discordOf(trees: Tree[], places: Float32Array, radius: number, noise = 0): number {
  const [own, other] = trees.map((tree) => fitPatches(tree, someOf(places, PATCHES), { radius }));
  let sum = 0;
  for (let i = 0; i < own.sizes.length; i++) {
    const step = dotAt(own.offsets, i, other.normals) - dotAt(other.offsets, i, other.normals);
    const variance = own.roughness[i] ** 2 / own.sizes[i] + other.roughness[i] ** 2 / other.sizes[i];
    sum += Math.min(MAX_PATCH_DISCORD, step ** 2 / (variance + (POSE_ERROR ** 2 + noise ** 2) / 4));
  }
  return sum / own.sizes.length;
}
