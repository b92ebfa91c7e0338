// The library in a browser: the commands that need no file, gallery or thread, with the same names and results.
import type { MethodOptions } from './describe/settings.ts';
import { type Geometry, shapeOf, withUnit } from './formats/memory.ts';
import type { Shape, Unit } from './geometry/shape.ts';
import type { Classified, ClassifierModel, ClassifierOptions } from './learn/classifier.ts';
import type { ModelBytes } from './learn/model-file.ts';
import { classifierOf, type Description, openModel, planVectors, vectorMaker } from './methods.ts';
import type { ProgressOptions } from './progress.ts';
import { checkTolerance, type ToleranceOptions, type Verification, verifyProbe } from './recognise/verify.ts';
import { attempt, type Failure, isFailure, type Results, results } from './results.ts';
import { prepareProbe, prepareReference } from './surface/readings.ts';

export { type ErrorCode, ShapeprintError } from './errors.ts';
export type { Progress } from './progress.ts';
export type { Classified, Description, Failure, Geometry, Results, Shape, Unit };
export { isFailure };

export interface VerifyOptions extends Pick<ProgressOptions, 'signal'>, ToleranceOptions {
  /** The reference's unit, if it states none and `unit` is not its own. */
  referenceUnit?: Unit;
  /** The length unit of shapes that state none. */
  unit?: Unit;
  seed?: number;
}

/** Turns each shape into a vector. Those of the default method can be compared by cosine, whatever the pose or size. */
export function describe(
  shapes: Geometry | Geometry[],
  options: MethodOptions & ProgressOptions & { model?: ModelBytes } = {},
): Results<Description | Failure> {
  return eachShape('describing', shapes, options, async () => vectorMaker(await planVectors(options, openModel)));
}

/** Names the class of each shape, or null for one unlike every class. */
export function classify(
  shapes: Geometry | Geometry[],
  options: ProgressOptions & ClassifierOptions & { model: ModelBytes; unit?: Unit },
): Results<Classified | Failure> {
  return eachShape('classifying', shapes, options, async () => {
    const classifyShape = await classifierOf(openModel<ClassifierModel>(options.model, undefined, 'classify'), options);
    return (shape) => classifyShape(withUnit(shape, options.unit));
  });
}

/** Says whether a scan shows the same object as a reference. */
export async function verify(
  probe: Geometry,
  reference: Geometry,
  { tolerance, minCoverage, unit, referenceUnit = unit, seed, signal }: VerifyOptions = {},
): Promise<({ file: string } & Omit<Verification, 'inspection'>) | Failure> {
  checkTolerance({ tolerance, minCoverage });
  await nextTurn(signal);
  const surface = await attempt('#1', () => prepareReference(withUnit(shapeOf(reference), referenceUnit), { seed }));
  if (isFailure(surface)) return surface;
  const readings = await attempt('#0', () => prepareProbe(withUnit(shapeOf(probe), unit), { seed }));
  if (isFailure(readings)) return readings;
  await nextTurn(signal);
  const { inspection: _, ...verdict } = await verifyProbe(readings, [surface], { tolerance, minCoverage });
  return { file: '#0', ...verdict };
}

function eachShape<Fields>(
  stage: string,
  shapes: Geometry | Geometry[],
  { signal, onProgress }: ProgressOptions,
  start: () => Promise<(shape: Shape) => Fields>,
): Results<({ file: string } & Fields) | Failure> {
  async function* run() {
    const [all, work] = [[shapes].flat(), await start()];
    for (const [place, given] of all.entries()) {
      await nextTurn(signal);
      const file = `#${place}`;
      const result = await attempt(file, () => ({ file, ...work(shapeOf(given)) }));
      onProgress?.({ stage, done: place + 1, total: all.length });
      yield result;
    }
  }
  return results(run());
}

/** Lets the page draw, and its user stop the work. */
async function nextTurn(signal?: AbortSignal): Promise<void> {
  await new Promise((resume) => setTimeout(resume));
  signal?.throwIfAborted();
}
