import { dotAt, quantile } from '../geometry/measure.js';
import { nearest } from '../geometry/neighbours.js';
import { evenIndices, gatherPoints, gatherValues, indicesWhere } from '../geometry/sample.js';
import {
  compose,
  invert,
  linearPart,
  movePoints,
  scaling,
  type Transform,
  type Vector,
} from '../geometry/transform.js';
import { visibility } from '../geometry/visibility.js';
import type { Pair } from './align.js';
import { type Deviations, deviationsFrom, gatherDiscs, isPastEdge, moveDiscs } from './deviation.js';
import type { Surface } from './surface.js';
import { treeOf } from './target.js';

/** What each disc of the probe says about a pose. */
export const FITS = 0;
/** Past the edge of a partial reference: it says nothing. */
export const UNSEEN = 1;
/** Close to the reference but plainly not on it. */
export const CONFLICTS = 2;
/** So far off that it may be something else, such as a hand or a clamp. */
export const CLUTTER = 3;

/** How a probe lies on a reference. Lengths are in the reference's radii. */
export interface Evidence extends Deviations {
  pair: Pair;
  motion: Transform;
  /** FITS, UNSEEN, CONFLICTS or CLUTTER for each disc of the probe. */
  states: Uint8Array;
  /** The shares of the probe's discs in each state. */
  shares: number[];
  /** The noise of both surfaces together. */
  noise: number;
  /** The gap past which a disc conflicts, before its own roughness is allowed for. */
  limit: number;
  /** How far whole patches typically stand off. Noise averages out of it; soft tissue and warping do not. */
  drift: number;
  /** The share of the reference that should show in the probe and does not. */
  missing: number;
  /** The share of the probe that lies on surface inside the reference. */
  buried: number;
}

/** In radii: no scanner or mesh is truer to its object than this. */
const FINEST = 0.004;
/** In radii. A feature of the object itself passes through smaller gaps on its way to this one; clutter need not. */
const CLUTTER_GAP = 0.12;
const NOISE_LIMIT = 3;
/** A gap this many times the pair's median is a local difference, not part of a general one. */
const MEDIAN_LIMIT = 5;
const PATCH_DISCS = 48;
const MISSING_SAMPLES = 2500;
/** A whole scan shows whatever can be seen from this many of the thirty directions. */
const WELL_EXPOSED = 7;

export const placement = ({ ratio }: Pair, motion: Transform): Transform => compose(motion, scaling(ratio));

export function gatherEvidence(pair: Pair, motion: Transform): Evidence {
  const { probe, reference, ratio } = pair;
  const count = probe.cover.length;
  const noise = Math.hypot(probe.noise * ratio, reference.noise);
  const placed = moveDiscs(probe, placement(pair, motion));
  const deviations = deviationsFrom(reference, placed, Math.max(1.5 * noise, FINEST / 4));
  const { discs, gaps } = deviations;

  const states = new Uint8Array(count);
  for (let i = 0; i < count; i++) {
    if (isPastEdge(reference, deviations, i)) states[i] = UNSEEN;
    else if (gaps[i] > CLUTTER_GAP) states[i] = CLUTTER;
  }
  const near = indicesWhere(count, (i) => states[i] === FITS);
  const median = quantile(
    gatherValues(
      gaps,
      evenIndices(near.length, 1000).map((i) => near[i]),
    ),
    0.5,
  );
  const limit = Math.max(FINEST, NOISE_LIMIT * noise, MEDIAN_LIMIT * median);
  const allowance = (own: number, other: number): number =>
    limit + reference.roughness[other] * 2 + probe.roughness[own] * ratio * 0.3;
  markConflicts(
    pair,
    states,
    near.filter((i) => gaps[i] > allowance(i, discs[i])),
  );

  const shares = [0, 0, 0, 0];
  let buried = 0;
  for (let i = 0; i < count; i++) {
    shares[states[i]] += 1 / count;
    if (states[i] === FITS && reference.exposure[discs[i]] === 0 && probe.exposure[i] >= WELL_EXPOSED)
      buried += 1 / count;
  }
  const missing = shares[FITS] > 0.3 ? missingShare(pair, motion, limit) : 1;
  const drift = medianDrift(reference, deviations, near);
  return { ...deviations, drift, pair, motion, states, shares, noise, limit, missing, buried };
}

function medianDrift({ normals }: Surface, { discs, heights }: Deviations, near: Uint32Array): number {
  // The probe's discs are in spatial order, so each run of them is a patch.
  const drifts = new Float32Array(Math.floor(near.length / PATCH_DISCS)).map((_, patch) => {
    let [x, y, z] = [0, 0, 0];
    for (let at = patch * PATCH_DISCS; at < (patch + 1) * PATCH_DISCS; at++) {
      const i = near[at];
      x += heights[i] * normals[3 * discs[i]];
      y += heights[i] * normals[3 * discs[i] + 1];
      z += heights[i] * normals[3 * discs[i] + 2];
    }
    return Math.hypot(x, y, z) / PATCH_DISCS;
  });
  return quantile(drifts, 0.6);
}

/** A lone disc that is off is a spike that cleaning missed. A real difference takes its neighbours with it. */
function markConflicts({ probe }: Pair, states: Uint8Array, suspects: Uint32Array): void {
  const k = 6;
  const isOff = states.map((state) => Number(state === CLUTTER));
  for (const i of suspects) isOff[i] = 1;
  const { indices } = nearest(treeOf(probe), gatherPoints(probe.points, suspects), k);
  suspects.forEach((i, at) => {
    let off = 0;
    for (let rank = 0; rank < k; rank++) off += isOff[indices[k * at + rank]] ?? 0;
    states[i] = off >= k / 2 ? CONFLICTS : UNSEEN;
  });
}

function missingShare(pair: Pair, motion: Transform, limit: number): number {
  const { probe, reference, ratio } = pair;
  const back = invert(placement(pair, motion));
  const samples = evenIndices(reference.cover.length, MISSING_SAMPLES);
  const shareOf = (expected: Uint32Array): number => {
    const { discs, gaps } = deviationsFrom(probe, moveDiscs(gatherDiscs(reference, expected), back), limit / ratio);
    const isMissing = (i: number): boolean =>
      gaps[i] > (limit + 2 * reference.roughness[expected[i]]) / ratio + 2 * probe.roughness[discs[i]];
    return expected.length ? indicesWhere(expected.length, isMissing).length / expected.length : 1;
  };
  if (!probe.viewpoint) return shareOf(samples.filter((i) => reference.exposure[i] >= WELL_EXPOSED));
  const line = movePoints(Float32Array.from(probe.viewpoint), linearPart(motion));
  const masks = visibility(reference, [Array.from(line) as Vector]);
  const facing = samples.filter((i) => Math.abs(dotAt(reference.normals, i, line, 0)) > 0.45);
  // The scan tells its line of sight, but not from which end.
  return Math.min(...[1, 2].map((side) => shareOf(facing.filter((i) => masks[i] & side))));
}
