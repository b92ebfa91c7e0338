import { join } from 'node:path';
import { ShapeprintError } from '../errors.ts';
import { encodePly } from '../formats/encode.ts';
import { findInputs, type Input, type Sources } from '../node/files/inputs.ts';
import { stemOf } from '../node/files/labels.ts';
import { checkOutputs, type OutputOptions } from '../node/files/outputs.ts';
import { writeAtomically } from '../node/files/write.ts';
import { loadShape, type ShapeOptions } from '../node/threads/map-shapes.ts';
import { mapInOrder } from '../node/threads/pool.ts';
import { defineTask } from '../node/threads/task.ts';
import { attempt, type Failure, isFailure, type Results, results } from '../results.ts';
import { splitScene } from '../scene/split.ts';

export interface SplitOptions extends ShapeOptions, OutputOptions {
  /** The folder to write to. */
  out: string;
}

export interface Split {
  file: string;
  /** The largest first. */
  objects: { out: string; points: number }[];
}

/**
 * Writes each object that stands apart on a floor or table as its own PLY file, in the scene's coordinates.
 *
 * @example const [{ objects }] = await split('bench.ply', { out: 'objects' });
 */
export function split(sources: Sources, options: SplitOptions): Results<Split | Failure> {
  async function* run() {
    if (!options.out) throw new ShapeprintError('bad-option', 'split needs a folder to write to: give --out.');
    const inputs = await findInputs(sources, options);
    const pathOf = ({ folders, file }: Input, place: number): string =>
      join(options.out, ...folders, `${stemOf(file)}-${place + 1}.ply`);
    checkOutputs({ 'object of a scene': inputs.map((input) => pathOf(input, 0)) }, inputs, options);
    const next = inputs.values();
    for await (const pieces of mapInOrder(splitTask({ unit: options.unit }, 'splitting'), inputs, options)) {
      const input = next.next().value as Input;
      yield isFailure(pieces)
        ? pieces
        : await attempt(input.file, async () => {
            const objects = pieces.map(({ positions }, place) => ({
              out: pathOf(input, place),
              points: positions.length / 3,
            }));
            checkOutputs({ 'object of a scene': objects.map(({ out }) => out) }, inputs, options);
            for (const [i, { out }] of objects.entries())
              await writeAtomically(out, encodePly(pieces[i], { origin: 'split' }));
            return { file: input.file, objects };
          });
    }
  }
  return results(run());
}

const splitTask = defineTask(
  import.meta.url,
  ({ unit }: ShapeOptions) =>
    (input: Input) =>
      attempt(input.file, async () => splitScene(await loadShape(input, unit))),
);
