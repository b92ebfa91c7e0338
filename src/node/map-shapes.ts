import { ShapeprintError } from '../errors.js';
import type { ShapeFile } from '../formats/index.js';
import { withUnit } from '../formats/memory.js';
import type { Shape, Unit } from '../geometry/shape.js';
import { type Failure, failure } from '../results.js';
import type { FindOptions, Input } from './inputs.js';
import { mapInOrder, type RunOptions } from './pool.js';
import { readShape, readShapes } from './read.js';
import { startTask, type Task, type Work } from './task.js';

/** What every function that reads shapes takes. */
export interface ShapeOptions extends RunOptions, Pick<FindOptions, 'include'> {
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
  task: Task,
  inputs: Input[],
  options: ShapeOptions = {},
): AsyncGenerator<({ file: string } & Fields) | Failure> {
  const config = { task, unit: options.unit };
  const reading = { module: import.meta.url, name: 'readAndRun', config, stage: task.stage };
  for await (const results of mapInOrder<Input, ({ file: string } & Fields)[]>(reading, inputs, options)) {
    yield* results;
  }
}

export async function readAndRun({ task, unit }: { task: Task; unit?: Unit }): Promise<Work<Input, object[]>> {
  const work = await startTask<Loaded, object>(task);
  return async (input) => {
    const { file } = input;
    const results: object[] = [];
    try {
      const { format, shapes } = await loadShapes(input, unit);
      for (const shape of shapes) {
        try {
          results.push({ file, ...(await work({ shape, input, format })) });
        } catch (thrown) {
          results.push(failure(file, thrown));
        }
      }
    } catch (thrown) {
      results.push(failure(file, thrown));
    }
    return results;
  };
}

/** The shapes that an input holds, in `unit` where they state none. */
export async function loadShapes({ file, shape, error }: Input, unit?: Unit): Promise<ShapeFile> {
  if (error) throw new ShapeprintError(error.code, error.message);
  const { format, shapes } = shape ? { format: 'memory', shapes: [shape] } : await readShapes(file);
  return { format, shapes: shapes.map((each) => withUnit(each, unit)) };
}

/** The one shape that an input holds. */
export async function loadShape({ file, shape, error }: Input, unit?: Unit): Promise<Shape> {
  if (error) throw new ShapeprintError(error.code, error.message);
  return withUnit(shape ?? (await readShape(file)), unit);
}
