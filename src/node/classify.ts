import { checkCounts } from '../counts.js';
import { type Classification, type Classified, type ClassifierModel, createClassifier } from '../learn/classifier.js';
import type { ModelBytes } from '../learn/model-file.js';
import { type Failure, type Results, results } from '../results.js';
import { findInputs, type Sources } from './inputs.js';
import { mapShapes, type ShapeOptions, type ShapeWork } from './map-shapes.js';
import { readModel } from './model.js';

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
    const config = { model: await readModel<ClassifierModel>(options.model, 'classify'), top };
    const task = { module: import.meta.url, name: 'classifyTask', config, stage: 'classifying' };
    yield* mapShapes<Classification>(
      task,
      await findInputs(sources, { ...options, method: config.model.settings.method }),
      options,
    );
  }
  return results(run());
}

export function classifyTask({ model, top }: { model: ClassifierModel; top?: number }): ShapeWork<Classification> {
  const classifier = createClassifier(model);
  return ({ shape }) => classifier.classify(shape, top);
}
