import { dotAt, quantile } from '../geometry/measure.ts';
import { randomIndices, seededRandom } from '../geometry/random.ts';
import { evenIndices, gatherPoints } from '../geometry/sample.ts';
import { compose, IDENTITY, invert, scaling, type Transform } from '../geometry/transform.ts';
import { farthestPoints } from '../kernels/cloud.ts';
import { inPlace, kernels, output, withResident } from '../kernels/runtime.ts';
import { perSurface, treeOf } from '../surface/derived.ts';
import type { Surface } from '../surface/surface.ts';
import { boxStarts, quarterTurns, slides, spins } from './starts.ts';
import { anchorsOf, lookupOf, reliableDiscs } from './target.ts';

/** Two surfaces to lay on each other. */
export interface Pair {
  probe: Surface;
  reference: Surface;
  /** The probe's radius in units of the reference's. */
  ratio: number;
  /** For a probe that was cut out of a scene: how far points of its space stand in front of that, in its radii. */
  leadsOverScene?: (points: Float32Array) => Float32Array;
}

export interface Pose {
  /** The rigid motion that follows scaling the probe by the pair's ratio. */
  motion: Transform;
  /** About the share of the probe that it lays on the reference. */
  score: number;
}

/** From the probe's surface to the reference's. */
export const placement = ({ ratio }: Pair, motion: Transform): Transform => compose(motion, scaling(ratio));

/** A solid probe on a partial reference is aligned and judged the other way round. */
export const isBackwards = ({ probe, reference }: Pair): boolean => !probe.open && reference.open;

export const reversed = ({ probe, reference, ratio }: Pair): Pair => ({
  probe: reference,
  reference: probe,
  ratio: 1 / ratio,
});

/** The motion of the reversed pair. */
export const reversedMotion = ({ ratio }: Pair, motion: Transform): Transform =>
  compose(scaling(1 / ratio), invert(motion), scaling(ratio));

/** One round of robust alignment. Tolerances are in radii of the smaller surface. */
interface Round {
  discs: number;
  steps: number;
  wide: number;
  narrow: number;
  /** How many distinct poses go on. */
  keep: number;
  /** Finds true nearest neighbours, rather than the grid's. */
  exact?: boolean;
  /** The sine of the angle between normals at which a disc counts half. */
  tilt?: number;
}

/** In scanner errors: no tolerance is narrower than the first, and on a solid the last rounds end within the second. */
const ERROR_REACH = { least: 2, most: 6 };
/** In radii: what the discs themselves are true to. */
const NARROWEST = 0.004;
const USUAL_TILT = 0.7;
const SCREEN: Round = { discs: 40, steps: 0, wide: 0.06, narrow: 0.06, keep: 12 };
const ROUGH: Round = { discs: 80, steps: 6, wide: 0.15, narrow: 0.04, keep: 8 };
const CLOSE: Round = { discs: 320, steps: 6, wide: 0.06, narrow: 0.02, keep: 4 };
const LOOSE_ROUGH: Round = { discs: 128, steps: 12, wide: 0.25, narrow: 0.06, keep: 12 };
const LOOSE: Round = { discs: 1000, steps: 8, wide: 0.09, narrow: 0.05, keep: 3 };
const NEAR: Round = { discs: 600, steps: 10, wide: 0.08, narrow: 0.018, keep: 1 };
const APPRAISE: Round = { discs: 600, steps: 1, wide: 0.014, narrow: 0.014, keep: 1, exact: true, tilt: 0.16 };
const REGIONAL: Round = { discs: 240, steps: 6, wide: 0.04, narrow: 0.01, keep: 1, exact: true, tilt: 0.16 };
const TIGHT: Round = { discs: 500, steps: 3, wide: 0.03, narrow: 0.012, keep: 1, exact: true };
const FINAL: Round = { discs: 1500, steps: 4, wide: 0.02, narrow: 0.012, keep: 1, exact: true };

