// Measures a matcher as it would be used: on new scans, of identities that it was not trained on.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ProtocolOptions } from '../../commands/evaluate.ts';
import { learnMatcher } from '../../commands/train.ts';
import { ShapeprintError } from '../../errors.ts';
import { randomIndices, seededRandom } from '../../geometry/random.ts';
import { encodeModel } from '../../learn/model-file.ts';
import { type Failure, isFailure, orThrow, results } from '../../results.ts';
import type { Input } from '../files/inputs.ts';
import { labelOf } from '../files/labels.ts';
import { writeAtomically } from '../files/write.ts';
import { enrollInputs } from '../galleries/enrolment.ts';
import { type MatcherEvaluation, measureGallery } from './matcher.ts';

/** The percentage of the identities that train a method's matcher. */
const DEFAULT_SPLIT = 50;

export async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'shapeprint-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Enrolls each identity's first scan and probes with its others. Without a model, some identities first train one. */
export function evaluateOnNewScans(inputs: Input[], options: ProtocolOptions): Promise<MatcherEvaluation> {
  const { split = DEFAULT_SPLIT, seed } = options;
  const byId = new Map<string, Input[]>();
  for (const input of inputs.filter(({ error }) => !error)) {
    const id = labelOf(input, input.shape);
    if (!byId.get(id)?.push(input)) byId.set(id, [input]);
  }
  const groups = [...byId.values()];
  const failures = inputs.flatMap(({ file, error }): Failure[] => (error ? [{ file, error }] : []));
  return inTemporaryFolder(async (folder) => {
    let { model } = options;
    let tested = groups;
    if (model === undefined) {
      tested = Array.from(randomIndices(groups.length, Infinity, seededRandom(seed)), (i) => groups[i]);
      const training = tested.splice(0, Math.round((split / 100) * groups.length));
      model = join(folder, 'matcher.model');
      const learned = await learnMatcher(training.flat(), { ...options, out: model });
      await writeAtomically(model, encodeModel(learned.model));
      failures.push(...learned.failures);
    }
    const probes = tested.flatMap((group) => group.slice(1));
    if (probes.length === 0) {
      const cause = failures[0]?.error.message ?? 'no identity has two scans: one to enroll, and one to recognise.';
      throw new ShapeprintError('bad-data-set', cause);
    }
    const within = { ...options, model, gallery: join(folder, 'gallery.db') };
    const firsts = tested.map(([first]) => first);
    const unenrolled = (await results(enrollInputs(async () => firsts, within))).filter(isFailure);
    if (unenrolled.length === firsts.length) orThrow(unenrolled[0]);
    const measured = await measureGallery(probes, within);
    return { ...measured, failures: [...failures, ...unenrolled, ...measured.failures] };
  });
}
