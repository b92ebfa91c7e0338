import type { Search } from '../gallery/search.ts';
import { writeDeviationMap } from '../node/files/deviation-map.ts';
import { asInput, type Input, type Source } from '../node/files/inputs.ts';
import { checkOutputs } from '../node/files/outputs.ts';
import { DEFAULT_GALLERY, type GalleryOptions, noOwnScore, openSearch } from '../node/galleries/open.ts';
import { prepared, type ShapeOptions } from '../node/threads/map-shapes.ts';
import { type Verification, verifyProbe } from '../recognise/verify.ts';
import { type Failure, isFailure } from '../results.ts';
import type { Template } from '../retrieve/template.ts';
import { prepareProbe, prepareReference } from '../surface/readings.ts';
import type { Surface } from '../surface/surface.ts';

export interface VerifyOptions extends Pick<ShapeOptions, 'seed' | 'unit' | 'signal'>, GalleryOptions {
  /** The largest deviation that passes, in the reference's units. It decides in place of the score. */
  tolerance?: number;
  /** A PLY file to write: the probe on the reference, coloured by deviation. */
  deviation?: string;
  /** Lets a Siamese matcher's own score decide, with no geometric verdict. */
  ownScore?: boolean;
}

/** A Siamese matcher that is judged on its own score aligns nothing, and gives only the fields that are always there. */
export type Verified = { file: string } & Pick<Verification, 'match' | 'threshold' | 'score' | 'mirrored'> &
  Partial<Omit<Verification, 'map'>>;

/** The surfaces of one object, and the threshold and trained matcher that go with them. */
interface Claim {
  surfaces: Surface[];
  threshold?: number;
  template?: Template;
}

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
  const { gallery = DEFAULT_GALLERY, tolerance, deviation, signal } = options;
  if (deviation !== undefined) {
    checkOutputs(
      [deviation],
      [probe, reference, gallery].filter((source) => typeof source === 'string'),
    );
  }
  const input = asInput(probe, 0);
  const claimed = isEnrolled(reference) ? reference.id.normalize() : asInput(reference, 1);
  // A gallery lends its threshold and its model to two files only when it is named.
  const search = typeof claimed === 'string' || options.gallery !== undefined ? await openSearch(options) : undefined;
  const siamese = await search?.siamese();
  if (search && siamese) {
    const { usesOwnScore, verifyByOwnScore } = await import('../node/training/siamese-matcher.ts');
    if (usesOwnScore(siamese, options.ownScore)) return verifyByOwnScore(siamese, search, input, claimed, options);
  } else if (options.ownScore) throw noOwnScore();
  const claim = await claimOf(claimed, search, options);
  if (isFailure(claim)) return claim;
  const readings = await prepared(input, options, prepareProbe);
  if (isFailure(readings)) return readings;
  signal?.throwIfAborted();
  const { map, ...verdict } = await verifyProbe(readings, claim.surfaces, { ...claim, tolerance });
  if (deviation !== undefined) await writeDeviationMap(deviation, map, tolerance);
  return { file: input.file, ...verdict };
}

async function claimOf(
  claimed: Input | string,
  search: Search | undefined,
  options: VerifyOptions,
): Promise<Claim | Failure> {
  const lent = { threshold: search?.threshold, template: await search?.model() };
  if (typeof claimed === 'string') {
    const { gallery } = search as Search;
    return { surfaces: await (search as Search).load(await gallery.keysOf(claimed)), ...lent };
  }
  const surface = await prepared(claimed, options, prepareReference);
  return isFailure(surface) ? surface : { surfaces: [surface], ...lent };
}
