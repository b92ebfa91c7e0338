import { ShapeprintError } from '../errors.js';
import type { ClassifierEvaluation, ClassifierEvaluationOptions } from './evaluate-classifier.js';
import type { MatcherEvaluation, MatcherEvaluationOptions } from './evaluate-matcher.js';
import type { Sources } from './inputs.js';

/** Measures a classifier or a gallery on labelled shapes. */
export function evaluate(sources: Sources, options: ClassifierEvaluationOptions): Promise<ClassifierEvaluation>;
export function evaluate(sources: Sources, options: MatcherEvaluationOptions): Promise<MatcherEvaluation>;
export async function evaluate(
  sources: Sources,
  options: Partial<ClassifierEvaluationOptions> & MatcherEvaluationOptions,
) {
  const { model, gallery } = options;
  if ((model === undefined) === (gallery === undefined))
    throw new ShapeprintError('bad-option', 'give either --model or --gallery.');
  if (model === undefined) return (await import('./evaluate-matcher.js')).evaluateMatcher(sources, options);
  if (options.scores !== undefined) throw new ShapeprintError('bad-option', '--scores needs --gallery.');
  return (await import('./evaluate-classifier.js')).evaluateClassifier(sources, { ...options, model });
}
