import { extname } from 'node:path';
import type { MethodOptions } from '../describe/settings.ts';
import { ShapeprintError } from '../errors.ts';
import type { ModelBytes } from '../learn/model-file.ts';
import { type Description, planVectors, type VectorPlan, vectorMaker } from '../methods.ts';
import { findInputs, type Sources } from '../node/files/inputs.ts';
import { readModel } from '../node/files/model.ts';
import { checkOutputs, type OutputOptions, type Outputs } from '../node/files/outputs.ts';
import { writeAtomically } from '../node/files/write.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../node/threads/map-shapes.ts';
import { defineTask } from '../node/threads/task.ts';
import { type Failure, isFailure, type Results, results } from '../results.ts';

export interface DescribeOptions extends ShapeOptions, MethodOptions, OutputOptions {
  /** A model file or its bytes, whose last hidden layer is then the vector. A matcher gives its head's input. */
  model?: string | ModelBytes;
  /** A `.csv` file, or a `.npy` file with the file names beside it in `.files.csv`. Written after the last shape. */
  out?: string;
}

/**
 * Turns each shape into a vector. Vectors of the default method can be compared by cosine, whatever the pose or size.
 *
 * @example
 * const [{ vector }] = await describe('bracket.stl');
 */
export function describe(sources: Sources, options: DescribeOptions = {}): Results<Description | Failure> {
  async function* run() {
    const { out } = options;
    const save = out === undefined ? undefined : writerFor(out);
    const task = describeTask(await planVectors(options, readModel), 'describing');
    const inputs = await findInputs(sources, { ...options, method: task.config.settings.method });
    if (out) checkOutputs(outputsOf(out), inputs, options);
    const described: Description[] = [];
    for await (const result of mapShapes(task, inputs, options)) {
      if (save && !isFailure(result)) described.push(result);
      yield result;
    }
    if (described.length > 0) await save?.(described);
  }
  return results(run());
}

const describeTask = defineTask(import.meta.url, (plan: VectorPlan): ShapeWork<Omit<Description, 'file'>> => {
  const describeShape = vectorMaker(plan);
  return ({ shape }) => describeShape(shape);
});

const namesPath = (out: string): string => `${out.slice(0, -extname(out).length)}.files.csv`;

const outputsOf = (out: string): Outputs =>
  extname(out).toLowerCase() === '.csv'
    ? { 'table of vectors': out }
    : { 'array of vectors': out, 'list of files': namesPath(out) };

function writerFor(out: string): (described: Description[]) => Promise<void> {
  const extension = extname(out).toLowerCase();
  if (extension === '.csv') return (described) => writeTable(out, described, true);
  if (extension !== '.npy') throw new ShapeprintError('bad-option', `${out}: --out must end in .npy or .csv.`);
  return async (described) => {
    const { encodeNpy } = await import('../formats/encode.ts');
    await writeAtomically(out, encodeNpy(described.map(({ vector }) => vector)));
    await writeTable(namesPath(out), described, false);
  };
}

/** Nine digits restore any float32. */
const shortened = (value: number): number => Number(value.toPrecision(9));

async function writeTable(path: string, described: Description[], withVectors: boolean): Promise<void> {
  const { csvRow } = await import('../node/files/csv.ts');
  const numbers = ({ vector }: Description): number[] => (withVectors ? Array.from(vector, shortened) : []);
  function* lines() {
    yield csvRow(['file', ...numbers(described[0]).map((_, i) => `v${i}`)]);
    for (const description of described) yield csvRow([description.file, ...numbers(description)]);
  }
  await writeAtomically(path, lines());
}
