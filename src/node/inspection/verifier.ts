import { checkTolerance } from '../../recognise/verify.ts';
import { attempt, type Failure, isFailure } from '../../results.ts';
import type { Input } from '../files/inputs.ts';
import { type MatcherOptions, matcherOf, type Verdict } from '../galleries/matcher.ts';
import { type GalleryOptions, openSearch } from '../galleries/open.ts';
import { prepared, type ShapeOptions } from '../threads/map-shapes.ts';

export interface VerifierOptions
  extends Pick<ShapeOptions, 'seed' | 'unit' | 'signal'>,
    GalleryOptions,
    Omit<MatcherOptions, 'top'> {}

/** Prepares a file or an enrolled id once, for any number of probes. */
export async function verifierOf(claimed: Input | string, options: VerifierOptions) {
  checkTolerance(options);
  // A gallery lends its threshold and its model to two files only when it is named.
  const search = typeof claimed === 'string' || options.gallery !== undefined ? await openSearch(options) : undefined;
  const matcher = await matcherOf(search, options);
  const unit = options.referenceUnit ?? options.unit;
  const references = await (typeof claimed === 'string'
    ? matcher.enrolled(claimed)
    : prepared(claimed, { ...options, unit }, (shape) => [matcher.reference(shape)]));
  if (isFailure(references)) return references;
  return {
    async verify(input: Input): Promise<Verdict | Failure> {
      const readings = await prepared(input, options, matcher.probe);
      return isFailure(readings) ? readings : attempt(input.file, () => matcher.verify(readings, references));
    },
  };
}
