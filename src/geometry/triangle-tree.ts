import { kernels, output, scratch, withResident } from '../kernels/runtime.ts';
import type { Vector } from './transform.ts';

/** A mesh near the origin, as kernels/triangle-tree.ts lays it out. Searches answer with places in its own order. */
export interface TriangleTree {
  nodes: Float32Array;
  frames: Float32Array;
  /** The mesh's triangle at each place. */
  order: Uint32Array;
}

export interface Hits {
  distances: Float32Array;
  places: Uint32Array;
}

const NODE_FLOATS = 28;
const FRAME_ROWS = 15;
const NORMAL_ROW = 9;

/** The mesh must have a triangle. */
export function buildTriangleTree(points: Float32Array, triangles: Uint32Array): TriangleTree {
  const count = triangles.length / 3;
  const order = new Uint32Array(count);
  const nodes = new Float32Array(NODE_FLOATS * ((count >> 1) + 1));
  const nodeCount = kernels.boxTriangles(points, triangles, count, scratch(32 * count), output(nodes), output(order));
  // An odd number of cache lines to a row keeps the rows from evicting each other.
  const row = 16 * (Math.ceil((count + 3) / 16) | 1);
  const frames = new Float32Array(FRAME_ROWS * row);
  kernels.frameTriangles(points, triangles, order, count, 4 * row, output(frames));
  return { nodes: nodes.slice(0, NODE_FLOATS * nodeCount), frames, order };
}

const layoutOf = ({ nodes, frames }: TriangleTree) => [nodes, frames, frames.byteLength / FRAME_ROWS] as const;

/** Keeps the tree in the kernels' memory for all the searches of `work`. */
export const withTriangles = <T>({ nodes, frames }: TriangleTree, work: () => T): T =>
  withResident([nodes, frames], work);

/** Each query's exact distance, negative behind the nearest triangle. Queries in spatial order are fastest. */
export function nearestTriangles(tree: TriangleTree, queries: Float32Array): Hits {
  const count = queries.length / 3;
  const [distances, places] = [new Float32Array(count), new Uint32Array(count)];
  kernels.nearestTriangles(...layoutOf(tree), queries, count, output(distances), output(places));
  return { distances, places };
}

/** The first triangle on each ray, at Infinity if there is none. A ray's winding is 1 from inside a solid, 0 from outside. */
export function castRays(
  tree: TriangleTree,
  origins: Float32Array,
  directions: Float32Array,
): Hits & { windings: Int32Array } {
  const count = origins.length / 3;
  const [windings, distances, places] = [new Int32Array(count), new Float32Array(count), new Uint32Array(count)];
  kernels.castRays(...layoutOf(tree), origins, directions, count, output(windings), output(distances), output(places));
  return { windings, distances, places };
}

function rowsAt({ frames }: TriangleTree, places: Uint32Array, firstRow: number): Float32Array {
  const row = frames.length / FRAME_ROWS;
  const triples = new Float32Array(3 * places.length);
  for (let k = 0; k < 3; k++) {
    for (let i = 0; i < places.length; i++) triples[3 * i + k] = frames[(firstRow + k) * row + places[i]];
  }
  return triples;
}

export const normalsAt = (tree: TriangleTree, places: Uint32Array): Float32Array => rowsAt(tree, places, NORMAL_ROW);

/** A corner of each of these triangles. */
export const cornersAt = (tree: TriangleTree, places: Uint32Array): Float32Array => rowsAt(tree, places, 0);

/** No face or edge of a drawn part runs this way, so a ray along it grazes none. */
const ASKEW: Vector = [0.4396135, 0.5672949, 0.6963593];

/** `count` copies of a direction. */
export function repeated(direction: Vector, count: number): Float32Array {
  const directions = new Float32Array(3 * count);
  for (let i = 0; i < directions.length; i++) directions[i] = direction[i % 3];
  return directions;
}

/** How many solids of a closed mesh each point is in. A `sense` of -1 counts along the opposite ray. */
export const windingsAt = (tree: TriangleTree, points: Float32Array, sense = 1): Int32Array =>
  castRays(tree, points, repeated(ASKEW.map((part) => sense * part) as Vector, points.length / 3)).windings;
