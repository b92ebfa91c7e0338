import { checkCounts } from '../counts.ts';
import type { Classification, Classified, ClassifierModel } from '../learn/classifier.ts';
import type { ModelBytes } from '../learn/model-file.ts';
import { classifierOf } from '../methods.ts';
import { findInputs, type Sources } from '../node/files/inputs.ts';
import { readModel } from '../node/files/model.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../node/threads/map-shapes.ts';
import { defineTask } from '../node/threads/task.ts';
import { type Failure, type Results, results } from '../results.ts';

export interface ClassifyOptions extends ShapeOptions {
  /** A model file from `train`, or its bytes. */
  model: string | ModelBytes;
  /** How many classes to list; 3 by default. */
  top?: number;
}

/**
 * Names the class of each shape, or null for one unlike every class.
 *
 * @example
 * for await (const result of classify('scans/', { model: 'furniture.model' })) console.log(result);
 */
export function classify(sources: Sources, options: ClassifyOptions): Results<Classified | Failure> {
  async function* run() {
    const { top } = options;
    checkCounts({ top });
    const model = await readModel<ClassifierModel>(options.model, 'classify');
    const inputs = await findInputs(sources, { ...options, method: model.settings.method });
    yield* mapShapes(classifyTask({ model, top }, 'classifying'), inputs, options);
  }
  return results(run());
}

const classifyTask = defineTask(
  import.meta.url,
  ({ model, top }: { model: ClassifierModel; top?: number }): ShapeWork<Classification> => {
    const classifier = classifierOf(model);
    return ({ shape }) => classifier.classify(shape, top);
  },
);
