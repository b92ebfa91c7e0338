import { basename, join } from 'node:path';
import { writeDeviationMap } from '../node/files/deviation-map.ts';
import { asInput, findInputs, type Input, type Source, type Sources } from '../node/files/inputs.ts';
import { checkOutputs, type OutputOptions } from '../node/files/outputs.ts';
import { checkCamera, digestOf, type ReadOptions } from '../node/files/read.ts';
import { draftsOf, writeAtomically } from '../node/files/write.ts';
import type { Verdict } from '../node/galleries/matcher.ts';
import { openGallery } from '../node/galleries/open.ts';
import { type VerifierOptions, verifierOf } from '../node/inspection/verifier.ts';
import type { ShapeOptions } from '../node/threads/map-shapes.ts';
import { mapInOrder } from '../node/threads/pool.ts';
import { plainOptions } from '../node/threads/stoppable.ts';
import { defineTask } from '../node/threads/task.ts';
import type { Verification } from '../recognise/verify.ts';
import { type Failure, isFailure, type Results, results } from '../results.ts';

export interface VerifyOptions extends VerifierOptions, ReadOptions, OutputOptions {}

export type Verified = { file: string } & Omit<Verdict, 'inspection'>;

type Claim = Source | { id: string };

/** A three.js geometry has an id too, which is a number. */
const isEnrolled = (reference: Claim): reference is { id: string } =>
  typeof (reference as { id?: unknown }).id === 'string' && !Object.hasOwn(reference as object, 'positions');

const claimedBy = (reference: Claim, { camera }: ReadOptions): Input | string =>
  isEnrolled(reference) ? reference.id.normalize() : { ...asInput(reference, 1), camera };

/**
 * Says whether a scan shows the same object as a reference: a file, a shape, or an enrolled id.
 * With a tolerance it inspects the scan, and says where it departs from the reference.
 *
 * @example const { match } = await verify('scan.ply', { id: '3001' }, { gallery: 'parts.db' });
 * @example const { match, regions } = await verify('scan.ply', 'model.stl', { tolerance: 0.2, report: 'part.html' });
 */
export async function verify(
  probe: Source,
  reference: Claim,
  options: VerifyOptions = {},
): Promise<Verified | Failure> {
  const { deviation, report } = options;
  const input = { ...asInput(probe, 0), camera: await checkCamera(options) };
  const [result] = await Array.fromAsync(run([{ input, deviation, report }], claimedBy(reference, options), options));
  return result;
}

/**
 * Verifies each of many scans against one reference, which is prepared once. `report` and `deviation` name folders.
 *
 * @example for await (const result of verifyEach('scans/', 'model.stl', { tolerance: 0.2 })) console.log(result);
 */
export function verifyEach(
  probes: Sources,
  reference: Claim,
  options: VerifyOptions & Pick<ShapeOptions, 'include' | 'onProgress' | 'threads'> = {},
): Results<Verified | Failure> {
  async function* each() {
    const inputs = await findInputs(probes, options);
    const under = (folder: string | undefined, { file, folders, error }: Input, ending: string) =>
      folder === undefined || error ? undefined : join(folder, ...folders, `${basename(file)}${ending}`);
    const jobs = inputs.map((input) => ({
      input,
      deviation: under(options.deviation, input, '.deviation.ply'),
      report: under(options.report, input, '.html'),
    }));
    yield* run(jobs, claimedBy(reference, options), options);
  }
  return results(each());
}

/** A probe, and the files to write about it. */
interface Job extends Pick<VerifyOptions, 'deviation' | 'report'> {
  input: Input;
}

async function* run(jobs: Job[], claimed: Input | string, options: VerifyOptions): AsyncGenerator<Verified | Failure> {
  const outputs = {
    'deviation map': jobs.flatMap(({ deviation }) => deviation ?? []),
    'inspection report': jobs.flatMap(({ report }) => report ?? []),
  };
  checkOutputs(
    outputs,
    [...jobs.map(({ input }) => input), ...(typeof claimed === 'string' ? [] : [claimed])],
    options,
  );
  await using drafts = draftsOf(Object.values(outputs).flat());
  const task = verifyTask({ claimed, options: plainOptions(options), tag: drafts.tag }, 'verifying');
  for await (const result of mapInOrder(task, jobs, options)) {
    yield result;
    // A reference that cannot be used is named once.
    if (isFailure(result) && typeof claimed !== 'string' && result.file === claimed.file) return;
  }
}

interface Config {
  claimed: Input | string;
  options: VerifyOptions;
  tag: string;
}

const verifyTask = defineTask(import.meta.url, async ({ claimed, options, tag }: Config) => {
  const verifier = await verifierOf(claimed, options);
  return async ({ input, deviation, report }: Job): Promise<Verified | Failure> => {
    const verdict = isFailure(verifier) ? verifier : await verifier.verify(input);
    if (isFailure(verdict)) return verdict;
    const { inspection, ...result } = verdict;
    if (inspection && deviation !== undefined) await writeDeviationMap(deviation, inspection(), options.tolerance, tag);
    if (inspection && report !== undefined) {
      const { inspectionReport } = await import('../node/inspection/report.ts');
      const files = [await described('Scan', input, options), await described('Reference', claimed, options)];
      await writeAtomically(report, await inspectionReport(verdict as Verification, files, options), tag);
    }
    return { file: input.file, ...result };
  };
});

async function described(role: string, source: Input | string, options: VerifyOptions) {
  if (typeof source === 'string')
    return { role, name: `${source}, as enrolled in ${(await openGallery(options)).name}` };
  if (source.shape) return { role, name: 'a shape in memory' };
  return { role, name: source.file, checksum: await digestOf(source.file) };
}
