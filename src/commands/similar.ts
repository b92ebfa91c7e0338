import { checkCounts } from '../counts.ts';
import { findInputs, type Sources } from '../node/files/inputs.ts';
import { type GalleryOptions, openSearch } from '../node/galleries/open.ts';
import { mapShapes, type ShapeOptions } from '../node/threads/map-shapes.ts';
import { type Failure, isFailure, type Results, results } from '../results.ts';
import type { Neighbour } from '../retrieve/likeness.ts';

export interface SimilarOptions extends ShapeOptions, GalleryOptions {
  /** How many ids to list; 5 by default. */
  top?: number;
  /** A difference in size lowers the score too. */
  size?: boolean;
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
    const { seed, size, top = 5 } = options;
    checkCounts({ top });
    const { describedTask } = await import('../node/galleries/described.ts');
    const findAlike = await (await openSearch(options)).alike();
    const inputs = await findInputs(sources, options);
    for await (const probe of mapShapes(describedTask({ seed, size }, 'searching'), inputs, options)) {
      yield isFailure(probe) ? probe : { file: probe.file, candidates: await findAlike(probe, top) };
    }
  }
  return results(run());
}
