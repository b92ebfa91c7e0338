import { checkCounts } from '../counts.ts';
import { findInputs, type Input, type Sources } from '../node/files/inputs.ts';
import { type MatcherOptions, matcherOf } from '../node/galleries/matcher.ts';
import { type GalleryOptions, openGallery, openSearch, refreshCaches } from '../node/galleries/open.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../node/threads/map-shapes.ts';
import { defineTask } from '../node/threads/task.ts';
import type { Identification } from '../recognise/identify.ts';
import { type Failure, type Results, results } from '../results.ts';

export interface IdentifyOptions extends ShapeOptions, GalleryOptions, Pick<MatcherOptions, 'top' | 'ownScore'> {
  /** Hands the files to the gallery's workers, which must see them at the same paths. */
  queue?: boolean;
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
    checkCounts({ top: options.top });
    await refreshCaches(await openGallery(options), options);
    const { method } = await matcherOf(await openSearch(options), options);
    const inputs = await findInputs(sources, { ...options, method });
    if (options.queue)
      yield* (await import('../node/galleries/queued.ts')).runQueued<Identified>('identify', inputs, options);
    else yield* identifyEach(inputs, options);
  }
  return results(run());
}

export function identifyEach(inputs: Input[], options: IdentifyOptions): AsyncGenerator<Identified | Failure> {
  const { gallery, seed, top, ownScore, overlay } = options as IdentifyOptions & MatcherOptions;
  const task = identifyTask({ gallery, seed, top, ownScore, overlay }, 'identifying');
  return mapShapes(task, inputs, options);
}

const identifyTask = defineTask(
  import.meta.url,
  async (options: GalleryOptions & MatcherOptions): Promise<ShapeWork<Identification>> => {
    checkCounts({ top: options.top });
    const identifyShape = await (await matcherOf(await openSearch(options), options)).identifier();
    return ({ shape }) => identifyShape(shape);
  },
);
