import { givenSettings } from '../describe/settings.ts';
import { ShapeprintError } from '../errors.ts';
import type { ClassifierEvaluation, ClassifierEvaluationOptions } from '../node/evaluation/classifier.ts';
import type { MatcherEvaluation } from '../node/evaluation/matcher.ts';
import type { ProtocolOptions } from '../node/evaluation/new-scans.ts';
import type { Input, Sources } from '../node/files/inputs.ts';
import { findLabelled } from '../node/files/labels.ts';
import { checkOutputs } from '../node/files/outputs.ts';
import type { PublishedEvaluation } from '../published/node/protocol.ts';

export type { ProtocolOptions };

const refuse = (cause: string) => new ShapeprintError('bad-option', cause);

/** Measures a classifier, a gallery or a matcher on labelled shapes. */
export function evaluate(
  sources: Sources,
  options: ProtocolOptions & { protocol: 'published' },
): Promise<PublishedEvaluation>;
export function evaluate(sources: Sources, options: ClassifierEvaluationOptions): Promise<ClassifierEvaluation>;
export function evaluate(sources: Sources, options: ProtocolOptions): Promise<MatcherEvaluation>;
export async function evaluate(sources: Sources, options: ProtocolOptions & { novelty?: number }) {
  const { model, gallery, method, protocol = 'default', split = 50 } = options;
  if ([model, gallery, method].filter((given) => given !== undefined).length !== 1) {
    throw refuse('give either --model or --gallery, or --method to train a matcher first.');
  }
  if (protocol !== 'default' && protocol !== 'published')
    throw refuse(`--protocol must be default or published, not ${protocol}.`);
  if (!(split > 0 && split < 100)) throw refuse('--split must be the percentage that trains, such as 70.');
  checkOutputs(
    { 'evaluation report': options.report, 'table of scores': options.scores, model: options.out },
    [],
    options,
  );
  const stored = model === undefined ? undefined : await (await import('../node/files/model.ts')).readModel(model);
  if (options.novelty !== undefined && stored?.task !== 'classify') throw refuse('--novelty is for a classifier.');
  if (protocol === 'published')
    return (await import('../published/node/protocol.ts')).evaluateAsPublished(sources, options);
  if (options.out !== undefined) throw refuse('--out needs --protocol published.');
  const onNewScans = async (inputs: Input[]) =>
    (await import('../node/evaluation/new-scans.ts')).evaluateOnNewScans(inputs, options);
  if (method !== undefined) {
    (await import('../node/training/options.ts')).checkTraining(options);
    return onNewScans(await findLabelled(sources, options));
  }
  const [unused] = [...givenSettings(options), ...TRAINING_OPTIONS.filter((name) => options[name] !== undefined)];
  if (unused) throw refuse(`--${unused} needs --method or --protocol published, which train a matcher.`);
  if (model === undefined) return (await import('../node/evaluation/matcher.ts')).evaluateMatcher(sources, options);
  if (stored?.task === 'match')
    return onNewScans(await findLabelled(sources, { ...options, method: stored.settings?.method }, 'test'));
  if (options.scores !== undefined) throw refuse('--scores needs --gallery or a matcher.');
  if (options.ownScore) throw refuse('--own-score is for a matcher, not a classifier.');
  return (await import('../node/evaluation/classifier.ts')).evaluateClassifier(sources, { ...options, model });
}

const TRAINING_OPTIONS = ['split', 'type', 'subsamples', 'epochs', 'device', 'checkpoint'] as const;
