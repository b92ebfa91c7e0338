import { availableParallelism } from 'node:os';
import { seededRandom } from '../../geometry/random.ts';
import { type HeadClassifier, judge } from '../../learn/classifier.ts';
import { trainFold } from '../../learn/classifier-network.ts';
import { type NetworkPlan, planClassifier, type TrainedFold } from '../../learn/classifier-plan.ts';
import { byClass, type Examples, evenCoordinates, keyPointsAt, variantOf } from '../../learn/examples.ts';
import { fitNovelty, REMEMBERED_SHAPES, type Remembered } from '../../learn/novelty.ts';
import { rivalOf } from '../../learn/scores.ts';
import { nearCopies } from '../../learn/split.ts';
import { createDescriber, methodSettings } from '../../methods.ts';
import type { Input } from '../files/inputs.ts';
import { mapInOrder, mapInThreads, watched } from '../threads/pool.ts';
import { defineTask, type Work } from '../threads/task.ts';
import { calibrate, ENOUGH_TO_ADVISE, splitByObject } from './data-set.ts';
import { loadExamples } from './examples.ts';
import type { Learned, LearnOptions } from './options.ts';

/** Two folds train side by side on two cores. Each is validated on shapes that the other learns from. */
const FOLDS = 2;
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
  const { objects, folds } = splitByObject(set, FOLDS, options, random, views ? [] : nearCopies(examples, columns));
  const { all, fewestEpochs, mostEpochs } = SHOWN_VIEWS;
  const epochs =
    options.epochs ??
    (views ? Math.max(fewestEpochs, Math.min(mostEpochs, Math.round(all / set.members.length))) : undefined);
  const plans = planClassifier(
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
  const task = rememberTask({ examples, objects, trained: trained[0], plan: plans[0] }, 'remembering');
  const novelty = fitNovelty(await Array.fromAsync(mapInOrder(task, shapes, options)), columns);
  const [{ mirrors }] = plans;
  const pointNetworks = examples.keyPoints && trained.flatMap((each) => each.pointNetwork ?? []);
  const model: HeadClassifier = { ...kept, views, settings, basis, mirrors, networks, pointNetworks, novelty, history };
  return { model, ...facts, samples };
}

const rememberTask = defineTask(
  import.meta.url,
  ({
    examples,
    objects,
    trained,
    plan,
  }: {
    examples: Examples;
    objects: number[];
    trained: TrainedFold;
    plan: NetworkPlan;
  }) =>
    (shape: number): Remembered => {
      const [label, length] = [
        examples.classes[shape],
        Math.min(REMEMBERED_VARIANTS, (examples.keyPoints ?? examples).variants),
      ];
      const runs = Array.from({ length }, (_, variant) =>
        judge(
          trained.network,
          trained.pointNetwork,
          { projected: variantOf(examples, shape, variant), keyPoints: keyPointsAt(examples, shape, variant) },
          plan,
        ),
      );
      const [{ scores, doubt }, evidence] = [runs[0], runs.map((run) => run.evidence)];
      return { label, object: objects[shape], rival: rivalOf(scores, label), doubt, evidence };
    },
);

/** Even a lone thread is not this one, which stays free to show progress and to stop. */
function trainSideBySide(examples: Examples, plans: NetworkPlan[], options: LearnOptions) {
  const epochsDone = new Int32Array(new SharedArrayBuffer(4));
  const { threads = availableParallelism(), signal } = options;
  const [task, total] = [
    networkTask({ examples, epochsDone }, 'training'),
    plans.length * plans[0].epochs * (examples.keyPoints ? 2 : 1),
  ];
  const trained = Array.fromAsync(mapInThreads(task, plans, threads, signal));
  return watched(trained, options, () => ({ stage: task.stage, done: Atomics.load(epochsDone, 0), total }));
}

const networkTask = defineTask(
  import.meta.url,
  (config: { examples: Examples; epochsDone: Int32Array }): Work<NetworkPlan, TrainedFold> =>
    (plan) =>
      trainFold(config.examples, plan, () => Atomics.add(config.epochsDone, 0, 1)),
);