/** A pose whose rough score is within this of the best may yet be the right one. */
const CONTENDING = 0.04;
/** In radii: how far a pose may have slipped along a repeating pattern, or onto the other face of a thin wall. */
const PATTERN_SLIDES = [0.1, 0.16, 0.23, 0.31, 0.42, 0.56, 0.75];
const WALL_SLIDES = [0.02, 0.045];
/** Below this rough score a pose is plainly wrong. */
const WORTH_SCORING = 0.6;
const PAIRS_DRAWN = 96;
const TRIALS_PER_PAIR = 150;
/** In hundredths: how far the cosines of two pairs that look alike may differ. */
const COSINE_MARGIN = 17;
/** How many regions a soft probe is split into, and the share of it in each. */
const REGIONS = { count: 6, share: 0.4 };
/** Poses whose matrices differ by less than this are the same pose. */
const SAME_POSE = 0.06;

/** The probe's discs in an order of which every start is a fair sample, and pairs of them that pin a pose down. */
const samplesOf = perSurface((surface) => {
  const random = seededRandom();
  const reliable = reliableDiscs(surface);
  const spread = evenIndices(reliable.length, FINAL.discs);
  const discs = randomIndices(spread.length, spread.length, random).map((i) => reliable[spread[i]]);
  const [points, normals] = [surface.points, surface.normals].map((triples) => gatherPoints(triples, discs));
  const pool = Math.min(discs.length, CLOSE.discs);
  const drawPair = (): { ends: number[]; grip: number } => {
    const [i, j] = [Math.floor(random() * pool), Math.floor(random() * pool)];
    const length = Math.sqrt(
      Math.abs(dotAt(points, i, points) + dotAt(points, j, points) - 2 * dotAt(points, i, points, j)),
    );
    return { ends: [i, j], grip: Math.min(length, 1.5) * (1.4 - Math.abs(dotAt(normals, i, normals, j))) };
  };
  const bestOfThree = (): number[] => [drawPair(), drawPair(), drawPair()].sort((a, b) => b.grip - a.grip)[0].ends;
  return { discs, pairs: Uint32Array.from(Array.from({ length: PAIRS_DRAWN }, bestOfThree).flat()) };
});

function scaledDiscs({ probe, ratio }: Pair, discs: Uint32Array): [points: Float32Array, normals: Float32Array] {
  const points = gatherPoints(probe.points, discs);
  for (let i = 0; i < points.length; i++) points[i] *= ratio;
  return [points, gatherPoints(probe.normals, discs)];
}

/** Runs `work` with the reference in the kernels' memory, as the target of alignment. */
function aimed<T>(reference: Surface, { exact, tilt = USUAL_TILT }: Round, work: () => T): T {
  const arrays = [reference.points, reference.normals, lookupOf(reference)] as const;
  const tree = exact ? [treeOf(reference).nodes] : [];
  return withResident([...arrays, ...tree], () => {
    kernels.aimAt(...arrays, tree[0] ?? 0, 1.3 * reference.spacing, tilt);
    return work();
  });
}

function isSamePose(a: Transform, b: Transform): boolean {
  for (let i = 0; i < 12; i++) if (Math.abs(a[i] - b[i]) > (i % 4 === 3 ? SAME_POSE / 3 : SAME_POSE)) return false;
  return true;
}

const splitMotions = (flat: Float32Array): Transform[] =>
  Array.from({ length: flat.length / 12 }, (_, i) => flat.subarray(12 * i, 12 * i + 12));

function tolerances({ probe, reference, ratio }: Pair, { wide, narrow, exact }: Round): number[] {
  const error = Math.max(ratio * probe.scannerError, reference.scannerError);
  const least = Math.max(Math.hypot(ratio * probe.noise, reference.noise), ERROR_REACH.least * error);
  const most = exact && !reference.open ? Math.max(ERROR_REACH.most * error, NARROWEST) : Infinity;
  const size = Math.min(1, ratio);
  return [wide * size, Math.min(narrow * size, most)].map((tolerance) => Math.max(tolerance, least));
}

function runRound(
  pair: Pair,
  starts: Transform[],
  round: Round,
  order: Uint32Array = samplesOf(pair.probe).discs,
): Pose[] {
  const discs = order.subarray(0, round.discs);
  const motions = new Float32Array(12 * starts.length);
  for (const [i, start] of starts.entries()) motions.set(start, 12 * i);
  const scores = new Float32Array(starts.length);
  const [wide, narrow] = tolerances(pair, round);
  const source = [...scaledDiscs(pair, discs), discs.length] as const;
  aimed(pair.reference, round, () =>
    kernels.refinePoses(...source, inPlace(motions), starts.length, round.steps, wide, narrow, output(scores)),
  );
  const ranked = splitMotions(motions)
    .map((motion, i) => ({ motion, score: scores[i] }))
    .sort((a, b) => b.score - a.score);
  const kept: Pose[] = [];
  for (const pose of ranked) {
    if (kept.length === round.keep) break;
    if (!kept.some(({ motion }) => isSamePose(motion, pose.motion))) kept.push(pose);
  }
  return kept;
}

