import { withResident } from '../kernels/runtime.ts';
import { doubtfulPoints, isStray, MIN_PATCH_POINTS, measureGrain } from './grain.ts';
import { middleOf, quantile } from './measure.ts';
import { nearest, spatialOrder, type Tree, treeInOrder, withTree } from './neighbours.ts';
import { fitPatches } from './normals.ts';
import { evenIndices, gatherPoints, gatherValues, indicesWhere } from './sample.ts';
import type { Positions, Shape } from './shape.ts';
import { invert, movePoints, translation } from './transform.ts';

/** Points are judged this many at a time, to bound memory. In a larger cloud, only the doubtful ones are. */
const BATCH_POINTS = 1 << 18;
/** A batch's points and their patches take 48 bytes each. */
const SPARE_BYTES = 64 * BATCH_POINTS;

export interface SpikeOptions {
  /** The window's width in points, from 3 to 7. */
  window?: number;
  /** How far, in the file's units, a point may stand from its window's mean depth. By default the scan decides. */
  threshold?: number;
}

const centredPoints = ({ positions }: Shape, room: Float32Array = new Float32Array(positions.length)): Float32Array =>
  movePoints(positions, invert(translation(middleOf(positions))), room);

function forEachBatch({ points, nodes }: Tree, work: (batch: Float32Array, first: number) => void): void {
  withResident([nodes], () => {
    for (let first = 0; 3 * first < points.length; first += BATCH_POINTS) {
      work(points.subarray(3 * first, 3 * (first + BATCH_POINTS)), first);
    }
  });
}

/** The shape without the points that fail a test, and without the triangles that use them. */
export function keepPoints(shape: Shape, keeps: (index: number) => boolean, { overwrite = false } = {}): Shape {
  const { positions: all } = shape;
  const room = overwrite ? all : new (all.constructor as new (length: number) => Positions)(all.length);
  const renumbered = shape.triangles && new Int32Array(all.length / 3).fill(-1);
  let length = 0;
  for (let i = 0, count = all.length / 3; i < count; i++) {
    if (!keeps(i)) continue;
    if (renumbered) renumbered[i] = length / 3;
    room[length++] = all[3 * i];
    room[length++] = all[3 * i + 1];
    room[length++] = all[3 * i + 2];
  }
  const positions = !renumbered && length > all.length / 2 ? room.subarray(0, length) : room.slice(0, length);
  if (!shape.triangles || !renumbered) return { ...shape, positions };
  const corners = Int32Array.from(shape.triangles, (old) => renumbered[old]);
  const isWhole = (first: number): boolean => corners[first] >= 0 && corners[first + 1] >= 0 && corners[first + 2] >= 0;
  return { ...shape, positions, triangles: new Uint32Array(corners.filter((_, i) => isWhole(i - (i % 3)))) };
}

/**
 * Drops the points of a cloud that belong to no surface, whatever its pose. A mesh comes back as it is.
 * With `overwrite`, the result takes the place of the shape's own positions.
 */
export function removeStrays(shape: Shape, options?: { overwrite: boolean }): Shape {
  if (shape.triangles?.length) return shape;
  const count = shape.positions.length / 3;
  const strays = new Uint8Array(count);
  const judge = (tree: Tree, order: Uint32Array): void => {
    const grain = measureGrain(tree);
    for (let first = 0; first < count; first += BATCH_POINTS) {
      const end = Math.min(count, first + BATCH_POINTS);
      const judged = count > BATCH_POINTS ? doubtfulPoints(tree, grain, first, end) : evenIndices(count, count);
      const queries = gatherPoints(tree.points, judged);
      const patches = fitPatches(tree, queries, { radius: grain.patchRadius, minPoints: MIN_PATCH_POINTS });
      for (let i = 0; i < judged.length; i++) if (isStray(patches, i, grain)) strays[order[judged[i]]] = 1;
    }
  };
  withTree(count, SPARE_BYTES, (points) => centredPoints(shape, points), judge);
  return keepPoints(shape, (i) => !strays[i], options);
}

/** For a range scan that looks along z: moves each point that stands out of its window to the window's mean depth. */
export function flattenSpikes(shape: Shape, { window = 5, threshold }: SpikeOptions = {}): Shape {
  const k = window ** 2;
  const plan = centredPoints(shape).map((part, i) => (i % 3 === 2 ? 0 : part));
  const order = spatialOrder(plan);
  const tree = treeInOrder(gatherPoints(plan, order));
  const offsets = new Float32Array(order.length);
  const widths = new Float32Array(order.length);
  const depth = (slot: number): number => shape.positions[3 * order[slot] + 2];
  forEachBatch(tree, (batch, first) => {
    const { indices, distances } = nearest(tree, batch, k);
    const found = Math.min(k, order.length);
    for (let i = 0; i < batch.length / 3; i++) {
      let sum = 0;
      for (let rank = 0; rank < found; rank++) sum += depth(indices[k * i + rank]) - depth(first + i);
      offsets[first + i] = sum / Math.max(1, found - 1);
      widths[first + i] = distances[k * i + found - 1];
    }
  });
  const limit = threshold ?? Math.max(8 * quantile(offsets.map(Math.abs), 0.5), quantile(widths, 0.5));
  const spikes = indicesWhere(order.length, (slot) => Math.abs(offsets[slot]) > limit);
  const positions = shape.positions.slice();
  for (const [at, offset] of gatherValues(offsets, spikes).entries()) positions[3 * order[spikes[at]] + 2] += offset;
  return { ...shape, positions };
}
