import { ShapeprintError } from '../../errors.ts';
import { type Answer, type ClassifierMeasures, measureClassifier, type ShapesUsed } from '../../evaluate/classifier.ts';
import { keyOf } from '../../gallery/key.ts';
import { type ClassifierModel, type ClassifierOptions, MARK_LENGTH } from '../../learn/classifier.ts';
import { classifierOf } from '../../methods.ts';
import { apart, type Failure } from '../../results.ts';
import type { Sources } from '../files/inputs.ts';
import { findLabelled, type LabelOptions, labelOf, splitOf } from '../files/labels.ts';
import { readModel } from '../files/model.ts';
import { checkOutputs } from '../files/outputs.ts';
import { originOf, type ReportOptions, writeReport } from '../files/report.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../threads/map-shapes.ts';
import { defineTask } from '../threads/task.ts';
import { turnAtRandom } from './turn.ts';

export interface ClassifierEvaluationOptions
  extends ShapeOptions,
    LabelOptions,
    ReportOptions,
    Pick<ClassifierOptions, 'novelty'> {
  /** A model file from `train`. */
  model: string;
  /** Turns each shape by a random rotation of its own first. */
  rotate?: boolean;
}

export interface ClassifierEvaluation extends ClassifierMeasures, ShapesUsed {
  /** The files that could not be used. */
  failures: Failure[];
}

interface Config extends Pick<ClassifierEvaluationOptions, 'rotate' | 'seed' | 'novelty'> {
  model: ClassifierModel;
}

/** Measures a classifier on labelled shapes: those in the `test` folders, where a data set has them. */
export async function evaluateClassifier(
  sources: Sources,
  options: ClassifierEvaluationOptions,
): Promise<ClassifierEvaluation> {
  const model = await readModel<ClassifierModel>(options.model, 'classify');
  const config: Config = { model, rotate: options.rotate, seed: options.seed, novelty: options.novelty };
  const task = answerTask(config, 'classifying');
  const inputs = await findLabelled(sources, { ...options, method: model.settings.method }, 'test');
  checkOutputs({ 'evaluation report': options.report }, inputs, options);
  const [answers, failures] = await apart(mapShapes(task, inputs, options));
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
    options.onWarning?.(`${cause}. They can only be wrong or withheld.`);
  }
  const trainedOn = model.trainedOn ? answers.filter(({ isKnown }) => isKnown).length : null;
  if (trainedOn)
    options.onWarning?.(
      `The model was trained on ${trainedOn} of these ${answers.length} shapes, so the figures flatter it.`,
    );
  const split = inputs.every((input) => input.error || splitOf(input) === 'test') ? 'test' : 'all';
  const measures = { ...measureClassifier(answers, model.labels), split, trainedOn } as const;
  if (options.report !== undefined) {
    const origin = originOf(inputs, { Model: options.model, Method: model.settings.method });
    await writeReport(options.report, { kind: 'classifier', measures, history: model.history, origin }, failures);
  }
  return { ...measures, failures };
}

const answerTask = defineTask(
  import.meta.url,
  async ({ model, rotate, seed, novelty }: Config): Promise<ShapeWork<Omit<Answer, 'file'> & { isKnown: boolean }>> => {
    const [classify, marks] = [await classifierOf(model, { top: 1, novelty }), new Set(model.trainedOn)];
    return ({ shape, input }) => ({
      truth: labelOf(input, shape),
      isKnown: marks.has(keyOf(shape).slice(0, MARK_LENGTH)),
      ...classify(rotate ? turnAtRandom(shape, seed) : shape),
    });
  },
);
