import { ShapeprintError } from '../errors.ts';
import { plyPieces } from '../formats/encode.ts';
import { flattenSpikes, removeStrays } from '../geometry/clean.ts';
import type { Shape } from '../geometry/shape.ts';
import { findInputs, type Input, type Sources } from '../node/files/inputs.ts';
import { checkOutputs, type OutputOptions, plyPathsFor } from '../node/files/outputs.ts';
import { draftsOf, writeAtomically } from '../node/files/write.ts';
import { loadShape, type ShapeOptions } from '../node/threads/map-shapes.ts';
import { mapInOrder } from '../node/threads/pool.ts';
import { defineTask, type Work } from '../node/threads/task.ts';
import { attempt, type Failure, type Results, results } from '../results.ts';
import { removeTable } from '../surface/table.ts';

export interface CleanOptions extends ShapeOptions, OutputOptions {
  /** A `.ply` file for one input, or a folder. */
  out: string;
  /** Flattens spikes along z with a sliding window this many points wide, in place of the pose-free filter. */
  window?: 3 | 5 | 7;
  /** With `window`: how far a point may stand out, in the file's units. By default the scan decides. */
  spike?: number;
  /** Leaves the table that the object stands on. */
  keepTable?: boolean;
}

export interface Cleaned {
  file: string;
  out: string;
  /** How many points are left. */
  points: number;
  /** How many were dropped as strays, flattened as spikes, and dropped with a table. */
  strays: number;
  spikes: number;
  table: number;
}

interface Job {
  input: Input;
  out: string;
}

/** Writes each scan as a PLY file without its stray points and its table, in its own coordinates. */
export function clean(sources: Sources, options: CleanOptions): Results<Cleaned | Failure> {
  async function* run() {
    const { out, unit, window, spike, keepTable } = options;
    if (spike !== undefined && window === undefined) throw new ShapeprintError('bad-option', '--spike needs --window.');
    const inputs = await findInputs(sources, options);
    const paths = plyPathsFor(inputs, out);
    checkOutputs({ 'cleaned scan': paths }, inputs, options);
    const jobs = inputs.map((input, i) => ({ input, out: paths[i] }));
    await using drafts = draftsOf(paths);
    const task = cleanTask({ unit, window, spike, keepTable, tag: drafts.tag }, 'cleaning');
    yield* mapInOrder(task, jobs, options);
  }
  return results(run());
}

const pointsIn = ({ positions }: Shape): number => positions.length / 3;

const cleanTask = defineTask(
  import.meta.url,
  ({
    unit,
    window,
    spike,
    keepTable,
    tag,
  }: Omit<CleanOptions, 'out'> & { tag: string }): Work<Job, Cleaned | Failure> => {
    return ({ input, out }) =>
      attempt(input.file, async () => {
        const raw = await loadShape(input, unit);
        const smooth = window
          ? flattenSpikes(raw, { window, threshold: spike })
          : removeStrays(raw, { overwrite: !input.shape });
        const object = keepTable ? smooth : removeTable(smooth);
        await writeAtomically(out, plyPieces(object, 'clean'), tag);
        return {
          file: input.file,
          out,
          points: pointsIn(object),
          strays: pointsIn(raw) - pointsIn(smooth),
          spikes: window ? smooth.positions.filter((part, i) => part !== raw.positions[i]).length : 0,
          table: pointsIn(smooth) - pointsIn(object),
        };
      });
  },
);
