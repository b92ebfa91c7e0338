import { DEFAULT_THRESHOLD, scoreOf } from '../compare/decide.ts';
import { FITS, measure } from '../compare/measure.ts';
import { atBestSize } from '../compare/size.ts';
import { inBestPose, inFull, type Verdict, verdictOn } from '../compare/verdict.ts';
import { compose, invert, movePoints, scaling, type Transform } from '../geometry/transform.ts';
import { withTriangles } from '../geometry/triangle-tree.ts';
import { someOf } from '../inspect/marks.ts';
import { roughlySettled, settled } from '../inspect/settle.ts';
import { EFFORT, equalPoses, type Pair, placement, searchPoses } from '../register/align.ts';
import { GLANCE, MAX_CHECKS } from '../register/vertices.ts';
import type { Surface } from '../surface/surface.ts';
import { EVEN_MARKS, type Faceted, pointsOff, strayed } from './facets.ts';
import { liesOnCloud, liesOnMesh } from './points.ts';

// Whether two surfaces are the same all over: each must lie on the other, and cover it.

/** Poses that score less are not worth a verdict. A sparse cloud's normals are poor, so even its right pose scores low. */
const MIN_ROUGH_SCORE = { dense: 0.6, sparse: 0.35 };
const SPARSE_DISCS = 2500;

const isAccepted = ({ odds }: Pick<Verdict, 'odds'>): boolean => scoreOf(odds) >= DEFAULT_THRESHOLD;

function roughVerdict(pair: Pair, effort: number): Verdict | undefined {
  const poses = searchPoses(pair, effort);
  const isSparse = Math.min(pair.probe.cover.length, pair.reference.cover.length) < SPARSE_DISCS;
  return poses[0].score < MIN_ROUGH_SCORE[isSparse ? 'sparse' : 'dense'] ? undefined : verdictOn(pair, poses);
}

export interface MeshPair {
  own: Faceted;
  other: Faceted;
  /** In radii: the gap that is allowed beyond the facets' sag. */
  slack: number;
}

/** In radii: what a pose that is settled on a few points may be off by. */
const ROUGH_POSE = 0.003;

const withBoth = <T>({ own, other }: MeshPair, work: () => T): T =>
  withTriangles(other.tree, () => withTriangles(own.tree, work));

export const coverEachOther = ({ own, other, slack }: MeshPair, motion: Transform): boolean =>
  strayed(own.marks, own, motion, other, slack).length === 0 &&
  strayed(other.marks, other, invert(motion), own, slack).length === 0;

/** `turns` are exact poses, which serve for flat faces. Curved ones share no vertices, and need the matcher's `pair`. */
export function meshesCoincide(meshes: MeshPair, turns: Iterable<Transform>, pair: () => Pair): boolean {
  const { own, other } = meshes;
  const even = own.marks.subarray(0, 3 * EVEN_MARKS);
  const holds = ({ motion }: Verdict): boolean => {
    const rough = roughlySettled(other.tree, even, motion);
    if (pointsOff(movePoints(own.marks, rough), other, meshes.slack + own.mostSag + ROUGH_POSE).length > 0)
      return false;
    return coverEachOther(meshes, settled(other.tree, even, rough));
  };
  return withBoth(meshes, () => {
    if (hasCoveringTurn(meshes, turns)) return true;
    const verdict = roughVerdict(pair(), EFFORT.quick);
    if (!verdict) return false;
    if (holds(verdict)) return true;
    const mended = inBestPose(verdict);
    if (mended !== verdict && holds(mended)) return true;
    return equalPoses(verdict.pair, verdict).some(({ motion }) => holds({ ...verdict, motion }));
  });
}

function hasCoveringTurn({ own, other, slack }: MeshPair, turns: Iterable<Transform>): boolean {
  let glance = someOf(own.marks, GLANCE);
  let checks = 0;
  for (const turn of turns) {
    if (strayed(glance, own, turn, other, slack).length > 0) continue;
    const off = strayed(own.marks, own, turn, other, slack);
    if (off.length === 0 && strayed(other.marks, other, invert(turn), own, slack).length === 0) return true;
    if (++checks === MAX_CHECKS) break;
    // What spoilt this turn is likely to spoil the next.
    if (off.length > 0) glance = someOf(off, GLANCE);
  }
  return false;
}

/** The share of either surface that may be off the other, for a scan's holes and stray points. */
const MAX_UNMATCHED = 0.015;
/** Of the thirty directions. A face that fewer can see may be missing from a scan. */
const EXPOSED = 7;

function unmatchedShare(states: Uint8Array, { exposure }: Surface): number {
  return states.reduce((sum, state, i) => sum + Number(state !== FITS && exposure[i] >= EXPOSED), 0) / states.length;
}

/** The verdict on a cloud against a cloud or a mesh, if they coincide. A cloud's size is known only roughly at first. */
export function cloudVerdict(pair: Pair, mesh?: Faceted): Verdict | undefined {
  const rough = roughVerdict(pair, EFFORT.careful);
  if (!rough) return undefined;
  const verdict = atBestSize(rough);
  if (!isAccepted(verdict) || unmatchedShare(inFull(verdict).states, pair.probe) > MAX_UNMATCHED) return undefined;
  if (!(mesh ? liesOnMesh(verdict, mesh) : liesOnCloud(verdict))) return undefined;
  const ratio = 1 / verdict.pair.ratio;
  const back = compose(invert(placement(verdict.pair, verdict.motion)), scaling(1 / ratio));
  const { states } = measure({ probe: pair.reference, reference: pair.probe, ratio }, back);
  return unmatchedShare(states, pair.reference) > MAX_UNMATCHED ? undefined : verdict;
}
