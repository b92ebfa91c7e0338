import { quantile } from '../geometry/measure.ts';
import { hidePoints, nearest, type Tree, treeInOrder } from '../geometry/neighbours.ts';
import { evenIndices, gatherPoints, gatherValues, indicesWhere } from '../geometry/sample.ts';
import { movePoints, scaleOf, type Transform } from '../geometry/transform.ts';
import { withResident } from '../kernels/runtime.ts';
import type { Surface } from '../surface/surface.ts';
import { distancesFrom, type Gauge, review } from './gauge.ts';
import { joinFloats } from './marks.ts';
import { indicesBetween, magnitudeAt } from './ranks.ts';
import { type Laid, measureFromOwnSide, missingMarks, sightOf } from './sight.ts';
import type { Flaws, Survey } from './survey.ts';

/** A scan's points in spatial order, in the coordinates of its surface. */
export interface CloudPart {
  points: Float32Array;
  surface: Surface;
  rounding: number;
}

/** A deviation counts as far as this many of the points of a patch have it. A spike stands alone, and a pin does not. */
const PATCH = { points: 9, agreeing: 4 };
/** In the radii of the wider patches: points that are farther apart are no neighbours. */
const PATCH_REACH = 3;
/** In standard deviations of the scan's error: no patch agrees on more by chance. */
const RESOLVED = 4;
/** For a normal error, the median magnitude of one value and of the step between two, in standard deviations. */
const MEDIANS = { value: 0.6745, step: 0.954 };
const SAMPLES = 2000;
/** The largest deviation of a good part is sought among this share of its points. */
const HIGHEST = 0.02;
/** Of a part that is wrong all over, only about so many points are judged. */
const MAX_JUDGED = 200_000;
/** In radii: however sparse a cloud is, a point shows no more of the surface. */
const MAX_REACH = 0.1;

/** The noise shows in the steps between neighbours, which neither a defect nor the pose adds to. */
function errorOf(deviations: Float32Array, scannerError: number, isSigned: boolean): number {
  const some = evenIndices(deviations.length - 1, 10 * SAMPLES);
  const steps = Float32Array.from(some, (i) => deviations[i] - deviations[i + 1]);
  const spread = magnitudeAt(gatherValues(deviations, some), 0.5) / MEDIANS.value;
  // Folding a normal error onto one side shortens its steps by about this factor.
  const noise = magnitudeAt(steps, 0.5) / MEDIANS.step / (isSigned ? 1 : 0.57);
  return Math.max(noise, Math.min(scannerError, spread));
}

function patchRadii(cloud: Tree): Float32Array {
  const seeds = gatherPoints(cloud.points, evenIndices(cloud.points.length / 3, SAMPLES));
  return nearest(cloud, seeds, PATCH.points).distances.filter((_, i) => i % PATCH.points === PATCH.points - 1);
}

const atMost = (indices: Uint32Array, count: number) => evenIndices(indices.length, count).map((n) => indices[n]);

/** Those of the chosen points that have too few neighbours to be of a surface. In mid air they would hide a gap. */
function lonely(cloud: Tree, chosen: Uint32Array, reach: number): Uint32Array {
  if (chosen.length > Math.max(MAX_JUDGED, cloud.points.length / 60)) return new Uint32Array();
  const { indices } = nearest(cloud, gatherPoints(cloud.points, chosen), PATCH.agreeing, reach);
  return chosen.filter((_, n) => indices[PATCH.agreeing * (n + 1) - 1] < 0);
}

/** The chosen points, with as much of their deviations as their neighbours bear out, and the area of each. */
function borneOut({ cloud, deviations }: Laid, chosen: Uint32Array, reach: number): Flaws {
  const points = gatherPoints(cloud.points, chosen);
  const { indices, distances } = nearest(cloud, points, PATCH.points, reach);
  const [agreed, areas] = [new Float32Array(chosen.length), new Float32Array(chosen.length)];
  const largest = new Float32Array(PATCH.agreeing);
  for (let n = 0; n < chosen.length; n++) {
    const sign = Math.sign(deviations[chosen[n]]);
    largest.fill(0);
    for (let k = PATCH.points * n; k < PATCH.points * (n + 1) && indices[k] >= 0; k++) {
      const value = sign * deviations[indices[k]];
      let at = 0;
      for (; at < PATCH.agreeing && value > largest[at]; at++) if (at > 0) largest[at - 1] = largest[at];
      if (at > 0) largest[at - 1] = value;
      areas[n] = (Math.PI * distances[k] ** 2) / (PATCH.points - 1);
    }
    agreed[n] = sign * Math.min(largest[0], sign * deviations[chosen[n]]);
  }
  return { points, deviations: agreed, areas };
}

