import { kernels, output } from '../kernels/runtime.ts';
import type { Tree } from './neighbours.ts';

/** The plane through the points round each query. */
export interface Patches {
  /** Unit normals of either sign. */
  normals: Float32Array;
  /** From the query to the centre of its patch. */
  offsets: Float32Array;
  /** The root mean square distance of the patch from its plane. */
  roughness: Float32Array;
  radii: Float32Array;
  /** How many points the patch holds. */
  sizes: Float32Array;
}

export interface PatchOptions {
  radius?: number;
  /** A patch grows past `radius` until it holds this many points (64 at most). */
  minPoints?: number;
}

export function fitPatches(
  tree: Tree,
  queries: Float32Array,
  { radius = 0, minPoints = 10 }: PatchOptions = {},
): Patches {
  const count = queries.length / 3;
  const [normals, offsets, roughness, radii, sizes] = [3, 3, 1, 1, 1].map((width) => new Float32Array(width * count));
  const outputs = [output(normals), output(offsets), output(roughness), output(radii), output(sizes)] as const;
  kernels.fitPatches(tree.nodes, queries, count, radius, minPoints, ...outputs);
  return { normals, offsets, roughness, radii, sizes };
}
