// Trains what only the papers have: PointNet, and the Siamese head over any of their descriptors.
import type { Settings } from '../../describe/method.ts';
import { type Random, seededRandom, shuffled } from '../../geometry/random.ts';
import { stackRows } from '../../kernels/matrix.ts';
import { byClass } from '../../learn/examples.ts';
import { fitNovelty, REMEMBERED_SHAPES } from '../../learn/novelty.ts';
import { rivalOf } from '../../learn/scores.ts';
import { methodOf, methodSettings } from '../../methods.ts';
import type { Input } from '../../node/files/inputs.ts';
import { calibrate, dataSetOf, type Member, splitByObject } from '../../node/training/data-set.ts';
import type { Learned, LearnOptions } from '../../node/training/options.ts';
import { distinct } from '../../node/training/scans.ts';
import { type Cloud, scaledTo } from '../pointnet/model.ts';
import type { SiameseModel } from '../siamese/head.ts';
import { trainSiamese, validateSiamese } from '../siamese/training.ts';
import { learnPointNet } from './pointnet-run.ts';
import { type ReadScan, readScans, type Sample, samplesById } from './samples.ts';

/** Shapes of one class differ in their proportions, so a classifier's copies may too. Identities may not. */
const DISTURBANCE = { classify: { stretch: 1.15, noise: 0.01 }, match: { stretch: 1, noise: 0 } };
/** The report's 21 for each identity, or as many from three scans. */
const DEFAULT_SUBSAMPLES = { 1: 21, 2: 7 };
/** Of the identities, this share and at least two are held out, to validate the head and set its threshold. */
const HELD_OUT = { share: 0.15, fewest: 2 };

export async function trainClassifier(inputs: Input[], options: LearnOptions): Promise<Learned> {
  const [settings, random] = [methodSettings(options), seededRandom(options.seed)];
  const { scans, failures } = await readScans(inputs, settings, 0, options);
  const set = dataSetOf(scans as Member[], failures);
  const { classes } = set;
  const { objects, folds } = splitByObject(set, 1, options, random);
  const [{ training, validation }] = folds;
  const { weights, history, apply } = await learnPointNet(
    scans.map(({ cloud }) => (cloud as Cloud).points),
    {
      classes,
      training: training.flatMap((cloud) => new Array(1 + (options.subsamples ?? 0)).fill({ cloud })),
      validation,
      disturbance: DISTURBANCE.classify,
      seed: Math.floor(random() * 2 ** 31),
    },
    { ...options, ...settings },
  );
  const judged = [
    ...new Set([...validation, ...byClass(set, random).flatMap((group) => group.slice(0, REMEMBERED_SHAPES))]),
  ];
  const answers = await apply(judged.map((cloud) => ({ cloud, seed: cloud })));
  const heldOut = validation.map((shape, i) => ({ shape, scores: answers[i].scores, label: classes[shape] }));
  const { kept, facts } = calibrate(set, heldOut, options);
  const remembered = judged.map((shape, i) => ({
    label: classes[shape],
    object: objects[shape],
    rival: rivalOf(answers[i].scores, classes[shape]),
    evidence: [[stackRows([answers[i].descriptor])]],
    isUnseen: i < validation.length,
  }));
  const novelty = fitNovelty(remembered, [...answers[0].descriptor.keys()]);
  const model = { ...kept, settings, pointnet: weights, novelty, history: [history] };
  return { model, ...facts };
}

export async function trainMatcher(inputs: Input[], options: LearnOptions): Promise<Learned> {
  const [settings, random, { type = 2 }] = [methodSettings(options), seededRandom(options.seed), options];
  const subsamples = Math.max(1, options.subsamples ?? DEFAULT_SUBSAMPLES[type]);
  const { failures, ...read } = await readScans(inputs, settings, subsamples, options);
  const scans = distinct(read.scans);
  const groups = samplesById(scans, { type, subsamples }, { samples: 2, identities: 2 * HELD_OUT.fewest });
  if (groups.every((group) => group.every(({ scan }) => scan === group[0].scan))) {
    options.onWarning?.(
      'No identity has two scans, so the matcher cannot learn how scans differ, and its validation flatters it.',
    );
  }
  const training = shuffled(groups, random);
  const heldOut = training.splice(0, Math.max(HELD_OUT.fewest, Math.round(HELD_OUT.share * groups.length))).flat();
  const { model, describe } = await learnSiamese(scans, training.flat(), settings, options, random);
  const { validation, threshold } = validateSiamese(model.siamese, await describe(heldOut), random);
  model.threshold = Math.max(model.threshold, threshold);
  return { model, validation, labels: groups.map(([{ id }]) => id), samples: scans.length, failures };
}

/**
 * Trains a head on the vectors of some samples, with a threshold of even odds. `describe` gives any sample's vector.
 * With `fixedSubsets`, PointNet trains on the very subsets that the samples name, and not on fresh ones of their scans.
 */
export async function learnSiamese(
  scans: ReadScan[],
  training: Sample[],
  settings: Settings,
  options: LearnOptions & { fixedSubsets?: boolean },
  random: Random,
) {
  const { network, only } = methodOf(settings);
  const learned = network && (await learnDescriptor(scans, training, { ...options, ...settings }, random));
  const describe = async (samples: Sample[]): Promise<(Sample & { vector: Float32Array; guess?: string })[]> =>
    learned?.describe(samples) ??
    samples.map((sample) => ({ ...sample, vector: scans[sample.scan].vectors?.[sample.subset] as Float32Array }));
  // PointNet takes the epochs for itself.
  const head = { ...(!network && options), hasGaps: only !== undefined };
  const model: SiameseModel = {
    task: 'match',
    settings,
    pointnet: learned?.pointnet,
    siamese: await trainSiamese(await describe(training), head, random),
    threshold: 0.5,
    epochs: options.epochs,
    trainedOn: scans.map(({ key }) => key),
  };
  return { model, describe };
}

/** PointNet learns to name the identities of `training`, so it also has a guess for each sample. */
async function learnDescriptor(
  scans: ReadScan[],
  training: Sample[],
  options: LearnOptions & Settings & { fixedSubsets?: boolean },
  random: Random,
) {
  const { size } = scans[training[0].scan].cloud as Cloud;
  const ids = [...new Set(training.map(({ id }) => id))];
  const seed = Math.floor(random() * 2 ** 31);
  const drawOf = ({ scan, subset }: Sample) => ({ cloud: scan, seed: seed + subset * scans.length + scan });
  const { weights, apply } = await learnPointNet(
    scans.map(({ cloud }) => scaledTo(size, cloud as Cloud)),
    {
      classes: scans.map(({ id }) => ids.indexOf(id)),
      training: training.map((sample) => (options.fixedSubsets ? drawOf(sample) : { cloud: sample.scan })),
      validation: [],
      disturbance: DISTURBANCE.match,
      seed,
    },
    options,
  );
  const describe = async (samples: Sample[]) =>
    (await apply(samples.map(drawOf))).map(({ scores, descriptor }, i) => ({
      ...samples[i],
      vector: descriptor,
      guess: ids[scores.indexOf(Math.max(...scores))],
    }));
  return { pointnet: { ...weights, size }, describe };
}
