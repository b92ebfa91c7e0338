import { ShapeprintError } from '../errors.js';
import { evaluateMatcher, type MatcherEvaluation, type MatcherEvaluationOptions } from './evaluate-matcher.js';
import type { Sources } from './inputs.js';

/** Measures a gallery on labelled shapes. */
export async function evaluate(sources: Sources, options: MatcherEvaluationOptions): Promise<MatcherEvaluation> {
  if (options.gallery === undefined) throw new ShapeprintError('bad-option', 'give --gallery.');
  return evaluateMatcher(sources, options);
}
