import { treeInOrder } from '../geometry/neighbours.ts';
import { quadricScatter } from '../geometry/quadric.ts';
import { evenIndices, gatherPoints } from '../geometry/sample.ts';
import type { Discs } from '../geometry/visibility.ts';

/** A real scanner's errors are shared between neighbours, so they show only over about this many discs. */
const PATCH_DISCS = 200;
/** A patch is never more than this share of a sparse surface. */
const MAX_PATCH_SHARE = 1 / 6;
const SAMPLES = { least: 16, most: 64 };
/** No scanner errs this many times as much over a whole patch as over a small one. Walls and ribs seem to. */
const SMALL_PATCH = { discs: 40, growth: 2.5 };

function scatterOver({ points, normals }: Omit<Discs, 'spacing'>, wanted: number): number {
  const count = points.length / 3;
  const discs = Math.min(wanted, MAX_PATCH_SHARE * count);
  const size = Math.max(SAMPLES.least, Math.floor(Math.min(SAMPLES.most, discs)));
  const sample = evenIndices(count, Math.floor((count * size) / discs));
  return quadricScatter(treeInOrder(gatherPoints(points, sample)), size, gatherPoints(normals, sample));
}

/** How far the scanner errs, going by the scan alone. For a CAD model it is the sag of its facets. */
export function estimateError(discs: Omit<Discs, 'spacing'>, isOneView = false): number {
  const scatter = scatterOver(discs, PATCH_DISCS);
  // One view has no far sides, and its depths may come in steps that are wider than a small patch.
  return isOneView ? scatter : Math.min(scatter, SMALL_PATCH.growth * scatterOver(discs, SMALL_PATCH.discs));
}
