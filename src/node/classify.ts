import { type Classification, type ClassifierModel, createClassifier } from '../learn/classifier.js';
import { checkCounts } from './counts.js';
import { findInputs, type Sources } from './inputs.js';
import { mapShapes, type ShapeOptions, type ShapeWork } from './map-shapes.js';
import { readModel } from './model.js';
import { type Failure, type Results, results } from './results.js';

export interface ClassifyOptions extends ShapeOptions {
  /** A model file from `train`. */
  model: string;
  /** How many classes to list; 3 by default. */
  top?: number;
}

export interface Classified extends Classification {
  file: string;
}

/**
 * Names the class of each shape, or null for one unlike every class.
 *
 * @example
 * for await (const result of classify('scans/', { model: 'furniture.model' })) console.log(result);
 */
export function classify(sources: Sources, options: ClassifyOptions): Results<Classified | Failure> {
  async function* run() {
    const { top = 3 } = options;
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

export function classifyTask({ model, top }: { model: ClassifierModel; top: number }): ShapeWork<Classification> {
  const classifier = createClassifier(model);
  return ({ shape }) => classifier.classify(shape, top);
}
