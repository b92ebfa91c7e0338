import { givenSettings, type MethodOptions } from '../describe/settings.ts';
import { ShapeprintError } from '../errors.ts';
import type { Model } from '../learn/model-file.ts';
import type { ClassifierEvaluation, ClassifierEvaluationOptions } from '../node/evaluation/classifier.ts';
import type { MatcherEvaluation } from '../node/evaluation/matcher.ts';
import type { ProtocolOptions } from '../node/evaluation/new-scans.ts';
import type { Sources } from '../node/files/inputs.ts';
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
export async function evaluate(sources: Sources, options: ProtocolOptions) {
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
  if (protocol === 'published') return evaluatePublished(sources, options);
  if (options.out !== undefined) throw refuse('--out needs --protocol published.');
  if (method !== undefined) {
    (await import('../node/training/options.ts')).checkTraining(options);
    return (await import('../node/evaluation/new-scans.ts')).evaluateOnNewScans(
      await findLabelled(sources, options),
      options,
    );
  }
  const [unused] = [...givenSettings(options), ...TRAINING_OPTIONS.filter((name) => options[name] !== undefined)];
  if (unused) throw refuse(`--${unused} needs --method or --protocol published, which train a matcher.`);
  if (model === undefined) return (await import('../node/evaluation/matcher.ts')).evaluateMatcher(sources, options);
  const { task, settings } = await (await import('../node/files/model.ts')).readModel(model);
  if (task === 'match') {
    const inputs = await findLabelled(sources, { ...options, method: settings?.method }, 'test');
    return (await import('../node/evaluation/new-scans.ts')).evaluateOnNewScans(inputs, options);
  }
  if (options.scores !== undefined) throw refuse('--scores needs --gallery or a matcher.');
  if (options.ownScore) throw refuse('--own-score is for a matcher, not a classifier.');
  return (await import('../node/evaluation/classifier.ts')).evaluateClassifier(sources, { ...options, model });
}

const TRAINING_OPTIONS = ['split', 'type', 'subsamples', 'epochs', 'device', 'checkpoint'] as const;

/** The protocol trains on its own split, so a model or a gallery lends only its method, settings and epochs. */
async function evaluatePublished(sources: Sources, { model, gallery, ...given }: ProtocolOptions) {
  if (given.rotate || given.scores !== undefined)
    throw refuse('--protocol published takes neither --rotate nor --scores.');
  let lender: (Model & { epochs?: number }) | undefined;
  if (model !== undefined) lender = await (await import('../node/files/model.ts')).readModel(model);
  if (gallery !== undefined)
    lender = await (await (await import('../node/galleries/open.ts')).openSearch({ gallery })).siamese();
  const { version: _, pose: __, ...lent }: MethodOptions & { version?: number } = lender?.settings ?? {};
  const options = { ...lent, epochs: lender?.epochs, ...given };
  (await import('../node/training/options.ts')).checkTraining(options);
  return (await import('../published/node/protocol.ts')).evaluateAsPublished(
    await findLabelled(sources, options),
    options,
  );
}
