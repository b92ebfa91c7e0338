// The IIT Indore report's protocol: draw subsets of every scan, and only then split them into training and test.

import { join } from 'node:path';
import { ShapeprintError } from '../../errors.ts';
import { type MatcherMeasures, measureMatcher } from '../../evaluate/matcher.ts';
import { matcherReport } from '../../evaluate/report.ts';
import type { Trial } from '../../evaluate/trials.ts';
import { quantile } from '../../geometry/measure.ts';
import { DEFAULT_SEED, type Random, seededRandom, shuffled } from '../../geometry/random.ts';
import { randomSubset } from '../../learn/augment.ts';
import { encodeModel } from '../../learn/model-file.ts';
import { methodOf, methodSettings } from '../../methods.ts';
import { type ProtocolOptions, temporaryFolder } from '../../node/evaluation/new-scans.ts';
import { runTrials } from '../../node/evaluation/trials.ts';
import type { Input, Sources } from '../../node/files/inputs.ts';
import { findLabelled } from '../../node/files/labels.ts';
import { readModel } from '../../node/files/model.ts';
import { checkOutputs } from '../../node/files/outputs.ts';
import { originOf, writeReport } from '../../node/files/report.ts';
import { writeAtomically } from '../../node/files/write.ts';
import { enrollInputs } from '../../node/galleries/enrolment.ts';
import { openSearch } from '../../node/galleries/open.ts';
import { stoppable } from '../../node/threads/stoppable.ts';
import { checkTraining } from '../../node/training/options.ts';
import { distinct, readAgain, type Scan } from '../../node/training/scans.ts';
import { type Failure, orThrow, results } from '../../results.ts';
import { codeOf, rankIds, type SiameseModel } from '../siamese/head.ts';
import { decide } from './matcher.ts';
import { type BalancedPairs, balancedPairs } from './pairs.ts';
import { readScans, type Sample, samplesById } from './samples.ts';
import { learnSiamese } from './train.ts';

const DEFAULTS = { type: 1, subsamples: 21, split: 70 } as const;
/** Each side of the split needs a genuine pair. */
const FEWEST_ON_A_SIDE = 2;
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
type Trier = (probes: Sample[], references: Sample[]) => Promise<(Trial & { threshold: number })[]>;

/** The protocol trains on its own split, so a model or a gallery lends only its method, settings and epochs. */
async function borrow({ model, gallery, ...given }: ProtocolOptions): Promise<ProtocolOptions> {
  if (given.rotate || given.scores !== undefined)
    throw new ShapeprintError('bad-option', '--protocol published takes neither --rotate nor --scores.');
  let lender = model === undefined ? undefined : await readModel<SiameseModel>(model);
  if (gallery !== undefined) lender = await (await openSearch({ gallery })).siamese();
  return { ...lender?.settings, pose: undefined, epochs: lender?.epochs, ...given };
}

export async function evaluateAsPublished(sources: Sources, given: ProtocolOptions): Promise<PublishedEvaluation> {
  const options = await borrow(given);
  checkTraining(options);
  return runProtocol(await findLabelled(sources, options), options);
}

const runProtocol = stoppable(import.meta.url, protocolOn);

