import { nearest, type Tree } from '../geometry/neighbours.ts';
import { firstEquals } from '../geometry/repeats.ts';
import { indicesWhere } from '../geometry/sample.ts';
import { DisjointSets } from '../geometry/sets.ts';
import type { Vector } from '../geometry/transform.ts';
import { normalsAt } from '../geometry/triangle-tree.ts';
import { withResident } from '../kernels/runtime.ts';
import { distancesFrom, type Gauge } from './gauge.ts';
import { lifted } from './marks.ts';
import type { Flaws, Survey } from './survey.ts';

/** One connected place that is past the tolerance. */
export interface Region {
  kind: 'excess' | 'missing';
  /** Its largest, negative where material is missing. */
  deviation: number;
  area: number;
  centre: Vector;
}

/** A region with the distance from its centre to the corners of its box. */
export type Patch = Region & { radius: number };

/** Flaws that touch: the largest deviation, the area that each direction finds, and the box. */
interface Blot {
  deviation: number;
  areas: number[];
  low: number[];
  high: number[];
}

/** Only so many of the worst blots are tried as the ends of a hole. */
const MAX_PAIRED = 40;
/** Fewer points than this block no line. */
const CROWD = 4;

/** Half of the steps to the 26 cells round one. */
const STEPS = Array.from({ length: 13 }, (_, i) => [9, 3, 1].map((base) => (Math.floor((i + 14) / base) % 3) - 1));
/** Excess and missing material lie in grids this many cells apart. */
const APART = 2 ** 30;

/** For each flaw of the first direction and then of the second, a number that all those in touching cells share. */
function clustersOf(flaws: Flaws[], side: number): Uint32Array {
  const lists = [
    ...flaws,
    ...flaws.flatMap(({ partners, deviations }) => (partners ? { points: partners, deviations } : [])),
  ];
  const cells = new Int32Array(lists.reduce((sum, { points }) => sum + points.length, 0));
  let end = 0;
  for (const { points, deviations } of lists) {
    for (let i = 0; i < points.length; i++)
      cells[end++] = Math.floor(points[i] / side) + (deviations[(i / 3) | 0] > 0 ? APART : 0);
  }
  const firsts = firstEquals(new Uint32Array(cells.buffer));
  const distinct = indicesWhere(firsts.length, (i) => firsts[i] === i);
  const clusters = new DisjointSets(firsts);
  const around = new Int32Array(3 * distinct.length * (STEPS.length + 1));
  for (const [n, step] of [[0, 0, 0], ...STEPS].entries()) {
    for (let i = 0; i < 3 * distinct.length; i++)
      around[3 * n * distinct.length + i] = cells[3 * distinct[(i / 3) | 0] + (i % 3)] + step[i % 3];
  }
  const touched = firstEquals(new Uint32Array(around.buffer));
  for (let i = distinct.length; i < touched.length; i++) {
    if (touched[i] < distinct.length) clusters.join(distinct[touched[i]], distinct[i % distinct.length]);
  }
  let [first, partner] = [0, flaws.reduce((sum, { areas }) => sum + areas.length, 0)];
  for (const { partners, areas } of flaws) {
    for (let i = 0; partners && i < areas.length; i++) clusters.join(partner++, first + i);
    first += areas.length;
  }
  return firsts.map((_, i) => clusters.rootOf(i));
}

/** Joins the flaws of one sign that lie in touching cells. The worst come first. */
function blotsOf({ flaws, reach }: Survey, tolerance: number): Blot[] {
  // The two directions of one defect stop a tolerance short of each other.
  const clusters = clustersOf(flaws, Math.max(reach / 1.5, Math.min(1.5 * tolerance, 3 * reach))).values();
  const fresh = () => ({ deviation: 0, areas: [0, 0], low: [1e30, 1e30, 1e30], high: [-1e30, -1e30, -1e30] });
  const regions = new Map<number, Blot>();
  for (const [way, { points, deviations, areas, partners = points }] of flaws.entries()) {
    for (let i = 0; i < deviations.length; i++) {
      const region = regions.getOrInsertComputed(clusters.next().value as number, fresh);
      if (Math.abs(deviations[i]) > Math.abs(region.deviation)) region.deviation = deviations[i];
      region.areas[way] += areas[i];
      for (let k = 0; k < 3; k++) {
        region.low[k] = Math.min(region.low[k], points[3 * i + k], partners[3 * i + k]);
        region.high[k] = Math.max(region.high[k], points[3 * i + k], partners[3 * i + k]);
      }
    }
  }
  return [...regions.values()].sort((a, b) => Math.abs(b.deviation) - Math.abs(a.deviation));
}

const centreOf = ({ low, high }: Blot): Vector => high.map((end, k) => (end + low[k]) / 2) as Vector;

/**
 * A scanner sees only the two ends of a deep hole. They are one defect if the line between them runs through the
 * reference's material and meets no scan, or along a hole of the reference's whose wall the scan does not show.
 */
function isTunnel(gauge: Gauge, cloud: Tree, reach: number, a: Blot, b: Blot): boolean {
  const [from, to] = [centreOf(a), centreOf(b)];
  const isDrilled = a.deviation < 0;
  const steps = isDrilled ? Math.ceil(Math.hypot(...to.map((end, k) => end - from[k])) / reach) + 1 : 3;
  const line = new Float32Array(3 * steps).map((_, i) => {
    const share = Math.floor(i / 3) / (steps - 1);
    return from[i % 3] + (to[i % 3] - from[i % 3]) * (isDrilled ? share : 0.4 + 0.2 * share);
  });
  const { distances, places } = distancesFrom(gauge, line);
  const bore = 2 * Math.min(a.deviation, b.deviation);
  if (!distances.every((distance) => (isDrilled ? distance < 0 : distance > 0 && distance < bore))) return false;
  const walls = lifted(
    { points: line, normals: normalsAt(gauge.tree, places) },
    distances.map((distance) => -distance),
  );
  const { indices } = nearest(cloud, isDrilled ? line : walls, CROWD, reach);
  return indices.every((point, i) => i % CROWD < CROWD - 1 || point < 0);
}

/** The connected places past the tolerance, worst first. */
export function regionsOf(gauge: Gauge, survey: Survey, tolerance: number): Patch[] {
  const { cloud, reach } = survey;
  const blots = blotsOf(survey, tolerance);
  const join = (tree: Tree): void => {
    for (let i = 0; i < Math.min(blots.length, MAX_PAIRED); i++) {
      const own = blots[i];
      const isEnd = (other: Blot, j: number) =>
        j > i && j < MAX_PAIRED && own.deviation * other.deviation > 0 && isTunnel(gauge, tree, reach / 2, own, other);
      const end = blots.findIndex(isEnd);
      if (end < 0) continue;
      const [{ areas, low, high }] = blots.splice(end, 1);
      own.areas = own.areas.map((area, way) => area + areas[way]);
      own.low = own.low.map((least, k) => Math.min(least, low[k]));
      own.high = own.high.map((most, k) => Math.max(most, high[k]));
    }
  };
  if (cloud && gauge.isClosed && blots.length > 1) withResident([cloud.nodes], () => join(cloud));
  return blots.map((blot) => ({
    kind: blot.deviation > 0 ? 'excess' : 'missing',
    deviation: blot.deviation,
    area: Math.max(...blot.areas),
    centre: centreOf(blot),
    radius: Math.hypot(...blot.high.map((end, k) => end - blot.low[k])) / 2,
  }));
}
