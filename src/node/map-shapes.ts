import { ShapeprintError } from '../errors.js';
import { METRES_PER_UNIT, type Shape, type Unit } from '../geometry/shape.js';
import type { FindOptions, Input } from './inputs.js';
import { mapInOrder, type RunOptions } from './pool.js';
import { readShapes } from './read.js';
import { type Failure, failure } from './results.js';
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
  const run = async (input: Input): Promise<object[]> => {
    const { file } = input;
    if (input.error) return [{ file, error: input.error }];
    const results: object[] = [];
    try {
      for (const shape of await loadShapes(input, unit)) {
        try {
          results.push({ file, ...(await work({ shape, input })) });
        } catch (thrown) {
          results.push(failure(file, thrown));
        }
      }
    } catch (thrown) {
      results.push(failure(file, thrown));
    }
    return results;
  };
  return Object.assign(run, { close: work.close });
}

/** The shapes that an input holds, in `unit` where they state none. */
export async function loadShapes({ file, shape }: Input, unit?: Unit): Promise<Shape[]> {
  const shapes = shape ? [checked(shape)] : await readShapes(file);
  return shapes.map((each) => {
    const stated = each.unit ?? unit;
    if (stated && !Object.hasOwn(METRES_PER_UNIT, stated)) {
      throw new ShapeprintError('bad-option', `the unit must be one of ${Object.keys(METRES_PER_UNIT).join(', ')}.`);
    }
    return stated ? { ...each, unit: stated } : each;
  });
}

/** Readers promise a sound shape; a caller's arrays are checked here. */
function checked(shape: Shape): Shape {
  const { positions, triangles } = shape;
  const fault = (cause: string) => new ShapeprintError('malformed', cause);
  if (!(positions instanceof Float32Array || positions instanceof Float64Array) || positions.length % 3 !== 0) {
    throw fault('positions must be a Float32Array or Float64Array of x, y, z triples.');
  }
  if (!positions.every(Number.isFinite)) throw fault('every position must be finite.');
  if (triangles && (triangles.length % 3 !== 0 || triangles.some((corner) => !(3 * corner < positions.length)))) {
    throw fault('triangles must hold three indices into the positions each.');
  }
  return shape;
}
