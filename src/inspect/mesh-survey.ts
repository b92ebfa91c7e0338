import { gatherPoints, gatherValues, indicesWhere } from '../geometry/sample.ts';
import { invert, movePoints, scaleOf, type Transform } from '../geometry/transform.ts';
import { castRays, nearestTriangles, withTriangles } from '../geometry/triangle-tree.ts';
import { moveDiscs } from '../surface/deviation.ts';
import { distancesFrom, type Gauge, MESH_MARKS, marksOf, review } from './gauge.ts';
import { joinFloats, type Marks, someMarks } from './marks.ts';
import { indicesBetween, magnitudeAt } from './ranks.ts';
import { buriedMarks, resign, type Solid } from './solid.ts';
import type { Field, Flaws, Survey } from './survey.ts';

// A closed mesh hides nothing, so each of the two is simply measured against the other.

/** A closed mesh in its own unit coordinates, with its marks. */
export interface MeshPart extends Marks {
  solid: Solid;
  rounding: number;
}

function dropBuried(solid: Solid, marks: Marks, deviations: Float32Array, chosen: Uint32Array): void {
  const buried = buriedMarks(solid, someMarks(marks, chosen));
  for (const [n, i] of chosen.entries()) if (buried[n]) deviations[i] = Number.NaN;
}

/** A meshed scan may be closed but for small holes. A line through one enters the mesh and never leaves. */
function overHoles({ tree }: Solid, { points, normals }: Marks): Uint32Array {
  const askew = normals.map((part, i) => part + 0.013 * ((i % 3) + 1.3) ** 0.5);
  const [ahead, back] = [askew, askew.map((part) => -part)].map((way) => castRays(tree, points, way).windings);
  return indicesWhere(ahead.length, (i) => ahead[i] !== back[i]);
}

function flawsOf({ points, deviations }: Field, limit: number, even: number, markArea: number): Flaws {
  const past = indicesBetween(deviations, limit);
  return {
    points: gatherPoints(points, past),
    deviations: gatherValues(deviations, past),
    areas: Float32Array.from(past, (i) => (i < even ? markArea : 0)),
  };
}

export function surveyMesh(gauge: Gauge, part: MeshPart, pose: Transform, tolerance: number): Survey {
  const { solid } = part;
  const ratio = scaleOf(pose);
  const resolution = gauge.resolution + ratio * part.rounding;
  const marks = marksOf(gauge);
  const points = movePoints(part.points, pose);
  const scan = { points, deviations: distancesFrom(gauge, points).distances };
  const reference = withTriangles(solid.tree, () => {
    const off = indicesBetween(scan.deviations, resolution);
    review(gauge, points, scan.deviations, off);
    dropBuried(solid, part, scan.deviations, off);

    const placed = moveDiscs(marks, invert(pose));
    const { distances } = nearestTriangles(solid.tree, placed.points);
    const apart = indicesBetween(distances, resolution / ratio);
    resign(solid, placed.points, distances, apart);
    dropBuried(gauge, marks, distances, apart);
    for (const n of overHoles(solid, someMarks(placed, apart))) distances[apart[n]] = Number.NaN;
    // Where the reference lies outside the part, material is missing.
    return { points: marks.points, deviations: distances.map((distance) => -ratio * distance) };
  });
  const limit = Math.max(tolerance, resolution);
  const markArea = (ratio ** 2 * solid.area) / MESH_MARKS;
  const evenly = reference.deviations.subarray(0, marks.even);
  const unmeasured = indicesWhere(marks.even, (i) => Number.isNaN(evenly[i]));
  const buried = buriedMarks(gauge, someMarks(marks, unmeasured)).reduce((sum, is) => sum + is, 0);
  return {
    scan,
    reference,
    flaws: [flawsOf(scan, limit, MESH_MARKS, markArea), flawsOf(reference, limit, marks.even, marks.markArea)],
    reach: 2.5 * Math.sqrt(Math.max(markArea, marks.markArea)),
    p95: magnitudeAt(joinFloats(scan.deviations.subarray(0, MESH_MARKS), evenly), 0.95),
    max: Math.max(magnitudeAt(scan.deviations, 1), magnitudeAt(reference.deviations, 1)),
    coverage: (marks.even - unmeasured.length) / (marks.even - buried || 1),
    resolution,
    strays: 0,
  };
}
