import { verdictOn } from '../compare/verdict.ts';
import type { Shape } from '../geometry/shape.ts';
import { movePoints } from '../geometry/transform.ts';
import { nearestTriangles } from '../geometry/triangle-tree.ts';
import { regionsIn } from '../inspect/findings.ts';
import { gaugeOf } from '../inspect/gauge.ts';
import { type Inspection, inspect } from '../inspect/inspect.ts';
import { someOf } from '../inspect/marks.ts';
import { magnitudeAt } from '../inspect/ranks.ts';
import type { Region } from '../inspect/regions.ts';
import { settled } from '../inspect/settle.ts';
import { EFFORT, placement, searchPoses } from '../register/align.ts';
import type { Reading, Reference } from '../surface/readings.ts';
import { scaleBetween } from '../surface/scale.ts';
import { prepareSurface, type SurfaceOptions } from '../surface/surface.ts';

/** How the second of two nearly equal meshes differs from the first, in the first's coordinates and units. */
export interface Change {
  /** The share of the surface that differs. */
  changed: number;
  max: number;
  /** The largest changes. `excess` is material that the second has and the first has not. */
  regions: Region[];
}

/** A mesh that can be either side of a pair. */
export type Version = Reading & Reference;

export const versionOf = (shape: Shape, options?: SurfaceOptions): Version => ({
  ...prepareSurface(shape, options),
  shape,
  mesh: shape,
});

/** A revision changes at most this share of the surface, or else nothing by more than this many radii. */
const REVISED = { share: 0.25, radii: 0.06 };
const MIN_ROUGH_SCORE = 0.55;
/** In radii: a smaller difference is not a change, unless there is no other. */
const LEAST_CHANGE = 0.002;
const MAX_REGIONS = 10;
/** A few points show when far too much has changed. */
const GLANCE = { points: 1000, changed: 0.35 };

/** `sag` is how far the facets of both stand off from their curves, in radii. */
export function changeOf(
  first: Version,
  second: Version,
  sag: number,
): (Change & { inspection: Inspection }) | undefined {
  const pair = {
    probe: second,
    reference: first,
    ratio: ((scaleBetween(second, first, 1) as number) * second.radius) / first.radius,
  };
  const poses = searchPoses(pair, EFFORT.quick);
  if (poses[0].score < MIN_ROUGH_SCORE) return undefined;
  const least = LEAST_CHANGE + 2 * sag;
  const [{ tree }, some] = [gaugeOf(first), someOf(second.points, GLANCE.points)];
  const pose = settled(tree, some, placement(pair, verdictOn(pair, poses).motion));
  const { distances } = nearestTriangles(tree, movePoints(some, pose));
  if (magnitudeAt(distances, 1 - GLANCE.changed) > least && magnitudeAt(distances, 1) > REVISED.radii) return undefined;
  let inspection = inspect(pair, pose, least);
  if (inspection.regions.length === 0) inspection = inspect(pair, inspection.pose, inspection.max / 2);
  const { flaws, gauge, coverage, max } = inspection;
  const flawed =
    flaws.reduce((total, { areas }) => areas.reduce((sum, area) => sum + area, total), 0) / (2 * gauge.area);
  // What an open mesh lacks is unseen to an inspection, and changed here.
  const changed = Math.min(1, flawed + (1 - coverage) / 2);
  if (changed > REVISED.share && max > REVISED.radii) return undefined;
  return { changed, max: max * first.radius, regions: regionsIn(inspection, MAX_REGIONS), inspection };
}
