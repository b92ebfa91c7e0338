// Geometry that a caller holds in memory. Readers promise a sound shape; a caller's arrays are checked here.
import { ShapeprintError } from '../errors.ts';
import { evenIndices } from '../geometry/sample.ts';
import { METRES_PER_UNIT, type Positions, type Shape, type Unit } from '../geometry/shape.ts';
import { malformed } from './parsing/faults.ts';
import { allFinite, dropNonFinite } from './parsing/finite.ts';

/** The parts of a three.js `BufferGeometry` that are read. */
export interface BufferGeometryLike {
  attributes: Record<string, { count: number } & Record<'getX' | 'getY' | 'getZ', (index: number) => number>>;
  index: { array: ArrayLike<number> } | null;
}

/** A shape, the x, y, z triples of a cloud, or a three.js `BufferGeometry`. */
export type Geometry = Shape | Positions | BufferGeometryLike;

const EDGES_TRIED = 256;
/** Even loose quads share a third of their edges. */
const SHARED_EDGES = 0.2;

export function shapeOf(given: Geometry): Shape {
  const shape = ArrayBuffer.isView(given) ? { positions: given } : 'attributes' in given ? fromThree(given) : given;
  const { positions } = shape;
  if (!(positions instanceof Float32Array || positions instanceof Float64Array) || positions.length % 3 !== 0) {
    throw malformed('positions must be a Float32Array or Float64Array of x, y, z triples.');
  }
  const corners: ArrayLike<number> | undefined = shape.triangles;
  const triangles = !corners || corners instanceof Uint32Array ? corners : new Uint32Array(corners);
  if (triangles && (triangles.length % 3 !== 0 || triangles.some((corner) => 3 * corner >= positions.length))) {
    throw malformed('triangles must hold three indices into the positions each.');
  }
  // Points are dropped in place, and the caller's arrays must stay as they are.
  if (allFinite(positions)) return { ...shape, triangles };
  return dropNonFinite({ ...shape, positions: positions.slice(), triangles: triangles?.slice() });
}

function fromThree({ attributes: { position }, index }: BufferGeometryLike): Shape {
  if (!position) throw malformed('the geometry has no position attribute.');
  // The getters undo interleaving and quantisation.
  const positions = new Float64Array(3 * position.count);
  for (let i = 0; i < position.count; i++) {
    positions[3 * i] = position.getX(i);
    positions[3 * i + 1] = position.getY(i);
    positions[3 * i + 2] = position.getZ(i);
  }
  if (index) return { positions, triangles: new Uint32Array(index.array) };
  if (!listsTriangles(positions)) return { positions };
  return { positions, triangles: new Uint32Array(position.count).map((_, i) => i) };
}

/** With no index, three.js holds a mesh and a cloud alike. Only in a mesh does an edge come again, the other way round. */
function listsTriangles(positions: Float64Array): boolean {
  const count = positions.length / 3;
  if (count % 3 !== 0) return false;
  const digest = (i: number): number =>
    positions[3 * i] + Math.E * positions[3 * i + 1] + Math.PI * positions[3 * i + 2];
  const edge = (from: number, to: number): number => digest(from) + Math.SQRT2 * digest(to);
  const next = (i: number): number => (i % 3 === 2 ? i - 2 : i + 1);
  const tried = evenIndices(count, EDGES_TRIED).filter((i) => digest(i) !== digest(next(i)));
  const sought = new Set(Array.from(tried, (i) => edge(next(i), i)).filter(Number.isFinite));
  const wanted = sought.size;
  for (let i = 0; i < count; i++) sought.delete(edge(i, next(i)));
  return wanted - sought.size > SHARED_EDGES * wanted;
}

/** The shape, in `fallback` if it states no unit. */
export function withUnit(shape: Shape, fallback?: Unit): Shape {
  const unit = shape.unit ?? fallback;
  if (!unit) return shape;
  if (Object.hasOwn(METRES_PER_UNIT, unit)) return { ...shape, unit };
  throw new ShapeprintError('bad-option', `the unit must be one of ${Object.keys(METRES_PER_UNIT).join(', ')}.`);
}
