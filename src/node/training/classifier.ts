import { availableParallelism } from 'node:os';
import type { Settings } from '../../describe/method.ts';
import { ShapeprintError } from '../../errors.ts';
import { type Random, seededRandom } from '../../geometry/random.ts';
import { asMatrix } from '../../kernels/matrix.ts';
import { type Basis, basisWidth, fitBasis, project } from '../../learn/basis.ts';
import { type HeadClassifier, runPoses } from '../../learn/classifier.ts';
import { trainClassifierNetwork } from '../../learn/classifier-network.ts';
import { type NetworkPlan, planClassifier, type TrainedNetwork } from '../../learn/classifier-plan.ts';
import { byClass, type Examples, evenCoordinates, variantOf } from '../../learn/examples.ts';
import type { Network } from '../../learn/network.ts';
import { fitNovelty, REMEMBERED_SHAPES, type Remembered } from '../../learn/novelty.ts';
import { classScores, rivalOf } from '../../learn/scores.ts';
import { sizeOf } from '../../learn/size.ts';
import { nearCopies } from '../../learn/split.ts';
import { createDescriber, methodOf, methodSettings } from '../../methods.ts';
import { type Failure, isFailure, orThrow } from '../../results.ts';
import { cachedFeatures, defaultCacheFolder, pruneCache } from '../files/feature-cache.ts';
import type { Input } from '../files/inputs.ts';
import { mapShapes, type ShapeWork } from '../threads/map-shapes.ts';
import { mapInOrder, mapInThreads, watched } from '../threads/pool.ts';
import { defineTask, type Work } from '../threads/task.ts';
import { calibrate, dataSetOf, ENOUGH_TO_ADVISE, type Member, splitByObject } from './data-set.ts';
import type { Learned, LearnOptions } from './options.ts';
import { scanOf } from './scans.ts';

/** The basis is learned from this many shapes at most, drawn evenly from all. */
const BASIS_SHAPES = 1024;
/** Two networks train side by side on two cores. Each is validated on shapes that the other learns from. */
const NETWORKS = 2;
/** A shape is remembered as it is and as its first copy, which is sparse. */
const REMEMBERED_VARIANTS = 2;
/** About 190,000 shapes with the default subsamples. */
const MAX_EXAMPLE_BYTES = 4e9;

interface Config {
  settings: Settings;
  cache: string | false;
  variants: number;
  basis?: Basis;
}

interface Described {
  member: Member;
  /** Features, or their projections once there is a basis. */
  values: Float32Array[];
}

export async function trainClassifier(inputs: Input[], options: LearnOptions): Promise<Learned> {
  const [settings, random] = [methodSettings(options), seededRandom(options.seed)];
  const { set, basis, examples } = await loadExamples(inputs, settings, options, random);
  const even = evenCoordinates(basis);
  const columns = [...even.keys()].filter((i) => even[i]);
  const { objects, folds } = splitByObject(set, NETWORKS, options, random, nearCopies(examples, columns));
  const { plans, mirrors } = planClassifier(
    examples,
    folds,
    basis,
    createDescriber(settings).arrangement,
    options,
    random,
  );
  const trained = await trainSideBySide(examples, plans, options);
  const [networks, history] = [trained.map((each) => each.network), trained.map((each) => each.history)];
  const { kept, facts } = calibrate(
    set,
    trained.flatMap((each) => each.heldOut),
    options,
  );
  if (plans[0].upright && facts.validation.samples >= ENOUGH_TO_ADVISE) {
    options.onWarning?.('These shapes share an upright direction. If new ones do too, train with --pose aligned.');
  }
  const shapes = byClass(examples, random).flatMap((group) => group.slice(0, REMEMBERED_SHAPES));
  const task = rememberTask({ examples, objects, network: networks[0], signs: plans[0].signs }, 'remembering');
  const novelty = fitNovelty(await Array.fromAsync(mapInOrder(task, shapes, options)), columns);
  const model: HeadClassifier = { ...kept, settings, basis, mirrors, networks, novelty, history };
  return { model, ...facts };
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

/** Reads the shapes twice: to learn the basis, then to describe their variants in it, which takes far less memory. */
async function loadExamples(inputs: Input[], settings: Settings, options: LearnOptions, random: Random) {
  const { cache = defaultCacheFolder() } = options;
  const describeAll = (stage: string, config: Pick<Config, 'variants' | 'basis'>) =>
    mapShapes<Described>(describeForTraining({ settings, cache, ...config }, stage), inputs, options);

  const { members, drawn, failures } = await survey(describeAll('describing', { variants: 1 }), random);
  const set = dataSetOf(members, failures);
  const { arrangement } = createDescriber(settings);
  const basis = fitBasis(drawn, arrangement, random);

  const variants = 1 + (options.subsamples ?? methodOf(settings).subsamples(members.length, settings.pose));
  const [orders, width] = [arrangement.orders.length, basisWidth(basis)];
  const bytes = 4 * members.length * variants * orders * width;
  if (bytes > MAX_EXAMPLE_BYTES) {
    const need = `${members.length} shapes with ${variants - 1} subsamples each need ${(bytes / 1e9).toFixed(1)} GB`;
    throw new ShapeprintError(
      'too-large',
      `${need}, past the limit of ${MAX_EXAMPLE_BYTES / 1e9} GB. Lower --subsamples.`,
    );
  }
  // Shared memory, so that the threads that train need no copies.
  const values = new Float32Array(new SharedArrayBuffer(bytes));
  const known = new Set(failures.map(({ error }) => error.message));
  let shape = 0;
  for await (const result of describeAll('augmenting', { variants, basis })) {
    if (isFailure(result) && known.has(result.error.message)) continue;
    const described = orThrow(result);
    if (described.member.key !== members[shape]?.key) throw changed(described.file);
    for (const [variant, rows] of described.values.entries())
      values.set(rows, (shape * variants + variant) * rows.length);
    shape++;
  }
  if (shape < members.length) throw changed(inputs[0].file);
  if (cache) pruneCache(cache);
  const examples = {
    rows: asMatrix(values, width),
    variants,
    orders,
    classes: set.classes,
    classCount: set.classCount,
  };
  return { set, basis, examples };
}

const changed = (file: string) =>
  new ShapeprintError('bad-data-set', `${file}: the data set changed while it was being read.`);

const describeForTraining = defineTask(
  import.meta.url,
  ({ settings, cache, variants, basis }: Config): ShapeWork<Described> => {
    const describer = createDescriber(settings);
    const featuresOf = cachedFeatures(describer, settings, cache);
    return (loaded) => ({
      member: { ...scanOf(loaded), size: sizeOf(loaded.shape) },
      values: featuresOf(loaded.shape, variants).map((features) =>
        basis ? project(basis, describer.arrangement, features).values : features,
      ),
    });
  },
);

/** What is known of every shape, and the features of a reservoir sample. */
async function survey(results: AsyncIterable<Described | Failure>, random: Random) {
  const [members, drawn, failures]: [Member[], Float32Array[], Failure[]] = [[], [], []];
  for await (const result of results) {
    if (isFailure(result)) failures.push(result);
    else {
      const seen = members.push(result.member);
      const place = seen <= BASIS_SHAPES ? seen - 1 : Math.floor(random() * seen);
      if (place < BASIS_SHAPES) [drawn[place]] = result.values;
    }
  }
  return { members, drawn, failures };
}
