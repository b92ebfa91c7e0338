import type { Shape } from '../geometry/shape.js';
import type { Surface } from '../match/surface.js';
import { prepareProbe, prepareReference } from '../match/table.js';
import type { Template } from '../match/template.js';
import { type Verification, verifyProbe } from '../match/verify.js';
import { writeDeviationMap } from './deviation-map.js';
import { DEFAULT_GALLERY, type GalleryOptions, openSearch } from './gallery.js';
import { asInput, type Input, type Source } from './inputs.js';
import { loadShape, type ShapeOptions } from './map-shapes.js';
import { checkOutputs } from './outputs.js';
import { type Failure, failure, isFailure } from './results.js';

export interface VerifyOptions extends Pick<ShapeOptions, 'seed' | 'unit' | 'signal'>, GalleryOptions {
  /** The largest deviation that passes, in the reference's units. It decides in place of the score. */
  tolerance?: number;
  /** A PLY file to write: the probe on the reference, coloured by deviation. */
  deviation?: string;
}

export interface Verified extends Omit<Verification, 'map'> {
  file: string;
}

/** The surfaces of one object, and the threshold and trained matcher that go with them. */
interface Claim {
  surfaces: Surface[];
  threshold?: number;
  template?: Template;
}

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
  const claim =
    typeof reference === 'string' || 'positions' in reference
      ? await claimOfShape(asInput(reference, 1), options)
      : await claimOfId(reference.id.normalize(), options);
  if (isFailure(claim)) return claim;
  const input = asInput(probe, 0);
  const readings = await prepared(input, options, prepareProbe);
  if (isFailure(readings)) return readings;
  signal?.throwIfAborted();
  const { map, ...verdict } = await verifyProbe(readings, claim.surfaces, { ...claim, tolerance });
  if (deviation !== undefined) await writeDeviationMap(deviation, map, tolerance);
  return { file: input.file, ...verdict };
}

async function prepared<T>(
  input: Input,
  { seed, unit }: VerifyOptions,
  prepare: (shape: Shape, options: { seed?: number }) => T,
): Promise<T | Failure> {
  try {
    return prepare(await loadShape(input, unit), { seed });
  } catch (thrown) {
    return failure(input.file, thrown);
  }
}

/** A gallery lends its threshold and its model to two files only when it is named. */
async function claimOfShape(input: Input, options: VerifyOptions): Promise<Claim | Failure> {
  const search = options.gallery === undefined ? undefined : await openSearch(options);
  const surface = await prepared(input, options, prepareReference);
  return isFailure(surface)
    ? surface
    : { surfaces: [surface], threshold: search?.threshold, template: await search?.model() };
}

async function claimOfId(id: string, options: VerifyOptions): Promise<Claim> {
  const search = await openSearch(options);
  return {
    surfaces: await search.load(await search.gallery.keysOf(id)),
    threshold: search.threshold,
    template: await search.model(),
  };
}
