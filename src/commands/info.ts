import { bounds, surfaceArea } from '../geometry/measure.ts';
import type { Positions, Shape, Unit } from '../geometry/shape.ts';
import type { Vector } from '../geometry/transform.ts';
import { findInputs, type Sources } from '../node/files/inputs.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../node/threads/map-shapes.ts';
import { defineTask } from '../node/threads/task.ts';
import { type Failure, type Results, results } from '../results.ts';

/** What a file holds, in its own units and axes. */
export interface Info {
  file: string;
  format: string;
  /** For a point cloud. */
  points?: number;
  /** For a mesh. */
  triangles?: number;
  area?: number;
  min: Vector;
  max: Vector;
  unit?: Unit;
  /** The class that the file states: a number, unless a list of names lies beside it. */
  label?: string | number;
  /** Points left out because they are missing or not finite. */
  dropped?: number;
}

type Fields = Omit<Info, 'file'>;

/**
 * Counts and measures each shape.
 * @example const [{ points, min, max }] = await info('scan.ply');
 */
export function info(sources: Sources, options: ShapeOptions = {}): Results<Info | Failure> {
  async function* run() {
    const task = infoTask({}, 'reading');
    yield* mapShapes(task, await findInputs(sources, options), options);
  }
  return results(run());
}

/** A mesh's stray vertices are no part of its surface. */
function usedPositions({ positions, triangles }: Shape): Positions {
  if (!triangles) return positions;
  const used = new Uint8Array(positions.length / 3);
  for (let i = 0; i < triangles.length; i++) used[triangles[i]] = 1;
  return used.includes(0) ? positions.filter((_, i) => used[Math.floor(i / 3)]) : positions;
}

const infoTask = defineTask(import.meta.url, (): ShapeWork<Fields> => {
  return ({ shape, format }) => {
    const { positions, triangles, unit, label, dropped } = shape;
    return {
      format,
      ...(triangles
        ? { triangles: triangles.length / 3, area: surfaceArea(positions, triangles) }
        : { points: positions.length / 3 }),
      ...bounds(usedPositions(shape)),
      ...(unit && { unit }),
      ...(label && { label: /^(0|[1-9]\d{0,14})$/.test(label) ? Number(label) : label }),
      ...(dropped && { dropped }),
    };
  };
});
