import { bounds } from '../geometry/measure.ts';
import { thin, treeInOrder } from '../geometry/neighbours.ts';
import { evenIndices, gatherPoints, indicesWhere } from '../geometry/sample.ts';
import { inPlace, kernels, output, scratch } from '../kernels/runtime.ts';
import { perSurface } from '../surface/derived.ts';

// What alignment looks up in a surface.

const LOOKUP_CELLS = 40000;
/** In radii. The grid reaches this far past the surface, so that a poor start still finds fair neighbours. */
const LOOKUP_MARGIN = 0.12;
const MAX_ANCHORS = 256;

/** The grid of kernels/lookup.ts. It passes over the discs inside a solid, so that no scan is laid on those. */
export const lookupOf = perSurface(({ points, exposure }): Uint8Array => {
  const { min, max } = bounds(points);
  const lengths = max.map((high, k) => high - min[k] + 2 * LOOKUP_MARGIN);
  const perLength = Math.cbrt(LOOKUP_CELLS / (lengths[0] * lengths[1] * lengths[2]));
  const sizes = lengths.map((length) => Math.ceil(length * perLength));
  const cells = sizes[0] * sizes[1] * sizes[2];
  const grid = new Uint8Array(32 + 2 * cells);
  new Float32Array(grid.buffer, 0, 7).set([...min.map((low) => low - LOOKUP_MARGIN), perLength, ...sizes]);
  kernels.buildLookup(
    points,
    exposure.some(Boolean) ? exposure : 0,
    exposure.length,
    inPlace(grid),
    scratch(16 * cells),
  );
  return grid;
});

/** The discs whose normals can be trusted and that a scanner could see; all of them if few are like that. */
export const reliableDiscs = perSurface(({ roughness, cover, exposure }): Uint32Array => {
  const reliable = indicesWhere(cover.length, (i) => exposure[i] > 1 && roughness[i] < 0.25 * cover[i]);
  return reliable.length > 0.3 * cover.length ? reliable : evenIndices(cover.length, cover.length);
});

export interface Anchors {
  points: Float32Array;
  normals: Float32Array;
  spacing: number;
  /** The feature of each ordered pair, as kernels/pairs.ts packs it. */
  pairs: Uint32Array;
}

/** A few hundred discs spread over the surface, among whose pairs a probe's pairs are sought. */
export const anchorsOf = perSurface((surface): Anchors => {
  const reliable = reliableDiscs(surface);
  const pool = evenIndices(reliable.length, 8 * MAX_ANCHORS).map((i) => reliable[i]);
  const tree = treeInOrder(gatherPoints(surface.points, pool));
  const poolNormals = gatherPoints(surface.normals, pool);
  let spacing = 0.8 * surface.spacing * Math.sqrt(reliable.length / MAX_ANCHORS);
  let kept = thin(tree, spacing, poolNormals);
  while (kept.length > MAX_ANCHORS) {
    spacing *= 1.1;
    kept = thin(tree, spacing, poolNormals);
  }
  const [points, normals] = [tree.points, poolNormals].map((triples) => gatherPoints(triples, kept));
  const pairs = new Uint32Array(kept.length ** 2);
  kernels.tabulatePairs(points, normals, kept.length, output(pairs));
  return { points, normals, spacing, pairs };
});
