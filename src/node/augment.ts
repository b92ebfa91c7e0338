import { join } from 'node:path';
import { ShapeprintError } from '../errors.js';
import { encodePly } from '../formats/encode.js';
import { type Random, randomIndices, seededRandom } from '../geometry/random.js';
import { gatherPoints, MIN_POINTS, sampleShape } from '../geometry/sample.js';
import type { Positions, Shape } from '../geometry/shape.js';
import { checkCounts } from './counts.js';
import { type Input, refuse, type Sources } from './inputs.js';
import { findLabelled, type LabelOptions, labelOf, splitOf, stemOf } from './labels.js';
import { loadShape, type ShapeOptions } from './map-shapes.js';
import { checkOutputs } from './outputs.js';
import { mapInOrder } from './pool.js';
import { type Failure, failure, type Results, results } from './results.js';
import type { Work } from './task.js';
import { writeAtomically } from './write.js';

/** As in the IIT Indore report. */
const DEFAULT_SUBSAMPLES = 21;

/** A mesh has no points to halve. This is the size of the report's subsets. */
const MESH_POINTS = 25_000;

export interface AugmentOptions extends ShapeOptions, LabelOptions {
  /** The folder to write to. */
  out: string;
  /** Type 1 makes `subsamples` for each identity, taking its scans in turn. Type 2, the default, for each scan. */
  type?: 1 | 2;
  subsamples?: number;
  /** Points in each subset; half of a cloud by default. */
  points?: number;
}

export interface Augmented {
  file: string;
  id: string;
  written: string[];
}

interface Job {
  input: Input;
  id: string;
  paths: string[];
}

/** Writes random subsets of each scan's points to `out/[train|test/]<id>/`. A scan's subsets stay on its side. */
export function augment(sources: Sources, options: AugmentOptions): Results<Augmented | Failure> {
  async function* run() {
    checkCounts({ subsamples: options.subsamples, points: options.points });
    const inputs = await findLabelled(sources, options);
    const jobs = plan(inputs, options);
    checkOutputs(
      jobs.flatMap(({ paths }) => paths),
      inputs.map(({ file }) => file),
    );
    const { seed, unit, points } = options;
    const task = { module: import.meta.url, name: 'augmentTask', config: { seed, unit, points }, stage: 'augmenting' };
    yield* mapInOrder<Job, Augmented | Failure>(task, jobs, options);
  }
  return results(run());
}

function plan(inputs: Input[], { out, type = 2, subsamples = DEFAULT_SUBSAMPLES }: AugmentOptions): Job[] {
  const jobs: Job[] = [];
  const byFolder = new Map<string, Job[]>();
  for (const input of inputs) {
    const id = input.error ? '' : labelOf(input, input.shape);
    const fault = /[/\\\0]|^\./.test(id) && new ShapeprintError('bad-data-set', `"${id}" cannot be a folder's name.`);
    const job = { input: fault ? refuse(input, fault) : input, id, paths: [] };
    jobs.push(job);
    if (job.input.error) continue;
    const folder = join(out, splitOf(input) ?? '', id);
    if (!byFolder.get(folder)?.push(job)) byFolder.set(folder, [job]);
  }
  for (const [folder, scans] of byFolder) {
    for (let i = 0; i < (type === 1 ? subsamples : subsamples * scans.length); i++) {
      const { input, paths } = scans[i % scans.length];
      paths.push(join(folder, `${stemOf(input.file)}-${paths.length + 1}.ply`));
    }
  }
  return jobs;
}

export function augmentTask({ seed, unit, points }: AugmentOptions): Work<Job, Augmented | Failure> {
  return async ({ input, id, paths }) => {
    try {
      const shape = await loadShape(input, unit);
      const random = seededRandom(seed);
      for (const path of paths) {
        await writeAtomically(path, encodePly({ positions: randomSubset(shape, points, random), unit: shape.unit }));
      }
      return { file: input.file, id, written: paths };
    } catch (thrown) {
      return failure(input.file, thrown);
    }
  };
}

function randomSubset(shape: Shape, wanted: number | undefined, random: Random): Positions {
  if (shape.triangles?.length) return sampleShape(shape, wanted ?? MESH_POINTS, random).points;
  const total = shape.positions.length / 3;
  const count = wanted ?? Math.max(MIN_POINTS, Math.ceil(total / 2));
  if (count >= total) {
    throw new ShapeprintError('too-few-points', `it has ${total} points, so subsets of ${count} would not differ.`);
  }
  return gatherPoints(shape.positions, randomIndices(total, count, random).sort(), shape.positions.slice(0, 3 * count));
}
