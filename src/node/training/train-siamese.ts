import { checkpointOf, type Learned, type TrainOptions } from '../../commands/train.ts';
import type { Settings } from '../../describe/method.ts';
import { randomIndices, seededRandom } from '../../geometry/random.ts';
import type { HeadOptions } from '../../learn/classifier-plan.ts';
import { methodSettings } from '../../methods.ts';
import { describeSamples, readScans, samplesById } from '../../published/node/samples.ts';
import type { SiameseModel } from '../../published/siamese/head.ts';
import { type SiameseOptions, trainSiamese, validateSiamese } from '../../published/siamese/training.ts';
import type { Input } from '../files/inputs.ts';

/** The report's 21 for each identity, or as many from three scans. */
const DEFAULT_SUBSAMPLES = { 1: 21, 2: 7 };
/** Of the identities, this share and at least two are held out, to validate the head and set its threshold. */
const HELD_OUT = { share: 0.15, fewest: 2 };

/** PointNet takes the epochs for itself. */
export const headOptions = ({ method }: Settings, { epochs, hidden }: HeadOptions): SiameseOptions => ({
  ...(method !== 'pointnet' && { epochs, hidden }),
  hasGaps: method === 'landmarks',
});

/** Trains a Siamese head over a method's vectors, after PointNet itself where that is the method. */
export async function trainSiameseMatcher(inputs: Input[], options: TrainOptions): Promise<Learned> {
  const settings = methodSettings(options);
  const { type = 2, epochs } = options;
  const subsamples = Math.max(1, options.subsamples ?? DEFAULT_SUBSAMPLES[type]);
  const random = seededRandom(options.seed);
  const { scans, failures } = await readScans(inputs, settings, subsamples, options);
  const groups = samplesById(scans, { type, subsamples }, { samples: 2, identities: 2 * HELD_OUT.fewest });
  if (groups.every((group) => group.every(({ scan }) => scan === group[0].scan))) {
    options.onWarning?.(
      'No identity has two scans, so the matcher cannot learn how scans differ, and its validation flatters it.',
    );
  }
  const shuffled = Array.from(randomIndices(groups.length, Infinity, random), (i) => groups[i]);
  const heldOut = shuffled.splice(0, Math.max(HELD_OUT.fewest, Math.round(HELD_OUT.share * groups.length)));
  const { described, pointnet } = await describeSamples(
    scans,
    [shuffled.flat(), heldOut.flat()],
    settings,
    { ...options, checkpoint: checkpointOf(options) },
    random,
  );
  const siamese = await trainSiamese(described[0], headOptions(settings, options), random);
  const { validation, threshold } = validateSiamese(siamese, described[1], random);
  const trainedOn = scans.map(({ key }) => key);
  const model: SiameseModel = { task: 'match', settings, pointnet, siamese, threshold, epochs, trainedOn };
  return { model, validation, labels: groups.map(([{ id }]) => id), samples: scans.length, failures };
}
