import { withResident } from '../kernels/runtime.ts';
import { isStray, MIN_PATCH_POINTS, measureGrain } from './grain.ts';
import { middleOf, quantile } from './measure.ts';
import { nearest, spatialOrder, type Tree, treeInOrder } from './neighbours.ts';
import { fitPatches } from './normals.ts';
import { gatherPoints, gatherValues, indicesWhere } from './sample.ts';
import type { Shape } from './shape.ts';
import { invert, movePoints, translation } from './transform.ts';

/** Points are judged this many at a time, to bound memory. */
const BATCH_POINTS = 1 << 18;

export interface SpikeOptions {
  /** The window's width in points, from 3 to 7. */
  window?: number;
  /** How far, in the file's units, a point may stand from its window's mean depth. By default the scan decides. */
  threshold?: number;
}

const centredPoints = ({ positions }: Shape): Float32Array =>
  movePoints(positions, invert(translation(middleOf(positions))));

function forEachBatch({ points, nodes }: Tree, work: (batch: Float32Array, first: number) => void): void {
  withResident([nodes], () => {
    for (let first = 0; 3 * first < points.length; first += BATCH_POINTS) {
      work(points.subarray(3 * first, 3 * (first + BATCH_POINTS)), first);
    }
  });
}

/** The shape without the points that fail a test, and without the triangles that use them. */
export function keepPoints(shape: Shape, keeps: (index: number) => boolean): Shape {
  const kept = indicesWhere(shape.positions.length / 3, keeps);
  const room = shape.positions.slice(0, 3 * kept.length);
  const positions = gatherPoints(shape.positions, kept, room);
  if (!shape.triangles) return { ...shape, positions };
  const renumbered = new Int32Array(shape.positions.length / 3).fill(-1);
  for (const [index, old] of kept.entries()) renumbered[old] = index;
  const corners = Int32Array.from(shape.triangles, (old) => renumbered[old]);
  const isWhole = (first: number): boolean => corners[first] >= 0 && corners[first + 1] >= 0 && corners[first + 2] >= 0;
  return { ...shape, positions, triangles: new Uint32Array(corners.filter((_, i) => isWhole(i - (i % 3)))) };
}

/** Drops the points of a cloud that belong to no surface, whatever its pose. A mesh comes back as it is. */
export function removeStrays(shape: Shape): Shape {
  if (shape.triangles?.length) return shape;
  const points = centredPoints(shape);
  // Searches in spatial order find the tree in the processor's cache.
  const order = spatialOrder(points);
  const tree = treeInOrder(gatherPoints(points, order));
  const grain = measureGrain(tree);
  const strays = new Uint8Array(points.length / 3);
  forEachBatch(tree, (batch, first) => {
    const patches = fitPatches(tree, batch, { radius: grain.patchRadius, minPoints: MIN_PATCH_POINTS });
    for (let i = 0; i < patches.radii.length; i++) strays[order[first + i]] = Number(isStray(patches, i, grain));
  });
  return keepPoints(shape, (i) => !strays[i]);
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
