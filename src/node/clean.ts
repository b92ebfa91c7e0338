import { statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { ShapeprintError } from '../errors.js';
import { encodePly } from '../formats/encode.js';
import { isShapeFile } from '../formats/index.js';
import { flattenSpikes, removeStrays } from '../geometry/clean.js';
import type { Shape } from '../geometry/shape.js';
import { type Failure, failure, type Results, results } from '../results.js';
import { removeTable } from '../surface/table.js';
import { findInputs, type Input, type Sources } from './inputs.js';
import { stemOf } from './labels.js';
import { loadShape, type ShapeOptions } from './map-shapes.js';
import { checkOutputs } from './outputs.js';
import { mapInOrder } from './pool.js';
import type { Work } from './task.js';
import { writeAtomically } from './write.js';

export interface CleanOptions extends ShapeOptions {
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
    const isFile = isShapeFile(out) && !statSync(out, { throwIfNoEntry: false })?.isDirectory();
    if (isFile && (inputs.length > 1 || extname(out).toLowerCase() !== '.ply')) {
      throw new ShapeprintError('bad-option', `${out}: --out takes a .ply file for one input, or else a folder.`);
    }
    const pathOf = ({ folders, file }: Input): string => (isFile ? out : join(out, ...folders, `${stemOf(file)}.ply`));
    const jobs = inputs.map((input) => ({ input, out: pathOf(input) }));
    checkOutputs(
      jobs.map((job) => job.out),
      inputs.map(({ file }) => file),
    );
    const config = { unit, window, spike, keepTable };
    const task = { module: import.meta.url, name: 'cleanTask', config, stage: 'cleaning' };
    yield* mapInOrder<Job, Cleaned | Failure>(task, jobs, options);
  }
  return results(run());
}

const pointsIn = ({ positions }: Shape): number => positions.length / 3;

export function cleanTask({ unit, window, spike, keepTable }: CleanOptions): Work<Job, Cleaned | Failure> {
  return async ({ input, out }) => {
    try {
      const raw = await loadShape(input, unit);
      const smooth = window ? flattenSpikes(raw, { window, threshold: spike }) : removeStrays(raw);
      const object = keepTable ? smooth : removeTable(smooth);
      await writeAtomically(out, encodePly(object));
      return {
        file: input.file,
        out,
        points: pointsIn(object),
        strays: pointsIn(raw) - pointsIn(smooth),
        spikes: window ? smooth.positions.filter((part, i) => part !== raw.positions[i]).length : 0,
        table: pointsIn(smooth) - pointsIn(object),
      };
    } catch (thrown) {
      return failure(input.file, thrown);
    }
  };
}
