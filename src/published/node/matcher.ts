// The matcher of a gallery that has a Siamese model.

import { ShapeprintError } from '../../errors.ts';
import type { MatcherFile } from '../../gallery/model.ts';
import type { Search } from '../../gallery/search.ts';
import type { Shape } from '../../geometry/shape.ts';
import { decodeModel } from '../../learn/model-file.ts';
import { methodOf, vectorMaker } from '../../methods.ts';
import type { Matcher, MatcherOptions } from '../../node/galleries/matcher.ts';
import { answerOf, type Identification } from '../../recognise/identify.ts';
import { DEFAULT_TOP } from '../../recognise/recognise.ts';
import { codeOf as encode, pairScore, rankIds, type SiameseModel } from '../siamese/head.ts';

/** The ids that the head hands to the geometric verdict, unless more are to be listed. */
const SHORTLISTED_IDS = 16;
/** A name needs odds this many times those of the next candidate that passes. */
const NAMING_ODDS = 3;

export function decide(ranked: ReturnType<typeof rankIds>, threshold: number, top = DEFAULT_TOP): Identification {
  const [first, second] = ranked;
  const ambiguous =
    second?.score >= threshold && first.score * (1 - second.score) <= NAMING_ODDS * second.score * (1 - first.score);
  const reason = first.score < threshold ? 'different' : ambiguous ? 'ambiguous' : undefined;
  return { ...answerOf(first.id, reason), threshold, candidates: ranked.slice(0, top) };
}

/** The head ranks every id. Then its own score decides, or `bySurface` among those that it ranks highest. */
export async function matcherOver(
  bySurface: Matcher,
  search: Search,
  options: MatcherOptions,
  given?: MatcherFile,
): Promise<Matcher> {
  const { top = DEFAULT_TOP } = options;
  const model = given ? decodeModel<SiameseModel>(given.content) : ((await search.siamese()) as SiameseModel);
  const { method } = model.settings;
  const [hasSurfaces, describe] = [!methodOf(model.settings).only, vectorMaker(model)];
  const codeOf = (shape: Shape) => encode(model.siamese, describe(shape).vector);
  const ranker = async () => {
    const codes = await search.codes();
    return (shape: Shape) => rankIds(model.siamese, codeOf(shape), codes);
  };
  const shortlisting: Matcher = {
    ...bySurface,
    method,
    defaultThreshold: hasSurfaces ? bySurface.defaultThreshold : model.threshold,
    trainedOn: async () => model.trainedOn,
    store(shape) {
      const code = new Uint8Array(codeOf(shape).buffer);
      return { surface: hasSurfaces ? bySurface.store(shape).surface : new Uint8Array(), code };
    },
    async identifier() {
      const rank = await ranker();
      return async (shape) => {
        const listed = rank(shape).slice(0, Math.max(top, SHORTLISTED_IDS));
        return (await bySurface.identifier(new Set(listed.map(({ id }) => id))))(shape);
      };
    },
  };
  if (hasSurfaces && !options.ownScore) return shortlisting;
  if ((options.tolerance ?? options.deviation ?? options.report) !== undefined) {
    throw new ShapeprintError(
      'bad-option',
      "--tolerance, --deviation and --report need surfaces, which a matcher's own score does not align.",
    );
  }
  // `calibrate` sets the threshold of the verdict that a gallery gives by default.
  const threshold = (hasSurfaces ? undefined : search.threshold) ?? model.threshold;
  return {
    ...shortlisting,
    aligns: false,
    async identifier() {
      const rank = await ranker();
      return (shape) => decide(rank(shape), threshold, top);
    },
    async enrolled(id) {
      const keys = await search.gallery.keysOf(id);
      return (await search.codes()).filter(({ key }) => keys.includes(key)).map(({ code }) => code);
    },
    reference: codeOf,
    probe: codeOf,
    async verify(probe: Float32Array, references: Float32Array[]) {
      const score = Math.max(...references.map((code) => pairScore(model.siamese, probe, code)));
      const match = score >= threshold;
      return { match, ...(!match && { reason: 'different' }), threshold, score, mirrored: false };
    },
  };
}
