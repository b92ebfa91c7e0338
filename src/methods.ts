// The table of methods, and all that starts from a method's name in an option or a model.
import { field } from './describe/field.ts';
import type { Method, Settings } from './describe/method.ts';
import { givenSettings, type MethodOptions, settingsOf } from './describe/settings.ts';
import { ShapeprintError } from './errors.ts';
import type { Shape } from './geometry/shape.ts';
import {
  type Classification,
  type ClassifierModel,
  type ClassifierOptions,
  createClassifier,
} from './learn/classifier.ts';
import { decodeModel, type Model, type ModelBytes } from './learn/model-file.ts';
import { elm } from './published/elm.ts';
import { landmarks } from './published/landmarks.ts';
import { pointnet } from './published/pointnet/model.ts';

/** The default comes first. */
const METHODS = [field, elm, pointnet, landmarks];

export function methodOf({ method = METHODS[0].name }: Pick<MethodOptions, 'method'>): Method {
  const found = METHODS.find(({ name }) => name === method);
  if (found) return found;
  const names = METHODS.map(({ name }) => name).join(' or ');
  throw new ShapeprintError('bad-option', `--method must be ${names}, not ${method}.`);
}

export const methodSettings = (options: MethodOptions = {}): Settings => settingsOf(methodOf(options), options);

export const createDescriber = (settings: Settings) => methodOf(settings).create(settings);

/** A scan for a model of views is tried with and without what seems a table, and the less novel reading answers. */
export async function classifierOf(
  model: ClassifierModel,
  options?: ClassifierOptions,
): Promise<(shape: Shape) => Classification> {
  const { classify } = createClassifier(model, methodOf(model.settings), options);
  if (!model.views) return classify;
  const { prepareProbe } = await import('./surface/readings.ts');
  return (scan) =>
    prepareProbe(scan)
      .map(({ shape }) => classify(shape))
      .reduce((best, answer) => (answer.novelty < best.novelty ? answer : best));
}

/** Reads a model, and refuses one whose method this release lacks or computes differently. */
export function openModel<Kind extends Model>(bytes: ModelBytes, name = 'model', task?: Kind['task']): Kind {
  const model = decodeModel<Kind>(bytes, name, task);
  if (!model.settings) return model;
  const { method, version } = model.settings;
  if (METHODS.some((each) => each.name === method && each.version === version)) return model;
  const need = `version ${version} of the ${method} method`;
  throw new ShapeprintError(
    'bad-model',
    `${name}: the model needs ${need}, which this shapeprint lacks. Train it again.`,
  );
}

/** Plain data that says how to describe a shape: a trained model, or only settings. */
export type VectorPlan = Partial<Model> & { settings: Settings };

export interface Description {
  file: string;
  method: string;
  vector: Float32Array;
}

/** `load` gives the model of the options, if they have one. */
export async function planVectors<Source>(
  options: MethodOptions & { model?: Source },
  load: (source: Source) => Model | Promise<Model>,
): Promise<VectorPlan> {
  if (options.model === undefined) return { settings: methodSettings(options) };
  const [clash] = options.method === undefined ? givenSettings(options) : ['method'];
  if (clash) {
    throw new ShapeprintError('bad-option', `give --model or --${clash}, not both: a model has its own settings.`);
  }
  const model = await load(options.model);
  if (model.settings) return model as VectorPlan;
  const name = typeof options.model === 'string' ? options.model : 'model';
  throw new ShapeprintError('bad-model', `${name}: this model gives no vector.`);
}

export function vectorMaker(plan: VectorPlan): (shape: Shape) => Omit<Description, 'file'> {
  const { task, settings } = plan;
  const method = methodOf(settings);
  const network = task ? method.network?.(plan) : undefined;
  const vectorOf = network
    ? (shape: Shape) => network(shape).descriptor
    : task === 'classify'
      ? createClassifier(plan as ClassifierModel, method).embed
      : method.create(settings).vector;
  return (shape) => ({ method: settings.method, vector: vectorOf(shape) });
}
