import { principalFrame } from '../geometry/frames.ts';
import { centroid } from '../geometry/measure.ts';
import { nearest } from '../geometry/neighbours.ts';
import {
  compose,
  cross,
  dot,
  invert,
  movePoints,
  rotationAbout,
  scaling,
  type Transform,
  translation,
} from '../geometry/transform.ts';
import { nearestTriangles, withTriangles } from '../geometry/triangle-tree.ts';
import { equalPoses, isBackwards, mendPose, type Pair, placement } from '../register/align.ts';
import { turnOntoVertices } from '../register/vertices.ts';
import { treeOf } from '../surface/derived.ts';
import type { Reading } from '../surface/readings.ts';
import { toUnitSize } from '../surface/surface.ts';
import { surveyCloud } from './cloud-survey.ts';
import { type Gauge, gaugeOf, marksOf } from './gauge.ts';
import { joinFloats, someOf } from './marks.ts';
import { surveyMesh } from './mesh-survey.ts';
import { type Part, partOf } from './part.ts';
import { type Patch, regionsOf } from './regions.ts';
import { roughlySettled, settled } from './settle.ts';
import type { Survey } from './survey.ts';

/** The exact measurement of a probe. Lengths are in the reference's radii, about its centre. */
export interface Inspection extends Survey {
  gauge: Gauge;
  pair: Pair;
  /** From the probe's surface to the reference's. */
  pose: Transform;
  regions: Patch[];
  /** The place in the probe's file of each point of the scan, if they are its own. */
  order?: Uint32Array;
}

/** How many points stand for the flaws, and for the whole, when another pose is tried. */
const TRIED_POINTS = { flaws: 200, whole: 3000 };
/** Another pose is worth a survey if it leaves at most these shares of their squared distances. */
const MENDED = { flaws: 0.4, whole: 1.3 };
const MAX_SURVEYS = 4;
/** A point counts against a turn up to `gap`, in radii. */
const SPIN = { steps: 120, points: 32, gap: 0.02, kept: 6 };
/** In radii. */
const SAME_VERTEX = 1e-4;

const isReflection = (t: Transform): boolean => dot(cross(t, [t[4], t[5], t[6]]), [t[8], t[9], t[10]]) < 0;

type Posed = Survey & { pose: Transform };

function surveyAt(gauge: Gauge, part: Part, pose: Transform, tolerance: number): Posed {
  return {
    ...('solid' in part ? surveyMesh(gauge, part, pose, tolerance) : surveyCloud(gauge, part, pose, tolerance)),
    pose,
  };
}

/** The flaws' squared deviations, summed over their area. The marks of a mesh's features count a little too. */
const badnessOf = ({ flaws }: Survey): number =>
  flaws.reduce(
    (total, { areas, deviations }) => areas.reduce((sum, area, i) => sum + (area + 1e-12) * deviations[i] ** 2, total),
    0,
  );

/** The poses that fit about as well by the matcher's discs, and the one that the two files already have. */
function rivalPoses(pair: Pair, pose: Transform, flaws: Float32Array): Transform[] {
  const { probe, reference, ratio } = pair;
  const asFiled = compose(
    toUnitSize(reference),
    scaling((ratio * reference.radius) / probe.radius),
    invert(toUnitSize(probe)),
  );
  if (isBackwards(pair)) return [asFiled];
  const motion = compose(pose, scaling(1 / ratio));
  const misfits = new Uint32Array(nearest(treeOf(probe), flaws).indices).filter((disc) => disc < probe.cover.length);
  const found = [...(misfits.length ? mendPose(pair, motion, misfits) : []), ...equalPoses(pair, { motion })];
  return [asFiled, ...found.map((each) => placement(pair, each.motion))];
}

