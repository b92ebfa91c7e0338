import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { ShapeprintError } from '../errors.ts';
import { seededRandom } from '../geometry/random.ts';
import type { AugmentationType } from '../learn/augment.ts';
import {
  checkHead,
  type HeadOptions,
  type NetworkPlan,
  planClassifier,
  type TrainedNetwork,
  type Validation,
} from '../learn/classifier-plan.ts';
import type { Examples } from '../learn/examples.ts';
import { encodeModel, type Model } from '../learn/model-file.ts';
import { type MethodOptions, methodSettings } from '../methods.ts';
import type { Input, Sources } from '../node/files/inputs.ts';
import { findLabelled, type LabelOptions } from '../node/files/labels.ts';
import { checkOutputs, type OutputOptions } from '../node/files/outputs.ts';
import { checkWritable, writeAtomically } from '../node/files/write.ts';
import { mapInThreads, type RunOptions } from '../node/threads/pool.ts';
import { defineTask, type Work } from '../node/threads/task.ts';
import { loadTrainingSet, type TrainingSetOptions } from '../node/training/classifier.ts';
import type { PointNetOptions } from '../published/node/pointnet-run.ts';
import { type Failure, results } from '../results.ts';

const MAX_SUBSAMPLES = 256;
const PROGRESS_MS = 200;

export interface TrainOptions
  extends TrainingSetOptions,
    MethodOptions,
    HeadOptions,
    PointNetOptions,
    OutputOptions,
    Omit<LabelOptions, 'id'> {
  /** The model file. An older one stays as it is until the new one is complete. */
  out: string;
  task?: 'classify' | 'match';
  /** For a matcher: whether `subsamples` counts for each identity (1) or, by default, for each scan (2). */
  type?: AugmentationType;
}

export interface Trained {
  model: string;
  labels: string[];
  samples: number;
  validation: Validation;
  seconds: number;
  /** The files that could not be used. */
  failures: Failure[];
}

/**
 * Trains a classifier, or with `task: 'match'` a matcher, on labelled shapes: those in the `train` folders, where a data set has them.
 *
 * @example
 * const { validation } = await train('furniture/', { out: 'furniture.model' });
 */
export async function train(sources: Sources, options: TrainOptions): Promise<Trained> {
  const started = performance.now();
  if (!options.out) throw new ShapeprintError('bad-option', 'give --out, the model file to write.');
  checkTraining(options);
  const inputs = await findLabelled(sources, options, 'train');
  checkOutputs({ model: options.out }, inputs, options);
  await checkWritable(options.out);
  const learn = options.task === 'match' ? learnMatcher : trainClassifier;
  const { model, ...facts } = await learn(inputs, options);
  await writeAtomically(options.out, encodeModel(model));
  if (options.method === 'pointnet' && !options.checkpoint) await rm(checkpointOf(options), { force: true });
  return { model: options.out, ...facts, seconds: (performance.now() - started) / 1000 };
}

/** Where a long run keeps its state until the model is written. */
export const checkpointOf = ({ checkpoint, out }: TrainOptions): string => checkpoint || `${out}.checkpoint`;

/** What a task's training gives back. */
export interface Learned extends Omit<Trained, 'model' | 'seconds'> {
  model: Model;
}

export async function learnMatcher(inputs: Input[], options: TrainOptions): Promise<Learned> {
  if ((options.method ?? 'field') === 'field')
    return (await import('../node/training/matcher.ts')).trainMatcher(inputs, options);
  return (await import('../node/training/train-siamese.ts')).trainSiameseMatcher(inputs, options);
}

async function trainClassifier(inputs: Input[], options: TrainOptions): Promise<Learned> {
  const settings = methodSettings(options);
  if (settings.method === 'pointnet') {
    return (await import('../published/node/train.ts')).trainPointNetClassifier(inputs, settings, options);
  }
  const random = seededRandom(options.seed);
  const { labels, basis, examples, failures } = await loadTrainingSet(inputs, settings, options, random);
  const { plans, assemble } = planClassifier(examples, basis, settings, options, random);
  const { model, validation } = assemble(labels, await trainSideBySide(examples, plans, options));
  return { model, labels, samples: examples.classes.length, validation, failures };
}

export function checkTraining(options: Omit<TrainOptions, 'out'>): void {
  const { task = 'classify', subsamples = 0 } = options;
  if (task !== 'classify' && task !== 'match')
    throw new ShapeprintError('bad-option', `--task must be classify or match, not ${task}.`);
  if (![undefined, 1, 2].includes(options.type)) throw new ShapeprintError('bad-option', '--type must be 1 or 2.');
  methodSettings(options);
  if (!(Number.isInteger(subsamples) && subsamples >= 0 && subsamples <= MAX_SUBSAMPLES)) {
    throw new ShapeprintError('bad-option', `--subsamples must be a whole number from 0 to ${MAX_SUBSAMPLES}.`);
  }
  checkHead(options);
  checkPointNet(options);
}

function checkPointNet({ method, device = 'cpu', hidden }: Omit<TrainOptions, 'out'>): void {
  const refuse = (cause: string) => new ShapeprintError('bad-option', cause);
  if (device !== 'cpu' && device !== 'gpu') throw refuse(`--device must be cpu or gpu, not ${device}.`);
  if (method !== 'pointnet' && device === 'gpu') throw refuse('only the pointnet method trains with --device gpu.');
  if (method === 'pointnet' && hidden)
    throw refuse('the pointnet method has no --hidden: its layers are as published.');
}

/** Even a lone thread is not this one, which stays free to show progress and to stop. */
async function trainSideBySide(
  examples: Examples,
  plans: NetworkPlan[],
  options: RunOptions,
): Promise<TrainedNetwork[]> {
  const { threads = availableParallelism(), signal, onProgress } = options;
  const epochsDone = new Int32Array(new SharedArrayBuffer(4));
  const task = trainNetworkTask({ examples, epochsDone }, 'training');
  const total = plans.length * plans[0].epochs;
  const report = () => onProgress?.({ stage: task.stage, done: Atomics.load(epochsDone, 0), total });
  const timer = setInterval(report, PROGRESS_MS);
  try {
    const trained = await results(mapInThreads(task, plans, threads, signal));
    report();
    return trained;
  } finally {
    clearInterval(timer);
  }
}

const trainNetworkTask = defineTask(
  import.meta.url,
  async (config: { examples: Examples; epochsDone: Int32Array }): Promise<Work<NetworkPlan, TrainedNetwork>> => {
    const { trainClassifierNetwork } = await import('../learn/classifier-network.ts');
    return (plan) => trainClassifierNetwork(config.examples, plan, () => Atomics.add(config.epochsDone, 0, 1));
  },
);