const motionsOf = (poses: Pose[]): Transform[] => poses.map(({ motion }) => motion);

/** For each of `count` pairs of the probe's discs, the best pose that lays it on a like pair of the reference's. */
function pairStarts(pair: Pair, first: number, count: number): Transform[] {
  const { discs, pairs } = samplesOf(pair.probe);
  const anchors = anchorsOf(pair.reference);
  const motions = new Float32Array(12 * count).map((_, i) => IDENTITY[i % 12]);
  const margins = Math.ceil(25 * anchors.spacing) + 0x01010100 * COSINE_MARGIN;
  const source = [
    ...scaledDiscs(pair, discs.subarray(0, CLOSE.discs)),
    Math.min(48, discs.length),
    pairs.subarray(2 * first),
    count,
  ] as const;
  const target = [anchors.points, anchors.normals, anchors.points.length / 3, anchors.pairs] as const;
  const tolerance = SCREEN.narrow * Math.min(1, pair.ratio);
  kernels.proposePoses(...source, ...target, margins, TRIALS_PER_PAIR, tolerance, inPlace(motions));
  return splitMotions(motions);
}

function allStarts(pair: Pair, effort: number): Transform[] {
  const byBoxes = runRound(pair, [IDENTITY, ...boxStarts(pair.probe, pair.reference, pair.ratio)], SCREEN);
  return [...pairStarts(pair, 0, effort), ...motionsOf(byBoxes)];
}

/** How hard a search tries, as the number of pairs that it draws. */
export const EFFORT = { quick: 24, careful: 64 } as const;

/** Finds the few best poses of the probe on the reference, from no prior pose. */
export function searchPoses(pair: Pair, effort: number): Pose[] {
  if (isBackwards(pair)) {
    const back = reversed(pair);
    return searchPoses(back, effort).map(({ motion, score }) => ({ motion: reversedMotion(back, motion), score }));
  }
  return aimed(pair.reference, ROUGH, () => {
    const rough = runRound(pair, allStarts(pair, effort), { ...ROUGH, keep: ROUGH.keep + effort / 8 });
    return runRound(pair, motionsOf(rough), CLOSE);
  });
}

/** The poses that a longer search finds, if the best of them is not `motion` and fits about as well. */
export const furtherPoses = (pair: Pair, motion: Transform): Pose[] =>
  aimed(pair.reference, ROUGH, () => {
    const rough = runRound(pair, pairStarts(pair, EFFORT.quick, EFFORT.careful), { ...ROUGH, keep: 12 });
    const [own] = runRound(pair, [motion], CLOSE);
    const poses = runRound(pair, motionsOf(rough), CLOSE).filter((pose) => !isSamePose(pose.motion, own.motion));
    return poses[0]?.score > own.score - CONTENDING / 2 ? poses : [];
  });

/** Finds the few best poses of the probe on a reference that is only of its kind, so that they differ all over. */
export function loosePoses(pair: Pair, effort: number): Pose[] {
  return aimed(pair.reference, ROUGH, () => {
    const rough = runRound(pair, allStarts(pair, effort), LOOSE_ROUGH);
    return runRound(pair, motionsOf(rough), LOOSE);
  });
}

/** A score for the best of some rough poses that, unlike theirs, does not depend on the reference's grid. */
export function exactScore(pair: Pair, [{ motion, score }]: Pose[]): number {
  if (score < WORTH_SCORING) return score / 2;
  if (isBackwards(pair)) return score;
  return runRound(pair, [motion], { ...TIGHT, discs: CLOSE.discs, steps: 2, narrow: CLOSE.narrow })[0].score;
}

/** Improves a pose that is roughly known. */
export const posesNear = (pair: Pair, motion: Transform): Pose[] =>
  aimed(pair.reference, NEAR, () => runRound(pair, motionsOf(runRound(pair, [motion], NEAR)), APPRAISE));

