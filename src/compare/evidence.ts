import { dotAt, quantile } from '../geometry/measure.js';
import { nearest } from '../geometry/neighbours.js';
import { evenIndices, gatherPoints, gatherValues, indicesWhere } from '../geometry/sample.js';
import { compose, scaling, type Transform } from '../geometry/transform.js';
import type { Pair } from '../register/align.js';
import { treeOf } from '../register/target.js';
import { type Deviations, deviationsFrom, isPastEdge, moveDiscs } from '../surface/deviation.js';
import type { Surface } from '../surface/surface.js';
import { type Absence, measureAbsence, WELL_EXPOSED } from './absence.js';

/** What each disc of the probe says about a pose. */
export const FITS = 0;
/** Past the edge of a partial reference: it says nothing. */
export const UNSEEN = 1;
/** Close to the reference but plainly not on it. */
export const CONFLICTS = 2;
/** So far off that it may be something else, such as a hand or a clamp. */
export const CLUTTER = 3;

/** How a probe lies on a reference. Lengths are in the reference's radii. */
export interface Evidence extends Deviations, Absence {
  pair: Pair;
  motion: Transform;
  /** FITS, UNSEEN, CONFLICTS or CLUTTER for each disc of the probe. */
  states: Uint8Array;
  /** The sine of the angle between each disc and the reference. */
  tilts: Float32Array;
  /** The shares of the probe's discs in each state. */
  shares: number[];
  /** The noise of both surfaces together. */
  noise: number;
  /** The gap that noise can explain, before roughness is allowed for. */
  limit: number;
  /** The share of the probe that is past that limit, but too slightly to conflict. */
  strained: number;
  /** How far the best quarter of the patches stand off. Noise averages out of it; soft tissue and warping do not. */
  drift: number;
  /** The share of the probe that lies on surface inside the reference. */
  buried: number;
}

/** In radii: no scanner or mesh is truer to its object than this. */
const FINEST = 0.004;
/** In radii. Real scanners err by this much at edges and grazing angles, however little noise they have. */
const SCANNER_ERROR = 0.014;
/** In radii. A feature of the object itself passes through smaller gaps on its way to this one; clutter need not. */
const CLUTTER_GAP = 0.12;
/** In standard deviations. Faces that a scanner saw squarely are noisier, so a high median gap moves the limit up. */
const NOISE_LIMIT = { least: 3, most: 5 };
/** A gap this many times the pair's median is a local difference, not part of a general one. */
const MEDIAN_LIMIT = 5;
const SIGHTINGS = 500;
const PATCH_DISCS = 48;

export const placement = ({ ratio }: Pair, motion: Transform): Transform => compose(motion, scaling(ratio));

export function gatherEvidence(pair: Pair, motion: Transform): Evidence {
  const { probe, reference, ratio } = pair;
  const count = probe.cover.length;
  const noise = Math.hypot(probe.noise * ratio, reference.noise);
  const placed = moveDiscs(probe, placement(pair, motion));
  const deviations = deviationsFrom(reference, placed, Math.max(1.5 * noise, FINEST / 4));
  const { discs, gaps } = deviations;
  const { states, limit, near, strained } = classifyDiscs(pair, deviations, noise);

  const shares = [0, 0, 0, 0];
  let buried = 0;
  for (let i = 0; i < count; i++) {
    shares[states[i]] += 1 / count;
    if (states[i] === FITS && reference.exposure[discs[i]] === 0 && probe.exposure[i] >= WELL_EXPOSED)
      buried += 1 / count;
  }
  const sightings = Array.from(evenIndices(count, SIGHTINGS))
    .filter((i) => states[i] === FITS && probe.density?.[i] !== 0)
    .map((i) => ({ disc: discs[i], density: probe.density?.[i] ?? 1 }));
  const absence =
    shares[FITS] > 0.1
      ? measureAbsence(pair, placement(pair, motion), Math.max(limit, SCANNER_ERROR), sightings)
      : { missing: 1, lacking: 0 };
  const drift = leastDrift(reference, deviations, near);
  const tilts = gaps.map((_, i) =>
    Math.sqrt(Math.max(0, 1 - dotAt(placed.normals, i, reference.normals, discs[i]) ** 2)),
  );
  return { ...deviations, tilts, drift, pair, motion, states, shares, noise, limit, strained, ...absence, buried };
}

function classifyDiscs(pair: Pair, deviations: Deviations, noise: number) {
  const { probe, reference, ratio } = pair;
  const { discs, gaps } = deviations;
  const count = gaps.length;
  const states = new Uint8Array(count);
  for (let i = 0; i < count; i++) {
    if (isPastEdge(reference, deviations, i)) states[i] = UNSEEN;
    else if (gaps[i] > CLUTTER_GAP) states[i] = reference.boundary[discs[i]] ? UNSEEN : CLUTTER;
  }
  const near = indicesWhere(count, (i) => states[i] === FITS);
  const median = quantile(
    gatherValues(
      gaps,
      evenIndices(near.length, 1000).map((i) => near[i]),
    ),
    0.5,
  );
  const ofNoise = Math.min(Math.max(2 * MEDIAN_LIMIT * median, NOISE_LIMIT.least * noise), NOISE_LIMIT.most * noise);
  const limit = Math.max(FINEST, ofNoise, Math.min(MEDIAN_LIMIT * median, reference.open ? Infinity : SCANNER_ERROR));

  const excess = (i: number): number => gaps[i] - 2 * reference.roughness[discs[i]] - 0.3 * ratio * probe.roughness[i];
  const misfits = near.filter((i) => excess(i) > limit);
  // An unseen wall may drop straight from the edge of a partial reference.
  for (const i of misfits) if (reference.boundary[discs[i]]) states[i] = UNSEEN;
  const seen = misfits.filter((i) => states[i] === FITS);
  const severe = seen.filter((i) => excess(i) > SCANNER_ERROR);
  dismissLone(
    pair,
    states,
    indicesWhere(count, (i) => states[i] === CLUTTER),
    CLUTTER,
  );
  dismissLone(pair, states, severe, CONFLICTS);
  return { states, limit, near, strained: (seen.length - severe.length) / count };
}

function leastDrift({ normals }: Surface, { discs, heights }: Deviations, near: Uint32Array): number {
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
  return quantile(drifts, 0.25);
}

/** A lone disc that is off is a spike that cleaning missed. A real difference takes its neighbours with it, and gets `state`. */
function dismissLone({ probe }: Pair, states: Uint8Array, suspects: Uint32Array, state: number): void {
  const k = 6;
  const isOff = states.map((each) => Number(each === CLUTTER));
  for (const i of suspects) isOff[i] = 1;
  const { indices } = nearest(treeOf(probe), gatherPoints(probe.points, suspects), k);
  suspects.forEach((i, at) => {
    let off = 0;
    for (let rank = 0; rank < k; rank++) off += isOff[indices[k * at + rank]] ?? 0;
    states[i] = off >= k / 2 ? state : UNSEEN;
  });
}
