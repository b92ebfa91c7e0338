import { join } from 'node:path';
import { checkCounts } from '../counts.ts';
import { ShapeprintError } from '../errors.ts';
import { encodePly } from '../formats/encode.ts';
import { seededRandom } from '../geometry/random.ts';
import { type AugmentationType, randomSubset, subsetsOfScan } from '../learn/augment.ts';
import { type Input, refuse, type Sources } from '../node/files/inputs.ts';
import { findLabelled, type LabelOptions, labelOf, splitOf, stemOf } from '../node/files/labels.ts';
import { checkOutputs, type OutputOptions } from '../node/files/outputs.ts';
import { draftsOf, writeAtomically } from '../node/files/write.ts';
import { loadShape, type ShapeOptions } from '../node/threads/map-shapes.ts';
import { mapInOrder } from '../node/threads/pool.ts';
import { defineTask, type Work } from '../node/threads/task.ts';
import { attempt, type Failure, type Results, results } from '../results.ts';

/** As in the IIT Indore report. */
const DEFAULT_SUBSAMPLES = 21;

export interface AugmentOptions extends ShapeOptions, LabelOptions, OutputOptions {
  /** The folder to write to. */
  out: string;
  /** Type 1 makes `subsamples` for each identity, taking its scans in turn. Type 2, the default, for each scan. */
  type?: AugmentationType;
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
    checkOutputs({ subset: jobs.flatMap(({ paths }) => paths) }, inputs, options);
    const { seed, unit, points } = options;
    await using drafts = draftsOf(jobs.flatMap(({ paths }) => paths));
    const task = augmentTask({ seed, unit, points, tag: drafts.tag }, 'augmenting');
    yield* mapInOrder(task, jobs, options);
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
    byFolder.getOrInsert(folder, []).push(job);
  }
  for (const [folder, scans] of byFolder) {
    scans.forEach(({ input, paths }, place) => {
      const count = subsetsOfScan(type, subsamples, place, scans.length);
      for (let i = 1; i <= count; i++) paths.push(join(folder, `${stemOf(input.file)}-${i}.ply`));
    });
  }
  return jobs;
}

const augmentTask = defineTask(
  import.meta.url,
  ({ seed, unit, points, tag }: Omit<AugmentOptions, 'out'> & { tag: string }): Work<Job, Augmented | Failure> => {
    return ({ input, id, paths }) =>
      attempt(input.file, async () => {
        const shape = await loadShape(input, unit);
        const random = seededRandom(seed);
        for (const path of paths) {
          await writeAtomically(
            path,
            encodePly({ positions: randomSubset(shape, points, random), unit: shape.unit }, { origin: 'augment' }),
            tag,
          );
        }
        return { file: input.file, id, written: paths };
      });
  },
);
