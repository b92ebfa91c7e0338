import { dotAt, quantile } from '../geometry/measure.js';
import { nearest } from '../geometry/neighbours.js';
import { evenIndices, gatherPoints, gatherValues, indicesWhere } from '../geometry/sample.js';
import { compose, invert, scaling, type Transform } from '../geometry/transform.js';
import { visibility } from '../geometry/visibility.js';
import type { Pair } from './align.js';
import { type Deviations, deviationsFrom, gatherDiscs, isPastEdge, moveDiscs } from './deviation.js';
import type { Surface } from './surface.js';
import { treeOf } from './target.js';
import { findViewpoint, type Sighting } from './viewpoint.js';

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
  /** The sine of the angle between each disc and the reference. */
  tilts: Float32Array;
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
  /** The share of the reference that a whole probe lacks where its own surface is intact, so not for want of a view. */
  lacking: number;
  /** The share of the probe that lies on surface inside the reference. */
  buried: number;
}

/** In radii: no scanner or mesh is truer to its object than this. */
const FINEST = 0.004;
/** In radii. A feature of the object itself passes through smaller gaps on its way to this one; clutter need not. */
const CLUTTER_GAP = 0.12;
/** In standard deviations. Faces that a scanner saw squarely are noisier, so a high median gap moves the limit up. */
const NOISE_LIMIT = { least: 3, most: 5 };
/** A gap this many times the pair's median is a local difference, not part of a general one. */
const MEDIAN_LIMIT = 5;
const SIGHTINGS = 500;
/** A scan is one view if one direction sees this share of it. */
const SINGLE_VIEW_SHARE = 0.65;
/** The cosine of the steepest tilt at which a view is sure to show a face, though its direction is only estimated. */
const MIN_FACING = 0.45;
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
  const limit = Math.max(
    FINEST,
    Math.min(Math.max(2 * MEDIAN_LIMIT * median, NOISE_LIMIT.least * noise), NOISE_LIMIT.most * noise),
    MEDIAN_LIMIT * median,
  );
  const allowance = (own: number, other: number): number =>
    limit + reference.roughness[other] * 2 + probe.roughness[own] * ratio * 0.3;
  dismissLone(
    pair,
    states,
    indicesWhere(count, (i) => states[i] === CLUTTER),
    CLUTTER,
  );
  dismissLone(
    pair,
    states,
    near.filter((i) => gaps[i] > allowance(i, discs[i])),
    CONFLICTS,
  );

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
  const absence = shares[FITS] > 0.1 ? measureAbsence(pair, motion, limit, sightings) : { missing: 1, lacking: 0 };
  const drift = medianDrift(reference, deviations, near);
  const tilts = gaps.map((_, i) =>
    Math.sqrt(Math.max(0, 1 - dotAt(placed.normals, i, reference.normals, discs[i]) ** 2)),
  );
  return { ...deviations, tilts, drift, pair, motion, states, shares, noise, limit, ...absence, buried };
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

type Absence = Pick<Evidence, 'missing' | 'lacking'>;

function measureAbsence(pair: Pair, motion: Transform, limit: number, sightings: Sighting[]): Absence {
  const { probe, reference, ratio } = pair;
  const back = invert(placement(pair, motion));
  const samples = evenIndices(reference.cover.length, MISSING_SAMPLES);
  const expected = expectedDiscs(pair, samples, sightings);
  const found = deviationsFrom(probe, moveDiscs(gatherDiscs(reference, expected), back), limit / ratio);
  const allowance = (i: number): number =>
    (limit + 2 * reference.roughness[expected[i]]) / ratio + 2 * probe.roughness[found.discs[i]];
  const missing = indicesWhere(expected.length, (i) => found.gaps[i] > allowance(i));
  const lacking = probe.open ? [] : missing.filter((i) => !probe.boundary[found.discs[i]]);
  return { missing: expected.length ? missing.length / expected.length : 1, lacking: lacking.length / samples.length };
}

/** Those of `samples` that a scan like the probe would show of the reference. */
function expectedDiscs({ probe, reference }: Pair, samples: Uint32Array, sightings: Sighting[]): Uint32Array {
  if (probe.open && !reference.open && sightings.length) {
    const line = findViewpoint(reference, sightings);
    const masks = visibility(reference, [line]);
    const inView = sightings.filter(({ disc }) => masks[disc] & 1).length;
    const toward = Float32Array.from(line);
    const isPlain = (i: number): boolean =>
      (masks[i] & 1) === 1 && Math.abs(dotAt(reference.normals, i, toward, 0)) > MIN_FACING;
    if (inView >= SINGLE_VIEW_SHARE * sightings.length) return samples.filter(isPlain);
  }
  return samples.filter((i) => reference.exposure[i] >= WELL_EXPOSED);
}