/** Overlapping parts of the probe, each in the sketch's order. */
const regionsOf = perSurface((surface): Uint32Array[] => {
  const { discs } = samplesOf(surface);
  const points = gatherPoints(surface.points, discs);
  return Array.from(farthestPoints(points, REGIONS.count + 1).subarray(1), (centre) => {
    const distances = Float32Array.from(
      discs,
      (_, i) => dotAt(points, i, points) - 2 * dotAt(points, i, points, centre),
    );
    const farthest = quantile(distances, REGIONS.share);
    return discs.filter((_, i) => distances[i] <= farthest);
  });
});

/**
 * Where part of an object has moved, as a jaw does, aligning the whole ends in a compromise that fits nowhere.
 * This aligns each region alone, and keeps the pose in which most of the whole fits closely.
 */
export const posesByRegion = (pair: Pair, motion: Transform): Pose[] =>
  aimed(pair.reference, REGIONAL, () => {
    const regional = regionsOf(pair.probe).flatMap((region) => runRound(pair, [motion], REGIONAL, region));
    return runRound(pair, [motion, ...motionsOf(regional)], APPRAISE);
  });

/** Picks the best of several poses that are nearly right, and settles it. */
export function settlePose(pair: Pair, poses: Pose[]): Pose {
  const contenders = poses.filter(({ score }) => score >= poses[0].score - CONTENDING);
  return aimed(pair.reference, FINAL, () => {
    const chosen = contenders.length > 1 ? runRound(pair, motionsOf(contenders), TIGHT) : contenders;
    return runRound(pair, motionsOf(chosen), FINAL)[0];
  });
}

/** The other poses, a near-symmetry away from `motion`, in which the probe fits as well. */
export function equalPoses(pair: Pair, { motion }: Pick<Pose, 'motion'>): Pose[] {
  const starts = quarterTurns(pair.reference).map((symmetry) => compose(symmetry, motion));
  return aimed(pair.reference, CLOSE, () => {
    const rough = runRound(pair, starts, { ...ROUGH, keep: 10 });
    const [{ score: own }] = runRound(pair, [motion], CLOSE);
    const close = runRound(pair, motionsOf(rough), { ...CLOSE, keep: 7 });
    return close.filter((pose) => pose.score > own - 1.5 * CONTENDING && !isSamePose(pose.motion, motion));
  });
}

/** Another pose, a near-symmetry or a slide away from `motion`, if one places the `misfits` among the probe's discs better. */
export function mendPose(pair: Pair, motion: Transform, misfits: Uint32Array): Pose[] {
  const { discs } = samplesOf(pair.probe);
  const shuffled = randomIndices(misfits.length, CLOSE.discs, seededRandom()).map((i) => misfits[i]);
  const order = new Uint32Array(CLOSE.discs).map((_, i) =>
    i % 3 ? discs[i % discs.length] : shuffled[(i / 3) % shuffled.length],
  );
  const after = (moves: Transform[]): Transform[] => moves.map((move) => compose(move, motion));
  const starts = after([
    ...quarterTurns(pair.reference),
    ...spins(pair.reference),
    ...slides(pair.reference, PATTERN_SLIDES),
  ]);
  return aimed(pair.reference, ROUGH, () => {
    const screened = runRound(pair, starts, { ...SCREEN, discs: ROUGH.discs, keep: 32 }, order);
    const rough = runRound(
      pair,
      [...motionsOf(screened), ...(pair.probe.open ? [] : pairStarts(pair, EFFORT.quick, EFFORT.careful))],
      { ...ROUGH, wide: 0.08, keep: 16 },
      order,
    );
    const close = runRound(pair, motionsOf(rough), { ...CLOSE, keep: 8 }, order);
    const acrossWalls = after(slides(pair.reference, WALL_SLIDES));
    const [pose] = runRound(
      pair,
      [...motionsOf(close), ...acrossWalls],
      { ...TIGHT, discs: 160, steps: 3, wide: 0.02 },
      order,
    );
    const [before] = runRound(pair, [motion], { ...TIGHT, discs: 160, steps: 0 }, order);
    return pose.score > before.score + CONTENDING ? [pose] : [];
  });
}