function pastLimit({ points, deviations, areas, partners }: Flaws, limit: number, areaFactor = 1): Flaws {
  const past = indicesBetween(deviations, limit);
  return {
    points: gatherPoints(points, past),
    deviations: gatherValues(deviations, past),
    areas: gatherValues(areas, past).map((area) => area * areaFactor),
    partners: partners && gatherPoints(partners, past),
  };
}

export function surveyCloud(gauge: Gauge, part: CloudPart, pose: Transform, tolerance: number): Survey {
  const ratio = scaleOf(pose);
  const cloud = treeInOrder(movePoints(part.points, pose));
  const { points } = cloud;
  const { distances: deviations, places } = distancesFrom(gauge, points);
  const error = errorOf(deviations, ratio * part.surface.scannerError, gauge.isClosed);
  const resolution = Math.hypot(RESOLVED * error, gauge.resolution + ratio * part.rounding);
  const limit = Math.max(tolerance, resolution);
  const radii = patchRadii(cloud);
  const reach = Math.min(MAX_REACH, Math.max(quantile(radii, 0.75), ratio * part.surface.spacing));
  const patchReach = Math.max(PATCH_REACH * quantile(radii, 0.95), reach);
  const off = indicesBetween(deviations, resolution);
  review(gauge, points, deviations, off);
  hidePoints(cloud, lonely(cloud, indicesBetween(deviations, Math.max(resolution, patchReach)), patchReach));
  const laid = { gauge, cloud, deviations, places, reach, resolution };
  return withResident([cloud.nodes], () => {
    const sight = sightOf(laid);
    const sunken = off.filter((i) => deviations[i] < 0);
    if (sunken.length <= 5 * MAX_JUDGED) measureFromOwnSide(laid, sight, sunken);

    const past = indicesBetween(deviations, limit);
    const highest = indicesBetween(deviations, Math.min(resolution, magnitudeAt(deviations, 1 - HIGHEST)), limit);
    const [judged, lesser] = [past, highest].map((some) => borneOut(laid, atMost(some, MAX_JUDGED), patchReach));
    const stride = past.length / (judged.areas.length || 1);
    const flaws = pastLimit(judged, limit, stride);

    const found = gauge.isClosed ? missingMarks(laid, sight) : { marks: [], depths: [], points: [] };
    const missing = {
      points: gatherPoints(gauge.outside.points, found.marks),
      deviations: Float32Array.from(found.depths, (depth) => -depth),
      areas: new Float32Array(found.marks.length).fill(gauge.markArea),
      partners: gatherPoints(points, found.points),
    };
    const shown = sight.deviations;
    for (const [n, mark] of found.marks.entries()) shown[mark] = missing.deviations[n];
    const coverage = indicesWhere(shown.length, (i) => !Number.isNaN(shown[i])).length / shown.length;
    // A missing mark weighs as much as the points that would have stood on its area.
    const weighed = Math.round((found.marks.length * deviations.length) / (coverage * shown.length || 1));
    const lacking = new Float32Array(weighed).map(
      (_, n) => missing.deviations[Math.floor((n * found.marks.length) / weighed)],
    );
    const p95 = magnitudeAt(weighed ? joinFloats(deviations, lacking) : deviations, 0.95);
    return {
      scan: { points, deviations },
      reference: { points: gauge.outside.points, deviations: shown },
      flaws: [flaws, pastLimit(missing, limit)],
      cloud,
      reach: Math.max(2 * reach, 2 * Math.sqrt(gauge.markArea)),
      p95,
      max: Math.max(p95, magnitudeAt(joinFloats(judged.deviations, lesser.deviations, missing.deviations), 1)),
      coverage,
      resolution,
      strays: Math.round(past.length - stride * flaws.areas.length),
    };
  });
}
