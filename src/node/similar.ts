import { checkCounts } from '../counts.js';
import { type Failure, isFailure, type Results, results } from '../results.js';
import type { Neighbour } from '../retrieve/likeness.js';
import { type GalleryOptions, openSearch } from './gallery.js';
import { findInputs, type Sources } from './inputs.js';
import { mapShapes, type ShapeOptions } from './map-shapes.js';

export interface SimilarOptions extends ShapeOptions, GalleryOptions {
  /** How many ids to list; 5 by default. */
  top?: number;
}

export interface Similar {
  file: string;
  /** Best first, one for each id. */
  candidates: Neighbour[];
}

/**
 * Lists the enrolled shapes that look most like each probe, whatever their pose and size.
 * A probe that is itself enrolled finds its own id first, with a score of 1.
 *
 * @example const [{ candidates }] = await similar('chair.obj', { gallery: 'furniture.db', top: 10 });
 */
export function similar(sources: Sources, options: SimilarOptions = {}): Results<Similar | Failure> {
  async function* run() {
    const { seed, top = 5 } = options;
    checkCounts({ top });
    const { mostAlike, unpackVector } = await import('../retrieve/likeness.js');
    const { describedEntries, probeVectors } = await import('./vectors.js');
    const entries = await describedEntries(await openSearch(options), options);
    for await (const probe of mapShapes<{ vector: Uint8Array }>(
      probeVectors(seed),
      await findInputs(sources, options),
      options,
    )) {
      yield isFailure(probe)
        ? probe
        : { file: probe.file, candidates: mostAlike(unpackVector(probe.vector), entries, top) };
    }
  }
  return results(run());
}
