import { availableParallelism } from 'node:os';
import { seededRandom } from '../../geometry/random.ts';
import { type HeadClassifier, runPoses } from '../../learn/classifier.ts';
import { trainClassifierNetwork } from '../../learn/classifier-network.ts';
import { type NetworkPlan, planClassifier, type TrainedNetwork } from '../../learn/classifier-plan.ts';
import { byClass, type Examples, evenCoordinates, variantOf } from '../../learn/examples.ts';
import type { Network } from '../../learn/network.ts';
import { fitNovelty, REMEMBERED_SHAPES, type Remembered } from '../../learn/novelty.ts';
import { classScores, rivalOf } from '../../learn/scores.ts';
import { nearCopies } from '../../learn/split.ts';
import { createDescriber, methodSettings } from '../../methods.ts';
import type { Input } from '../files/inputs.ts';
import { mapInOrder, mapInThreads, watched } from '../threads/pool.ts';
import { defineTask, type Work } from '../threads/task.ts';
import { calibrate, ENOUGH_TO_ADVISE, splitByObject } from './data-set.ts';
import { loadExamples } from './examples.ts';
import type { Learned, LearnOptions } from './options.ts';

/** Two networks train side by side on two cores. Each is validated on shapes that the other learns from. */
const NETWORKS = 2;
/** A shape is remembered as it is and as its first copy, which is sparse. */
const REMEMBERED_VARIANTS = 2;
/** Views are many and alike, so by default they get the epochs that show about this many. */
const SHOWN_VIEWS = { all: 200_000, fewestEpochs: 8, mostEpochs: 40 };

export async function trainClassifier(inputs: Input[], options: LearnOptions): Promise<Learned> {
  const [settings, random] = [methodSettings(options), seededRandom(options.seed)];
  const { set, basis, examples, samples } = await loadExamples(inputs, settings, options, random);
  const even = evenCoordinates(basis);
  const columns = [...even.keys()].filter((i) => even[i]);
  const { views } = options;
  const { objects, folds } = splitByObject(set, NETWORKS, options, random, views ? [] : nearCopies(examples, columns));
  const { all, fewestEpochs, mostEpochs } = SHOWN_VIEWS;
  const epochs =
    options.epochs ??
    (views ? Math.max(fewestEpochs, Math.min(mostEpochs, Math.round(all / set.members.length))) : undefined);
  const { plans, mirrors } = planClassifier(
    examples,
    folds,
    basis,
    createDescriber(settings).arrangement,
    { ...options, epochs },
    random,
  );
  const trained = await trainSideBySide(examples, plans, options);
  const [networks, history] = [trained.map((each) => each.network), trained.map((each) => each.history)];
  const { kept, facts } = calibrate(
    set,
    trained.flatMap((each) => each.heldOut),
    options,
  );
  if (!views && plans[0].upright && facts.validation.samples >= ENOUGH_TO_ADVISE) {
    options.onWarning?.('These shapes share an upright direction. If new ones do too, train with --pose aligned.');
  }
  const shapes = byClass(examples, random).flatMap((group) => group.slice(0, REMEMBERED_SHAPES));
  const task = rememberTask({ examples, objects, network: networks[0], signs: plans[0].signs }, 'remembering');
  const novelty = fitNovelty(await Array.fromAsync(mapInOrder(task, shapes, options)), columns);
  const model: HeadClassifier = { ...kept, views, settings, basis, mirrors, networks, novelty, history };
  return { model, ...facts, samples };
}

const rememberTask = defineTask(
  import.meta.url,
  ({
    examples,
    objects,
    network,
    signs,
  }: {
    examples: Examples;
    objects: number[];
    network: Network;
    signs: Float32Array[];
  }) =>
    (shape: number): Remembered => {
      const [label, length] = [examples.classes[shape], Math.min(REMEMBERED_VARIANTS, examples.variants)];
      const runs = Array.from({ length }, (_, variant) =>
        runPoses(network, variantOf(examples, shape, variant), signs),
      );
      const rival = rivalOf(classScores(runs[0].logits), label);
      return { label, object: objects[shape], rival, evidence: runs.map(({ evidence }) => evidence) };
    },
);

/** Even a lone thread is not this one, which stays free to show progress and to stop. */
function trainSideBySide(examples: Examples, plans: NetworkPlan[], options: LearnOptions) {
  const epochsDone = new Int32Array(new SharedArrayBuffer(4));
  const { threads = availableParallelism(), signal } = options;
  const [task, total] = [networkTask({ examples, epochsDone }, 'training'), plans.length * plans[0].epochs];
  const trained = Array.fromAsync(mapInThreads(task, plans, threads, signal));
  return watched(trained, options, () => ({ stage: task.stage, done: Atomics.load(epochsDone, 0), total }));
}

const networkTask = defineTask(
  import.meta.url,
  (config: { examples: Examples; epochsDone: Int32Array }): Work<NetworkPlan, TrainedNetwork> =>
    (plan) =>
      trainClassifierNetwork(config.examples, plan, () => Atomics.add(config.epochsDone, 0, 1)),
);
