import { writeDeviationMap } from '../node/files/deviation-map.ts';
import { asInput, type Source } from '../node/files/inputs.ts';
import { checkOutputs, type OutputOptions } from '../node/files/outputs.ts';
import { type MatcherOptions, matcherOf, type Verdict } from '../node/galleries/matcher.ts';
import { type GalleryOptions, openSearch } from '../node/galleries/open.ts';
import { prepared, type ShapeOptions } from '../node/threads/map-shapes.ts';
import { type Failure, isFailure } from '../results.ts';

export interface VerifyOptions
  extends Pick<ShapeOptions, 'seed' | 'unit' | 'signal'>,
    GalleryOptions,
    Pick<MatcherOptions, 'tolerance' | 'deviation' | 'ownScore'>,
    OutputOptions {}

export type Verified = { file: string } & Omit<Verdict, 'map'>;

/** A three.js geometry has an id too, which is a number. */
const isEnrolled = (reference: Source | { id: string }): reference is { id: string } =>
  typeof (reference as { id?: unknown }).id === 'string' && !Object.hasOwn(reference as object, 'positions');

/**
 * Says whether a scan shows the same object as a reference: a file, a shape, or an enrolled id.
 *
 * @example const { match } = await verify('scan.ply', 'model.stl');
 * @example const { match } = await verify('scan.ply', { id: '3001' }, { gallery: 'parts.db' });
 */
export async function verify(
  probe: Source,
  reference: Source | { id: string },
  options: VerifyOptions = {},
): Promise<Verified | Failure> {
  const { tolerance, deviation, signal } = options;
  const input = asInput(probe, 0);
  const claimed = isEnrolled(reference) ? reference.id.normalize() : asInput(reference, 1);
  checkOutputs({ 'deviation map': deviation }, typeof claimed === 'string' ? [input] : [input, claimed], options);
  // A gallery lends its threshold and its model to two files only when it is named.
  const search = typeof claimed === 'string' || options.gallery !== undefined ? await openSearch(options) : undefined;
  const matcher = await matcherOf(search, options);
  const references = await (typeof claimed === 'string'
    ? matcher.enrolled(claimed)
    : prepared(claimed, options, (shape) => [matcher.reference(shape)]));
  if (isFailure(references)) return references;
  const readings = await prepared(input, options, matcher.probe);
  if (isFailure(readings)) return readings;
  signal?.throwIfAborted();
  const { map, ...verdict } = await matcher.verify(readings, references);
  if (map && deviation !== undefined) await writeDeviationMap(deviation, map, tolerance);
  return { file: input.file, ...verdict };
}
