// Measures a matcher as it would be used: on new scans, of identities that it was not trained on.
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ShapeprintError } from '../../errors.ts';
import { seededRandom, shuffled } from '../../geometry/random.ts';
import { encodeModel } from '../../learn/model-file.ts';
import { type Failure, isFailure, orThrow, results } from '../../results.ts';
import type { Input } from '../files/inputs.ts';
import { labelOf } from '../files/labels.ts';
import { writeAtomically } from '../files/write.ts';
import { enrollInputs } from '../galleries/enrolment.ts';
import { learn } from '../training/learn.ts';
import type { LearnOptions } from '../training/options.ts';
import { type MatcherEvaluation, type MatcherEvaluationOptions, measureGallery } from './matcher.ts';

/** The percentage of the identities that train a method's matcher. */
const DEFAULT_SPLIT = 50;

/** For measuring a matcher that no gallery holds: the one in `model`, or one of `method` that is trained first. */
export interface ProtocolOptions extends MatcherEvaluationOptions, Omit<LearnOptions, 'task'> {
  model?: string;
  /** `default` splits by identity and by scan before it augments. `published` augments first, as the report did. */
  protocol?: 'default' | 'published';
  /** The percentage that trains: of the identities (50 by default), or under `published` of the samples (70). */
  split?: number;
  /** Under `published`: a file for the matcher that was trained, so that it can also be measured on new scans. */
  out?: string;
}

export const temporaryFolder = () => mkdtempDisposable(join(tmpdir(), 'shapeprint-'));

/** Enrolls each identity's first scan and probes with its others. Without a model, some identities first train one. */
export async function evaluateOnNewScans(inputs: Input[], options: ProtocolOptions): Promise<MatcherEvaluation> {
  const { split = DEFAULT_SPLIT, seed } = options;
  const readable = inputs.filter(({ error }) => !error);
  let tested = [...Map.groupBy(readable, (input) => labelOf(input, input.shape)).values()];
  const failures = inputs.flatMap(({ file, error }): Failure[] => (error ? [{ file, error }] : []));
  await using folder = await temporaryFolder();
  let { model } = options;
  if (model === undefined) {
    tested = shuffled(tested, seededRandom(seed));
    const training = tested.splice(0, Math.round((split / 100) * tested.length));
    model = join(folder.path, 'matcher.model');
    const learned = await learn(training.flat(), { ...options, task: 'match' });
    await writeAtomically(model, encodeModel(learned.model));
    failures.push(...learned.failures);
  }
  const probes = tested.flatMap((group) => group.slice(1));
  if (probes.length === 0) {
    const cause = failures[0]?.error.message ?? 'no identity has two scans: one to enroll, and one to recognise.';
    throw new ShapeprintError('bad-data-set', cause);
  }
  const within = { ...options, model, gallery: join(folder.path, 'gallery.db') };
  const firsts = tested.map(([first]) => first);
  const unenrolled = (await results(enrollInputs(async () => firsts, within))).filter(isFailure);
  if (unenrolled.length === firsts.length) orThrow(unenrolled[0]);
  const measured = await measureGallery(probes, within, {
    Model: options.model ?? `${options.method}, trained on ${split}% of the identities`,
    Gallery: "each identity's first scan",
  });
  return { ...measured, failures: [...failures, ...unenrolled, ...measured.failures] };
}
