import { type Identification, identifyProbe } from '../match/identify.js';
import { prepareProbe } from '../match/table.js';
import { checkCounts } from './counts.js';
import { type GalleryOptions, openGallery, openSearch, refreshCaches } from './gallery.js';
import { findInputs, type Sources } from './inputs.js';
import { mapShapes, type ShapeOptions, type ShapeWork } from './map-shapes.js';
import { type Failure, type Results, results } from './results.js';

export interface IdentifyOptions extends ShapeOptions, GalleryOptions {
  /** How many candidates to list; 5 by default. */
  top?: number;
  /** Scores each candidate on its own, as `verify` would, without weighing them against each other. */
  pairwise?: boolean;
}

export interface Identified extends Identification {
  file: string;
}

/**
 * Finds which enrolled object each scan shows. `id` is null when none fits well enough, or several fit equally.
 *
 * @example const [{ id, candidates }] = await identify('scan.ply', { gallery: 'parts.db' });
 */
export function identify(sources: Sources, options: IdentifyOptions = {}): Results<Identified | Failure> {
  async function* run() {
    const { gallery, seed, top, pairwise } = options;
    await refreshCaches(await openGallery(options), options);
    const task = {
      module: import.meta.url,
      name: 'identifyTask',
      config: { gallery, seed, top, pairwise },
      stage: 'identifying',
    };
    yield* mapShapes<Identification>(task, await findInputs(sources, options), options);
  }
  return results(run());
}

export async function identifyTask({
  gallery,
  seed,
  top,
  pairwise,
}: IdentifyOptions): Promise<ShapeWork<Identification>> {
  checkCounts({ top });
  const search = await openSearch({ gallery });
  const index = await search.index();
  return ({ shape }) =>
    identifyProbe(prepareProbe(shape, { seed }), index, { top, pairwise, threshold: search.threshold });
}
