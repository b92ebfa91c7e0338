import { ShapeprintError } from '../../errors.ts';
import type { ShapeFile } from '../../formats/index.ts';
import { withUnit } from '../../formats/memory.ts';
import type { Shape, Unit } from '../../geometry/shape.ts';
import { attempt, type Failure, isFailure } from '../../results.ts';
import type { FindOptions, Input } from '../files/inputs.ts';
import { readShape, readShapes } from '../files/read.ts';
import { mapInOrder, type RunOptions } from './pool.ts';
import { defineTask, startTask, type Task, type Work } from './task.ts';

/** What every function that reads shapes takes. */
export interface ShapeOptions extends RunOptions, Pick<FindOptions, 'include' | 'camera'> {
  /** Makes every random choice; the default is fixed. */
  seed?: number;
  /** The length unit of shapes that state none. */
  unit?: Unit;
}

/** What a shape task is given: one shape, and the input that held it. */
export interface Loaded {
  shape: Shape;
  input: Input;
  /** The file's format, or `memory`. */
  format: string;
}

export type ShapeWork<Fields> = Work<Loaded, Fields>;

/** One result for each shape of each input, in order: `file` and the task's fields, or why it failed. */
export async function* mapShapes<Fields extends object>(
  task: Task<Loaded, Fields>,
  inputs: Input[],
  options: ShapeOptions = {},
): AsyncGenerator<({ file: string } & Fields) | Failure> {
  const reading = readAndRun({ task, unit: options.unit }, task.stage);
  for await (const results of mapInOrder(reading, inputs, options)) yield* results as ({ file: string } & Fields)[];
}

const readAndRun = defineTask(
  import.meta.url,
  async ({ task, unit }: { task: Task<Loaded, object>; unit?: Unit }): Promise<Work<Input, object[]>> => {
    const work = await startTask(task);
    return async (input) => {
      const { file } = input;
      const loaded = await attempt(file, () => loadShapes(input, unit));
      if (isFailure(loaded)) return [loaded];
      const results: object[] = [];
      for (const shape of loaded.shapes) {
        results.push({ file, ...(await attempt(file, () => work({ shape, input, format: loaded.format }))) });
      }
      return results;
    };
  },
);

/** The shapes that an input holds, in `unit` where they state none. */
export async function loadShapes({ file, shape, error, camera }: Input, unit?: Unit): Promise<ShapeFile> {
  if (error) throw new ShapeprintError(error.code, error.message);
  const { format, shapes } = shape ? { format: 'memory', shapes: [shape] } : await readShapes(file, { camera });
  return { format, shapes: shapes.map((each) => withUnit(each, unit)) };
}

/** The one shape that an input holds. */
export async function loadShape({ file, shape, error, camera }: Input, unit?: Unit): Promise<Shape> {
  if (error) throw new ShapeprintError(error.code, error.message);
  return withUnit(shape ?? (await readShape(file, { camera })), unit);
}

/** What `prepare` makes of an input's one shape. */
export const prepared = <T>(
  input: Input,
  { seed, unit }: ShapeOptions,
  prepare: (shape: Shape, options: { seed?: number }) => T,
): Promise<T | Failure> => attempt(input.file, async () => prepare(await loadShape(input, unit), { seed }));
