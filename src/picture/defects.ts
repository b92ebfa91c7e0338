import type { Unit } from '../geometry/shape.ts';
import { compose, dot, movePoints, type Transform, type Vector } from '../geometry/transform.ts';
import { castRays, nearestTriangles, normalsAt, repeated, withTriangles } from '../geometry/triangle-tree.ts';
import { hemisphere } from '../geometry/visibility.ts';
import type { Gauge } from '../inspect/gauge.ts';
import type { Inspection } from '../inspect/inspect.ts';
import { lifted } from '../inspect/marks.ts';
import type { Patch } from '../inspect/regions.ts';
import type { Field } from '../inspect/survey.ts';
import type { Reading } from '../surface/readings.ts';
import { toUnitSize } from '../surface/surface.ts';
import { type Body, bodyOf, dotsOf, enrolledBody } from './body.ts';
import { presentation } from './discs.ts';

/** An inspection, posed for viewing and in units of `radius`. Deviations are in the reference's units. */
export interface Defects {
  reference: Body;
  /** The points at which the scan was measured. */
  scan: Body;
  /** The scan's own triangles. */
  scanMesh?: Body;
  /** Where the reference's surface is past the tolerance, as at a rib that the scan lacks. */
  flaws: Body;
  /** For each listed region: where it is, and a side from which it can be seen. */
  places: { centre: Vector; radius: number; direction: Vector }[];
  radius: number;
  /** The scan's radius over the reference's, as they were compared. */
  ratio: number;
  signed: boolean;
  unit?: Unit;
}

const SIDES = hemisphere(48).flatMap((side) => [side, side.map((part) => -part) as Vector]);
/** In radii: a step that leaves a face. */
const HAIR = 1e-3;
/** How much the usual view counts beside the most open one. */
const USUAL = 0.3;

/** The side from which a region lies most open, leaning toward `usual`. */
function sideFor({ tree, isClosed }: Gauge, { centre, deviation }: Patch, usual: Vector): Vector {
  const points = Float32Array.from(centre);
  const { distances, places } = nearestTriangles(tree, points);
  const normals = normalsAt(tree, places);
  const sense = isClosed || dot(normals, usual) > 0 ? 1 : -1;
  const [x, y, z] = lifted({ points, normals }, sense * HAIR - (deviation < 0 || !isClosed ? distances[0] : 0));
  const hits = castRays(tree, repeated([x, y, z], SIDES.length), Float32Array.from(SIDES.flat())).distances;
  const open = SIDES.filter((_, i) => hits[i] === Infinity);
  const middle = [0, 1, 2].map((k) => open.reduce((sum, side) => sum + side[k], 0) / open.length);
  const merit = (side: Vector): number => dot(side, middle) + USUAL * dot(side, usual);
  return open.toSorted((a, b) => merit(b) - merit(a))[0] ?? usual;
}

const turned = (vector: Vector, turn: Transform) => [...movePoints(Float32Array.from(vector), turn)] as Vector;

/** Draws what an inspection measured, with the first `listed` of its regions. */
export function defectsOf({ gauge, pair, pose, scan, flaws, regions, reach }: Inspection, listed: number): Defects {
  const { reference, ratio } = pair;
  const { radius } = reference;
  const probe = pair.probe as Reading;
  const front = presentation(reference);
  const coloured = ({ points, deviations }: Field): Body =>
    dotsOf(
      movePoints(points, front),
      deviations.map((deviation) => deviation * radius),
    );
  const usual: Vector = [front[8], front[9], front[10]];
  const isSameUnit = Math.abs((ratio * radius) / probe.radius - 1) < 1e-3;
  return {
    reference: enrolledBody(gauge.reference, front),
    scan: coloured(scan),
    ...(probe.shape.triangles?.length && { scanMesh: bodyOf(probe.shape, compose(front, pose, toUnitSize(probe))) }),
    flaws: { ...coloured(flaws[1]), dot: Math.min(reach / 2, 1.2 * Math.sqrt(gauge.markArea)) },
    places: withTriangles(gauge.tree, () =>
      regions.slice(0, listed).map((region) => ({
        centre: turned(region.centre, front),
        radius: region.radius,
        direction: turned(sideFor(gauge, region, usual), front),
      })),
    ),
    radius,
    ratio,
    signed: gauge.isClosed,
    unit: reference.unit ?? (isSameUnit ? probe.unit : undefined),
  };
}
