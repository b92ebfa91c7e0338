// The IIT Indore report's protocol: draw subsets of every scan, and only then split them into training and test.
import { join } from 'node:path';
import type { ProtocolOptions } from '../../commands/evaluate.ts';
import { ShapeprintError } from '../../errors.ts';
import { type MatcherMeasures, measureMatcher } from '../../evaluate/matcher.ts';
import { type BalancedPairs, balancedPairs } from '../../evaluate/pairs.ts';
import { matcherReport } from '../../evaluate/report.ts';
import type { Trial } from '../../evaluate/trials.ts';
import { keyOf } from '../../gallery/key.ts';
import { quantile } from '../../geometry/measure.ts';
import { DEFAULT_SEED, type Random, randomIndices, seededRandom } from '../../geometry/random.ts';
import { randomSubset } from '../../learn/augment.ts';
import { encodeModel } from '../../learn/model-file.ts';
import { methodSettings } from '../../methods.ts';
import { inTemporaryFolder } from '../../node/evaluation/new-scans.ts';
import { runTrials } from '../../node/evaluation/trials.ts';
import type { Input } from '../../node/files/inputs.ts';
import { checkOutputs } from '../../node/files/outputs.ts';
import { writeReport } from '../../node/files/report.ts';
import { writeAtomically } from '../../node/files/write.ts';
import { enrollInputs } from '../../node/galleries/enrolment.ts';
import { loadShapes } from '../../node/threads/map-shapes.ts';
import { headOptions } from '../../node/training/train-siamese.ts';
import { type Failure, orThrow, results } from '../../results.ts';
import { codeOf, rankIds, type SiameseModel } from '../siamese/head.ts';
import { trainSiamese } from '../siamese/training.ts';
import { decide } from './matcher.ts';
import { describeSamples, readScans, type Sample, type Scan, samplesById } from './samples.ts';

const DEFAULTS = { type: 1, subsamples: 21, split: 70 } as const;
/** Each side of the split needs a genuine pair. */
const FEWEST_ON_A_SIDE = 2;
/** The protocol holds no identity out, so nothing can set a safer threshold. */
const EVEN_ODDS = 0.5;
const CMC_RANKS = 10;
const CAUTION =
  'Siblings of the test samples, drawn from the same scans, were trained on or enrolled. These figures do not say how a new scan would fare.';

interface PairMeasures extends MatcherMeasures {
  pairs: BalancedPairs;
}

/** The measures are those of test-train pairs. */
export interface PublishedEvaluation extends PairMeasures {
  protocol: 'published';
  caution: string;
  method: string;
  type: number;
  split: number;
  samples: { training: number; test: number };
  testTest: PairMeasures;
  /** The share of test samples whose identity PointNet names by itself, with no Siamese head. */
  plainAccuracy?: number;
  /** The scores between a test sample and a reference that were drawn from one scan. */
  siblingScores: { pairs: number; least: number; median: number } | null;
  failures: Failure[];
}

/** Identifies probes among one reference for each identity. */
type Matcher = (probes: Sample[], references: Sample[]) => Promise<(Trial & { threshold: number })[]>;

