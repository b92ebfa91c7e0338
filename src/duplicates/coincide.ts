import { DEFAULT_THRESHOLD, decide, scoreOf } from '../compare/decide.ts';
import { FITS, measure } from '../compare/measure.ts';
import { atBestSize } from '../compare/size.ts';
import { inBestPose, inFull, type Verdict, verdictOn } from '../compare/verdict.ts';
import { compose, invert, scaling, type Transform } from '../geometry/transform.ts';
import { withTriangles } from '../geometry/triangle-tree.ts';
import { someOf } from '../inspect/marks.ts';
import { EFFORT, type Pair, placement, searchPoses } from '../register/align.ts';
import { GLANCE, MAX_CHECKS } from '../register/vertices.ts';
import type { Surface } from '../surface/surface.ts';
import { type Faceted, strayed } from './facets.ts';
import { liesOnCloud, liesOnMesh } from './points.ts';

// Whether two surfaces are the same all over. The matcher must accept the pair, as it would a view or a fragment, and
// then each must also cover the other.

/** Poses that score less are not worth a verdict. A sparse cloud's normals are poor, so even its right pose scores low. */
const MIN_ROUGH_SCORE = { dense: 0.6, sparse: 0.35 };
const SPARSE_DISCS = 2500;

const isAccepted = ({ odds }: Pick<Verdict, 'odds'>): boolean => scoreOf(odds) >= DEFAULT_THRESHOLD;

/** Where vertices or triangles agree exactly, a local difference between discs comes only from their sampling. */
export const fitsOverall = (verdict: Verdict): boolean => isAccepted(decide({ ...verdict, peak: 0 }));

export const judgeAt = (pair: Pair, motion: Transform): Verdict => verdictOn(pair, [{ motion, score: 1 }]);

function roughVerdict(pair: Pair, effort: number): Verdict | undefined {
  const poses = searchPoses(pair, effort);
  const isSparse = Math.min(pair.probe.cover.length, pair.reference.cover.length) < SPARSE_DISCS;
  return poses[0].score < MIN_ROUGH_SCORE[isSparse ? 'sparse' : 'dense'] ? undefined : verdictOn(pair, poses);
}

export interface MeshPair extends Pair {
  own: Faceted;
  other: Faceted;
  /** In radii: the gap that is allowed beyond the facets' sag. */
  slack: number;
}

export const coverEachOther = ({ own, other, slack }: MeshPair, motion: Transform): boolean =>
  strayed(own.marks, motion, other, slack, own).length === 0 &&
  strayed(other.marks, invert(motion), own, slack, other).length === 0;

/** `turns` are exact poses to fall back on: a feature may be too small for the matcher to see which way round it goes. */
export function meshesCoincide(pair: MeshPair, turns: Iterable<Transform>): boolean {
  const holds = (verdict: Verdict): boolean => fitsOverall(verdict) && coverEachOther(pair, verdict.motion);
  const verdict = roughVerdict(pair, EFFORT.quick);
  if (verdict && holds(verdict)) return true;
  const turn = coveringTurn(pair, turns);
  if (turn) return fitsOverall(judgeAt(pair, turn));
  return verdict !== undefined && holds(inBestPose(verdict));
}

function coveringTurn({ own, other, slack }: MeshPair, turns: Iterable<Transform>): Transform | undefined {
  let glance = someOf(own.marks, GLANCE);
  return withTriangles(other.tree, () =>
    withTriangles(own.tree, () => {
      let checks = 0;
      for (const turn of turns) {
        if (strayed(glance, turn, other, slack, own).length > 0) continue;
        const off = strayed(own.marks, turn, other, slack, own);
        if (off.length === 0 && strayed(other.marks, invert(turn), own, slack, other).length === 0) return turn;
        if (++checks === MAX_CHECKS) break;
        if (off.length > 0) glance = someOf(off, GLANCE);
      }
      return undefined;
    }),
  );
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