/** The best few turns about the reference's axes, in steps that are fine enough for a gear. */
function spunPoses(gauge: Gauge, points: Float32Array, pose: Transform): Transform[] {
  const { tree } = gauge;
  const marks = marksOf(gauge);
  const even = marks.points.subarray(0, 3 * marks.even);
  const [centre, axes] = [translation(centroid(even)), principalFrame(even)];
  const turns = axes.flatMap((axis, k) =>
    Array.from({ length: 2 * SPIN.steps }, (_, step) =>
      compose(
        rotationAbout(axes[(k + 1) % 3], step < SPIN.steps ? 0 : Math.PI),
        rotationAbout(axis, (2 * Math.PI * step) / SPIN.steps),
      ),
    ).slice(2),
  );
  return turns
    .map((turn) => {
      const turned = compose(centre, turn, invert(centre), pose);
      const { distances } = nearestTriangles(tree, movePoints(points, turned));
      return { turned, cost: distances.reduce((sum, distance) => sum + Math.min(Math.abs(distance), SPIN.gap), 0) };
    })
    .filter(({ cost }, i, all) => !(all[i - 1]?.cost < cost || all[i + 1]?.cost <= cost))
    .sort((a, b) => a.cost - b.cost)
    .slice(0, SPIN.kept)
    .map(({ turned }) => turned);
}

/** A moved copy of the reference's mesh lies vertex on vertex, which no search over a round surface would find. */
function vertexPose(gauge: Gauge, part: Part, { ratio }: Pair, rough: Transform): Transform | undefined {
  const isCopy = 'solid' in part && part.solid.triangles.length === gauge.triangles.length;
  if (!isCopy || Math.abs(ratio - 1) > SAME_VERTEX || isReflection(rough)) return undefined;
  const turn = turnOntoVertices({ points: part.solid.positions }, { points: gauge.positions }, SAME_VERTEX);
  return turn && compose(turn, scaling(ratio));
}

/** A feature that is too small for the matcher may be all that says which way round a part goes. */
function inBestTurn(gauge: Gauge, part: Part, pair: Pair, first: Posed, tolerance: number): Posed {
  const whole = someOf(part.even, TRIED_POINTS.whole);
  const misfit = (points: Float32Array, pose: Transform): number =>
    nearestTriangles(gauge.tree, movePoints(points, pose)).distances.reduce(
      (sum, distance) => sum + Math.min(Math.abs(distance), first.max) ** 2,
      0,
    );
  const flawsOf = ({ flaws, pose }: Posed) => movePoints(someOf(flaws[0].points, TRIED_POINTS.flaws), invert(pose));
  let [best, surveys] = [first, 1];
  const tried = joinFloats(someOf(whole, SPIN.points), someOf(flawsOf(first), SPIN.points));
  for (const rival of [...rivalPoses(pair, first.pose, flawsOf(first)), ...spunPoses(gauge, tried, first.pose)]) {
    if (best.flaws[0].areas.length === 0 || surveys === MAX_SURVEYS) break;
    const pose = roughlySettled(gauge.tree, whole, rival);
    const flaws = flawsOf(best);
    if (misfit(flaws, pose) > MENDED.flaws * misfit(flaws, best.pose)) continue;
    if (misfit(whole, pose) > MENDED.whole * misfit(whole, best.pose)) continue;
    const other = surveyAt(gauge, part, settled(gauge.tree, part.even, pose), tolerance);
    surveys++;
    if (badnessOf(other) < badnessOf(best)) best = other;
  }
  return best;
}

/**
 * Measures all of a probe against the reference, from a rough pose. `tolerance` is in the reference's radii.
 * Without one no regions are sought. A reference without triangles offers no better pose than the matcher's.
 */
export function inspect(pair: Pair, rough: Transform, tolerance = Infinity): Inspection {
  const [gauge, part] = [gaugeOf(pair.reference), partOf(pair.probe as Reading)];
  return withTriangles(gauge.tree, () => {
    const pose = gauge.reference.mesh
      ? settled(gauge.tree, part.even, vertexPose(gauge, part, pair, rough) ?? rough)
      : rough;
    const first = surveyAt(gauge, part, pose, tolerance);
    const survey =
      first.flaws[0].areas.length > 0 && !isReflection(pose) ? inBestTurn(gauge, part, pair, first, tolerance) : first;
    return { ...survey, gauge, pair, order: part.order, regions: regionsOf(gauge, survey, tolerance) };
  });
}
