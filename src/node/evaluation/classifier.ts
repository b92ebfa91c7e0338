import { ShapeprintError } from '../../errors.ts';
import { type Answer, type ClassifierMeasures, measureClassifier } from '../../evaluate/classifier.ts';
import type { ClassifierModel } from '../../learn/classifier.ts';
import { classifierOf } from '../../methods.ts';
import { apart, type Failure } from '../../results.ts';
import type { Sources } from '../files/inputs.ts';
import { findLabelled, type LabelOptions, labelOf } from '../files/labels.ts';
import { readModel } from '../files/model.ts';
import { checkOutputs } from '../files/outputs.ts';
import { type ReportOptions, writeReport } from '../files/report.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../threads/map-shapes.ts';
import { defineTask } from '../threads/task.ts';
import { turnAtRandom } from './turn.ts';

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
  const task = answerTask(config, 'classifying');
  const inputs = await findLabelled(sources, { ...options, method: model.settings.method }, 'test');
  checkOutputs({ 'evaluation report': options.report }, inputs, options);
  const [answers, failures] = await apart<Answer>(mapShapes(task, inputs, options));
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

const answerTask = defineTask(import.meta.url, ({ model, rotate, seed }: Config): ShapeWork<Omit<Answer, 'file'>> => {
  const { classify } = classifierOf(model);
  return ({ shape, input }) => ({
    truth: labelOf(input, shape),
    ...classify(rotate ? turnAtRandom(shape, seed) : shape, 1),
  });
});