async function protocolOn(inputs: Input[], options: ProtocolOptions): Promise<PublishedEvaluation> {
  const { type = DEFAULTS.type, subsamples = DEFAULTS.subsamples, split = DEFAULTS.split, seed, report, out } = options;
  // The report turns no sample.
  const settings = methodSettings({ ...options, pose: options.pose ?? 'aligned' });
  const { isPublished, network } = methodOf(settings);
  if (out !== undefined && !isPublished)
    throw new ShapeprintError('bad-option', '--out: this protocol does not train the default method.');
  checkOutputs({ 'evaluation report': report, model: out }, inputs, options);
  const random = seededRandom(seed);
  const { failures, ...read } = await readScans(inputs, settings, subsamples, options);
  const scans = distinct(read.scans);
  const groups = samplesById(scans, { type, subsamples }, { samples: 2 * FEWEST_ON_A_SIDE, identities: 2 });
  const sides = groups.map((group) => splitSamples(group, split, random));
  const [training, test] = [0, 1].map((side) => sides.flatMap((each) => each[side]));

  const references = sides.map(([[first]]) => first);
  let [match, plainAccuracy]: [Trier, number?] = [geometricMatcher(scans, options)];
  if (isPublished) {
    // The protocol holds no identity out, so nothing can set a safer threshold than even odds.
    const { model, describe } = await learnSiamese(
      scans,
      training,
      settings,
      { ...options, fixedSubsets: true },
      random,
    );
    if (out !== undefined) await writeAtomically(out, encodeModel(model));
    const [head, samples] = [model.siamese, [...test, ...references]];
    const described = await describe(samples);
    const codes = new Map(samples.map((sample, i) => [sample, codeOf(head, described[i].vector)]));
    const coded = (sample: Sample) => ({ id: sample.id, code: codes.get(sample) as Float32Array });
    match = async (probes, references) =>
      probes.map((probe) => {
        const { id, ...outcome } = decide(
          rankIds(head, coded(probe).code, references.map(coded)),
          model.threshold,
          Infinity,
        );
        return { file: scans[probe.scan].input.file, truth: probe.id, named: id, ...outcome };
      });
    if (network) plainAccuracy = test.filter(({ id }, i) => described[i].guess === id).length / test.length;
  }

  const ids = groups.map(([{ id }]) => id);
  const measure = (
    trials: Awaited<ReturnType<Trier>>,
    { threshold }: { threshold: number } = trials[0],
  ): PairMeasures => ({
    ...measureMatcher(trials, ids, { threshold, top: CMC_RANKS, seed }),
    pairs: balancedPairs(trials, ids),
  });
  const trials = await match(test, references);
  const testTest = await match(
    sides.flatMap(([, own]) => own.slice(1)),
    sides.map(([, [first]]) => first),
  );
  const measures = measure(trials);
  if (report !== undefined) {
    const rows = [
      { pairs: 'test-train', ...measures.pairs },
      { pairs: 'test-test', ...balancedPairs(testTest, ids) },
    ];
    const origin = originOf(inputs, {
      Method: settings.method,
      Protocol: `published, Type ${'I'.repeat(type)}, ${split}-${100 - split}`,
    });
    const findings = matcherReport(trials, ids, measure(trials, measures.pairs));
    await writeReport(report, { ...findings, published: { caution: CAUTION, rows }, origin }, failures);
  }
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
  const all = shuffled(group, random);
  const wanted = Math.round((split / 100) * group.length);
  const cut = Math.min(group.length - FEWEST_ON_A_SIDE, Math.max(FEWEST_ON_A_SIDE, wanted));
  return [all.slice(0, cut), all.slice(cut)];
}

function siblingScores(test: Sample[], references: Sample[], trials: Trial[]): PublishedEvaluation['siblingScores'] {
  const referenced = new Set(references.map(({ scan }) => scan));
  const scores = trials
    .filter((_, i) => referenced.has(test[i].scan))
    .map(({ truth, candidates }) => candidates.find(({ id }) => id === truth)?.score ?? 0);
  return scores.length > 0 ? { pairs: scores.length, least: quantile(scores, 0), median: quantile(scores, 0.5) } : null;
}

/** The default matcher needs no training: the references are enrolled, and the probes identified. */
function geometricMatcher(scans: Scan[], options: ProtocolOptions): Trier {
  const { seed = DEFAULT_SEED, points, unit, top = CMC_RANKS } = options;
  async function subsetsOf(samples: Sample[]): Promise<Input[]> {
    const subsets: Input[] = [];
    for (const { id, scan, subset } of samples) {
      const whole = await readAgain(scans[scan], unit);
      const positions = randomSubset(whole, points, seededRandom(seed + subset * scans.length + scan));
      subsets.push({ file: scans[scan].input.file, folders: [], label: id, shape: { positions, unit: whole.unit } });
    }
    return subsets;
  }
  return async (probes, references) => {
    await using folder = await temporaryFolder();
    const within = { ...options, top, gallery: join(folder.path, 'gallery.db') };
    (await results(enrollInputs(() => subsetsOf(references), within))).forEach(orThrow);
    const { trials, failures } = await runTrials(await subsetsOf(probes), within);
    failures.forEach(orThrow);
    return trials;
  };
}
