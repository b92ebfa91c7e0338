import { checkCounts } from '../../counts.ts';
import { ShapeprintError } from '../../errors.ts';
import type { Trial } from '../../evaluate/trials.ts';
import { keyOf } from '../../gallery/key.ts';
import type { Identification } from '../../recognise/identify.ts';
import { type Failure, isFailure, orThrow } from '../../results.ts';
import type { Input } from '../files/inputs.ts';
import { labelOf } from '../files/labels.ts';
import { type MatcherOptions, matcherOf } from '../galleries/matcher.ts';
import { type GalleryOptions, openGallery, openSearch, refreshCaches } from '../galleries/open.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../threads/map-shapes.ts';
import { defineTask } from '../threads/task.ts';
import { turnAtRandom } from './turn.ts';

export interface TrialOptions extends ShapeOptions, GalleryOptions, Pick<MatcherOptions, 'top' | 'ownScore'> {
  /** Turns each probe by a random rotation of its own first. */
  rotate?: boolean;
}

type Outcome = Omit<Trial, 'file'> & Pick<Identification, 'threshold'>;

/** Identifies labelled probes. One that is itself enrolled, or was trained on, would flatter every measure, and stops the run. */
export async function runTrials(inputs: Input[], options: TrialOptions) {
  const { gallery, seed, top, ownScore, rotate } = options;
  checkCounts({ top });
  await refreshCaches(await openGallery(options), options);
  const task = trialTask({ gallery, seed, top, ownScore, rotate }, 'identifying');
  const [trials, failures]: [(Trial & Outcome)[], Failure[]] = [[], []];
  for await (const result of mapShapes(task, inputs, options)) {
    if (!isFailure(result)) trials.push(result);
    else if (['bad-gallery', 'unreachable', 'enrolled-probe', 'trained-probe'].includes(result.error.code))
      orThrow(result);
    else failures.push(result);
  }
  if (trials.length === 0) {
    throw new ShapeprintError('bad-data-set', failures[0]?.error.message ?? 'no probes were given.');
  }
  return { trials, failures };
}

const trialTask = defineTask(import.meta.url, async (options: TrialOptions): Promise<ShapeWork<Outcome>> => {
  const search = await openSearch(options);
  const matcher = await matcherOf(search, options);
  const [identify, trainedOn] = [await matcher.identifier(), new Set(await matcher.trainedOn())];
  return async ({ shape, input }) => {
    const key = keyOf(shape);
    const [holder] = await search.gallery.idsOf(key);
    if (holder !== undefined) {
      throw new ShapeprintError(
        'enrolled-probe',
        `this very scan is enrolled, as "${holder}". Probes must be new scans.`,
      );
    }
    if (trainedOn.has(key))
      throw new ShapeprintError('trained-probe', 'the model was trained on this very scan. Probes must be new scans.');
    const posed = options.rotate ? turnAtRandom(shape, options.seed) : shape;
    const { id, ambiguous, threshold, candidates } = await identify(posed);
    return {
      truth: labelOf(input, shape),
      named: id,
      ambiguous,
      threshold,
      candidates: candidates.map(({ id, score, mirrored }) => ({ id, score, mirrored })),
    };
  };
});
