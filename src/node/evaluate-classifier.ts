import { ShapeprintError } from '../errors.js';
import { type Answer, type ClassifierMeasures, measureClassifier } from '../evaluate/classifier.js';
import { type ClassifierModel, createClassifier } from '../learn/classifier.js';
import { type Failure, isFailure } from '../results.js';
import type { Sources } from './inputs.js';
import { findLabelled, type LabelOptions, labelOf } from './labels.js';
import { mapShapes, type ShapeOptions, type ShapeWork } from './map-shapes.js';
import { readModel } from './model.js';
import { checkOutputs } from './outputs.js';
import { type ReportOptions, writeReport } from './report.js';
import { turnAtRandom } from './turn.js';

export interface ClassifierEvaluationOptions extends ShapeOptions, LabelOptions, ReportOptions {
  /** A model file from `train`. */
  model: string;
  /** Turns each shape by a random rotation of its own first. */
  rotate?: boolean;
}

export interface ClassifierEvaluation extends ClassifierMeasures {
  /** The files that could not be used. */
  failures: Failure[];
}

interface Config extends Pick<ClassifierEvaluationOptions, 'rotate' | 'seed'> {
  model: ClassifierModel;
}

/** Measures a classifier on labelled shapes: those in the `test` folders, where a data set has them. */
export async function evaluateClassifier(
  sources: Sources,
  options: ClassifierEvaluationOptions,
): Promise<ClassifierEvaluation> {
  const model = await readModel<ClassifierModel>(options.model, 'classify');
  const config: Config = { model, rotate: options.rotate, seed: options.seed };
  const task = { module: import.meta.url, name: 'answerTask', config, stage: 'classifying' };
  const inputs = await findLabelled(sources, { ...options, method: model.settings.method }, 'test');
  checkOutputs([options.report], [options.model, options.labels, ...inputs.map(({ file }) => file)]);
  const [answers, failures]: [Answer[], Failure[]] = [[], []];
  for await (const result of mapShapes<Omit<Answer, 'file'>>(task, inputs, options)) {
    if (isFailure(result)) failures.push(result);
    else answers.push(result);
  }
  if (answers.length === 0)
    throw new ShapeprintError('bad-data-set', failures[0]?.error.message ?? 'no shapes were given.');
  const strangers = answers.filter(({ truth }) => !model.labels.includes(truth));
  if (strangers.length > 0) {
    const cause = `${strangers.length} of the ${answers.length} shapes have a label that the model lacks, such as "${strangers[0].truth}"`;
    if (strangers.length === answers.length) {
      throw new ShapeprintError(
        'bad-data-set',
        `${options.model}: ${cause}. Give the folder that holds the class folders.`,
      );
    }
    options.onWarning?.(`${cause}. They count as wrong.`);
  }
  const measures = measureClassifier(answers, model.labels);
  if (options.report !== undefined) {
    await writeReport(options.report, { kind: 'classifier', measures, history: model.history }, failures);
  }
  return { ...measures, failures };
}

export function answerTask({ model, rotate, seed }: Config): ShapeWork<Omit<Answer, 'file'>> {
  const { classify } = createClassifier(model);
  return ({ shape, input }) => ({
    truth: labelOf(input, shape),
    ...classify(rotate ? turnAtRandom(shape, seed) : shape, 1),
  });
}
