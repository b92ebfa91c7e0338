import { nearest, type Tree } from '../geometry/neighbours.ts';
import type { Vector } from '../geometry/transform.ts';
import { normalsAt } from '../geometry/triangle-tree.ts';
import { withResident } from '../kernels/runtime.ts';
import { distancesFrom, type Gauge } from './gauge.ts';
import { lifted } from './marks.ts';
import type { Survey } from './survey.ts';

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

/** Cells along each axis. The grid wraps round, so far-off flaws may share a cell with near ones. */
const CELLS = 2 ** 16;
const NEIGHBOURS = Array.from({ length: 13 }, (_, i) => i + 14).map(
  (code) => (Math.floor(code / 9) - 1) * CELLS ** 2 + ((Math.floor(code / 3) % 3) - 1) * CELLS + (code % 3) - 1,
);

/** Joins the flaws of one sign that lie in touching cells. The worst come first. */
function blotsOf({ flaws, reach }: Survey, tolerance: number): Blot[] {
  // The two directions of one defect stop a tolerance short of each other.
  const side = Math.max(reach / 1.5, Math.min(1.5 * tolerance, 3 * reach));
  const cellOf = (points: Float32Array, i: number, deviation: number): number => {
    let key = Number(deviation > 0);
    for (let k = 0; k < 3; k++) key = key * CELLS + ((Math.floor(points[3 * i + k] / side) + CELLS / 2) & (CELLS - 1));
    return key;
  };
  const parents = new Map<number, number>();
  const rootOf = (cell: number): number => {
    let root = cell;
    while (parents.get(root) !== root) {
      parents.set(root, parents.get(parents.get(root) as number) as number);
      root = parents.get(root) as number;
    }
    return root;
  };
  const join = (a: number, b: number) => parents.has(b) && parents.set(rootOf(b), rootOf(a));
  const cells = flaws.map(({ points, deviations }) =>
    Float64Array.from(deviations, (value, i) => cellOf(points, i, value)),
  );
  for (const some of cells) for (const cell of some) parents.set(cell, cell);
  for (const cell of parents.keys()) for (const step of NEIGHBOURS) join(cell, cell + step);
  for (const [way, { partners, deviations }] of flaws.entries()) {
    if (partners) for (const [i, cell] of cells[way].entries()) join(cell, cellOf(partners, i, deviations[i]));
  }

  const fresh = () => ({ deviation: 0, areas: [0, 0], low: [1e30, 1e30, 1e30], high: [-1e30, -1e30, -1e30] });
  const regions = new Map<number, Blot>();
  for (const [way, { points, deviations, areas, partners = points }] of flaws.entries()) {
    for (let i = 0; i < deviations.length; i++) {
      const region = regions.getOrInsertComputed(rootOf(cells[way][i]), fresh);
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
