import { foundIndex, searchNearest } from './tree';
import { dot3, load3 } from './vector';

/** Enough to reach past the samples of a neighbouring face to one on the point's own. */
const NEIGHBOURS = 16;

/**
 * For each query: the disc it lies closest to, its signed height over that disc, and its distance from the disc.
 * The disc with the nearest centre serves if it is within `goodEnough` or, on a sheet, faces the same way as the query.
 * Otherwise the query may be at an edge or a thin wall, and more discs are tried.
 */
export function measureDeviations(
  tree: usize,
  points: usize,
  normals: usize,
  cover: usize,
  queries: usize,
  queryNormals: usize,
  count: i32,
  goodEnough: f32,
  isSheet: bool,
  discs: usize,
  heights: usize,
  gaps: usize,
): void {
  let previous = 0;
  for (let i = 0; i < count; i++) {
    const query = load3(queries, i);
    const toPrevious = f32x4.sub(query, load3(points, previous));
    let reach = dot3(toPrevious, toPrevious) * 1.001 + 1e-20;
    let best: f32 = Infinity;
    for (let k = 1; k <= NEIGHBOURS; k += NEIGHBOURS - 1) {
      searchNearest(tree, query, k, reach);
      for (let rank = 0; rank < k && foundIndex(rank) >= 0; rank++) {
        const disc = foundIndex(rank);
        const offset = f32x4.sub(query, load3(points, disc));
        const height = dot3(offset, load3(normals, disc));
        const beyond = max<f32>(0, sqrt(abs(dot3(offset, offset) - height * height)) - load<f32>(cover + 4 * disc));
        const gap = sqrt(height * height + beyond * beyond);
        // A farther disc must be clearly better, or the best of many would hide a real gap.
        if (gap >= 0.6 * best) continue;
        best = gap;
        previous = disc;
        store<f32>(heights + 4 * i, height);
      }
      const radius = load<f32>(cover + 4 * previous);
      const isSameFace =
        isSheet && abs(dot3(load3(queryNormals, i), load3(normals, previous))) > 0.9 && best < 0.45 * radius;
      if (best <= goodEnough || isSameFace || best > 1.2 * radius) break;
      reach = 1.5 * radius * radius;
    }
    store<i32>(discs + 4 * i, previous);
    store<f32>(gaps + 4 * i, best);
  }
}