export async function evaluateAsPublished(inputs: Input[], options: ProtocolOptions): Promise<PublishedEvaluation> {
  const { type = DEFAULTS.type, subsamples = DEFAULTS.subsamples, split = DEFAULTS.split, seed, report, out } = options;
  // The report turns no sample.
  const settings = methodSettings({ ...options, pose: options.pose ?? 'aligned' });
  if (out !== undefined && settings.method === 'field')
    throw new ShapeprintError('bad-option', '--out: this protocol does not train the default method.');
  checkOutputs({ 'evaluation report': report, model: out }, inputs, options);
  const random = seededRandom(seed);
  const { scans, failures } = await readScans(inputs, settings, subsamples, options);
  const groups = samplesById(scans, { type, subsamples }, { samples: 2 * FEWEST_ON_A_SIDE, identities: 2 });
  const sides = groups.map((group) => splitSamples(group, split, random));
  const [training, test] = [0, 1].map((side) => sides.flatMap((each) => each[side]));

  let [match, plainAccuracy]: [Matcher, number?] = [geometricMatcher(scans, options)];
  if (settings.method !== 'field') {
    const { described, pointnet } = await describeSamples(
      scans,
      [training, test],
      settings,
      { ...options, fixedSubsets: true },
      random,
    );
    const head = await trainSiamese(described[0], headOptions(settings, options), random);
    if (out !== undefined) {
      const trainedOn = scans.map(({ key }) => key);
      const model: SiameseModel = {
        task: 'match',
        settings,
        pointnet,
        siamese: head,
        threshold: EVEN_ODDS,
        epochs: options.epochs,
        trainedOn,
      };
      await writeAtomically(out, encodeModel(model));
    }
    const vectors = described.flat();
    const codes = new Map([...training, ...test].map((sample, i) => [sample, codeOf(head, vectors[i].vector)]));
    const coded = (sample: Sample) => ({ id: sample.id, code: codes.get(sample) as Float32Array });
    match = async (probes, references) =>
      probes.map((probe) => {
        const { id, ...outcome } = decide(rankIds(head, coded(probe).code, references.map(coded)), EVEN_ODDS, Infinity);
        return { file: scans[probe.scan].input.file, truth: probe.id, named: id, ...outcome };
      });
    if (settings.method === 'pointnet')
      plainAccuracy = described[1].filter(({ id, guess }) => guess === id).length / test.length;
  }

  const ids = groups.map(([{ id }]) => id);
  const measure = (trials: Awaited<ReturnType<Matcher>>): PairMeasures => ({
    ...measureMatcher(trials, ids, { threshold: trials[0].threshold, top: CMC_RANKS, seed }),
    pairs: balancedPairs(trials, ids),
  });
  const references = sides.map(([[first]]) => first);
  const trials = await match(test, references);
  const testTest = await match(
    sides.flatMap(([, own]) => own.slice(1)),
    sides.map(([, [first]]) => first),
  );
  const measures = measure(trials);
  if (report !== undefined)
    await writeReport(report, { ...matcherReport(trials, ids, measures), caution: CAUTION }, failures);
  return {
    protocol: 'published',
    caution: CAUTION,
    method: settings.method,
    type,
    split,
    samples: { training: training.length, test: test.length },
    ...measures,
    testTest: measure(testTest),
    plainAccuracy,
    siblingScores: siblingScores(test, references, trials),
    failures,
  };
}

/** One identity's samples, shuffled, as training and test. */
function splitSamples(group: Sample[], split: number, random: Random): Sample[][] {
  const shuffled = Array.from(randomIndices(group.length, Infinity, random), (i) => group[i]);
  const wanted = Math.round((split / 100) * group.length);
  const cut = Math.min(group.length - FEWEST_ON_A_SIDE, Math.max(FEWEST_ON_A_SIDE, wanted));
  return [shuffled.slice(0, cut), shuffled.slice(cut)];
}

function siblingScores(test: Sample[], references: Sample[], trials: Trial[]): PublishedEvaluation['siblingScores'] {
  const referenced = new Set(references.map(({ scan }) => scan));
  const scores = trials
    .filter((_, i) => referenced.has(test[i].scan))
    .map(({ truth, candidates }) => candidates.find(({ id }) => id === truth)?.score ?? 0);
  return scores.length > 0 ? { pairs: scores.length, least: quantile(scores, 0), median: quantile(scores, 0.5) } : null;
}

/** The default matcher needs no training: the references are enrolled, and the probes identified. */
function geometricMatcher(scans: Scan[], options: ProtocolOptions): Matcher {
  const { seed = DEFAULT_SEED, points, unit, top = CMC_RANKS } = options;
  async function subsetsOf(samples: Sample[]): Promise<Input[]> {
    const subsets: Input[] = [];
    for (const { id, scan, subset } of samples) {
      const { input, key } = scans[scan];
      const { shapes } = await loadShapes(input, unit);
      const whole = shapes.find((shape) => keyOf(shape) === key) ?? shapes[0];
      const positions = randomSubset(whole, points, seededRandom(seed + subset * scans.length + scan));
      subsets.push({ file: input.file, folders: [], label: id, shape: { positions, unit: whole.unit } });
    }
    return subsets;
  }
  return (probes, references) =>
    inTemporaryFolder(async (folder) => {
      const within = { ...options, top, gallery: join(folder, 'gallery.db') };
      (await results(enrollInputs(() => subsetsOf(references), within))).forEach(orThrow);
      const { trials, failures } = await runTrials(await subsetsOf(probes), within);
      failures.forEach(orThrow);
      return trials;
    });
}
