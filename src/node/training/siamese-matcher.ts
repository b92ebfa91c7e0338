// `identify` and `verify` with a gallery that has a Siamese matcher.

import type { IdentifyOptions } from '../../commands/identify.ts';
import type { Verified, VerifyOptions } from '../../commands/verify.ts';
import { ShapeprintError } from '../../errors.ts';
import type { Search } from '../../gallery/search.ts';
import type { Shape } from '../../geometry/shape.ts';
import { coderOf, pairScore, rankIds, type SiameseModel } from '../../learn/siamese.ts';
import { answerOf, type Identification, identifyProbe } from '../../recognise/identify.ts';
import { DEFAULT_TOP } from '../../recognise/recognise.ts';
import { type Failure, isFailure } from '../../results.ts';
import { prepareProbe } from '../../surface/readings.ts';
import type { Input } from '../files/inputs.ts';
import { prepared } from '../threads/map-shapes.ts';

/** The ids that the head hands to the geometric verdict, unless more are to be listed. */
const SHORTLISTED_IDS = 16;
/** A name needs odds this many times those of the next candidate that passes. */
const NAMING_ODDS = 3;

/** Landmarks outline no surface, so they can have no other verdict. */
export const usesOwnScore = ({ settings }: SiameseModel, ownScore = false): boolean =>
  ownScore || settings.method === 'landmarks';

/** `calibrate` sets the threshold of the verdict that a gallery gives by default. */
const ownThreshold = (model: SiameseModel, search: Search): number =>
  (usesOwnScore(model) ? search.threshold : undefined) ?? model.threshold;

export function decide(ranked: ReturnType<typeof rankIds>, threshold: number, top = DEFAULT_TOP): Identification {
  const [first, second] = ranked;
  const ambiguous =
    second?.score >= threshold && first.score * (1 - second.score) <= NAMING_ODDS * second.score * (1 - first.score);
  const reason = first.score < threshold ? 'different' : ambiguous ? 'ambiguous' : undefined;
  return { ...answerOf(first.id, reason), threshold, candidates: ranked.slice(0, top) };
}

/** The head ranks every id. Then its own score decides, or the geometric verdict on those that it ranks highest. */
export async function siameseIdentifier(model: SiameseModel, search: Search, options: IdentifyOptions) {
  const { seed, top = DEFAULT_TOP, ownScore } = options;
  const [codeOf, codes] = [coderOf(model), await search.codes()];
  return async (shape: Shape): Promise<Identification> => {
    const ranked = rankIds(model.siamese, codeOf(shape), codes);
    if (usesOwnScore(model, ownScore)) return decide(ranked, ownThreshold(model, search), top);
    const listed = new Set(ranked.slice(0, Math.max(top, SHORTLISTED_IDS)).map(({ id }) => id));
    const index = await search.index();
    const entries = index.entries.filter(({ id }) => listed.has(id));
    return identifyProbe(prepareProbe(shape, { seed }), { ...index, entries }, { top, threshold: search.threshold });
  };
}

/** `claimed` is a reference file, or an enrolled id. */
export async function verifyByOwnScore(
  model: SiameseModel,
  search: Search,
  input: Input,
  claimed: Input | string,
  options: VerifyOptions,
): Promise<Verified | Failure> {
  if (options.tolerance !== undefined || options.deviation !== undefined) {
    throw new ShapeprintError(
      'bad-option',
      "--tolerance and --deviation need surfaces, which a matcher's own score does not align.",
    );
  }
  const codeOf = coderOf(model);
  const codesOf = (file: Input) => prepared(file, options, (shape) => [codeOf(shape)]);
  const enrolled = async (id: string) => {
    const keys = await search.gallery.keysOf(id);
    return (await search.codes()).filter(({ key }) => keys.includes(key)).map(({ code }) => code);
  };
  const references = await (typeof claimed === 'string' ? enrolled(claimed) : codesOf(claimed));
  if (isFailure(references)) return references;
  const probe = await codesOf(input);
  if (isFailure(probe)) return probe;
  const score = Math.max(...references.map((code) => pairScore(model.siamese, probe[0], code)));
  const threshold = ownThreshold(model, search);
  const match = score >= threshold;
  return { file: input.file, match, ...(!match && { reason: 'different' }), threshold, score, mirrored: false };
}
