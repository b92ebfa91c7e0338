// The vector that `describe` gives: a method's own, or a trained model's.
import type { Settings } from '../describe/method.ts';
import { ShapeprintError } from '../errors.ts';
import type { Shape } from '../geometry/shape.ts';
import { createDescriber, givenSettings, type MethodOptions, methodSettings } from '../methods.ts';
import { describerOf, isSiamese, type SiameseModel } from '../published/siamese/head.ts';
import { type ClassifierModel, createClassifier } from './classifier.ts';

export type VectorModel = ClassifierModel | SiameseModel;

/** Plain data that says how to describe a shape. */
export interface VectorPlan {
  settings: Settings;
  model?: VectorModel;
}

export interface Description {
  file: string;
  method: string;
  vector: Float32Array;
}

/** `load` gives the model of the options, if they have one. */
export async function planVectors<Source>(
  options: MethodOptions & { model?: Source },
  load: (source: Source) => VectorModel | Promise<VectorModel>,
): Promise<VectorPlan> {
  if (options.model === undefined) return { settings: methodSettings(options) };
  const [clash] = givenSettings(options);
  if (clash) {
    throw new ShapeprintError('bad-option', `give --model or --${clash}, not both: a model has its own settings.`);
  }
  const model = await load(options.model);
  const name = typeof options.model === 'string' ? options.model : 'model';
  if (!model.settings) throw new ShapeprintError('bad-model', `${name}: this model gives no vector.`);
  return { settings: model.settings, model };
}

export function vectorMaker({ settings, model }: VectorPlan): (shape: Shape) => Omit<Description, 'file'> {
  const vectorOf = !model
    ? createDescriber(settings).vector
    : isSiamese(model)
      ? describerOf(model)
      : createClassifier(model).embed;
  return (shape) => ({ method: settings.method, vector: vectorOf(shape) });
}
