import type { Classification, Classified, ClassifierModel, ClassifierOptions } from '../learn/classifier.ts';
import type { ModelBytes } from '../learn/model-file.ts';
import { classifierOf } from '../methods.ts';
import { findInputs, type Sources } from '../node/files/inputs.ts';
import { readModel } from '../node/files/model.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../node/threads/map-shapes.ts';
import { defineTask } from '../node/threads/task.ts';
import { type Failure, type Results, results } from '../results.ts';

export interface ClassifyOptions extends ShapeOptions, ClassifierOptions {
  /** A model file from `train`, or its bytes. */
  model: string | ModelBytes;
}

/**
 * Names the class of each shape, or null for one unlike every class.
 *
 * @example
 * for await (const result of classify('scans/', { model: 'furniture.model' })) console.log(result);
 */
export function classify(sources: Sources, options: ClassifyOptions): Results<Classified | Failure> {
  async function* run() {
    const { top, novelty } = options;
    const model = await readModel<ClassifierModel>(options.model, 'classify');
    const inputs = await findInputs(sources, { ...options, method: model.settings.method });
    yield* mapShapes(classifyTask({ model, top, novelty }, 'classifying'), inputs, options);
  }
  return results(run());
}

const classifyTask = defineTask(
  import.meta.url,
  async ({ model, ...options }: ClassifierOptions & { model: ClassifierModel }): Promise<ShapeWork<Classification>> => {
    const classifyShape = await classifierOf(model, options);
    return ({ shape }) => classifyShape(shape);
  },
);
