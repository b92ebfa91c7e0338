import { availableParallelism } from 'node:os';
import type { Settings } from '../../describe/method.ts';
import { ShapeprintError } from '../../errors.ts';
import { type Random, seededRandom } from '../../geometry/random.ts';
import { asMatrix } from '../../kernels/matrix.ts';
import { type Basis, basisWidth, fitBasis, project } from '../../learn/basis.ts';
import type { HeadClassifier } from '../../learn/classifier.ts';
import { trainClassifierNetwork } from '../../learn/classifier-network.ts';
import {
  calibrateClassifier,
  type NetworkPlan,
  planClassifier,
  type TrainedNetwork,
} from '../../learn/classifier-plan.ts';
import { type Examples, evenCoordinates } from '../../learn/examples.ts';
import { createDescriber, methodOf, methodSettings } from '../../methods.ts';
import { type Failure, isFailure, orThrow } from '../../results.ts';
import { cachedFeatures, defaultCacheFolder, pruneCache } from '../files/feature-cache.ts';
import type { Input } from '../files/inputs.ts';
import { labelOf } from '../files/labels.ts';
import { mapShapes, type ShapeWork } from '../threads/map-shapes.ts';
import { mapInThreads, watched } from '../threads/pool.ts';
import { defineTask, type Work } from '../threads/task.ts';
import type { Learned, LearnOptions } from './options.ts';

/** The basis is learned from this many shapes at most, drawn evenly from all. */
const BASIS_SHAPES = 1024;
/** One to learn from while the other validates. */
const FEWEST_IN_CLASS = 2;
/** About 190,000 shapes with the default subsamples. */
const MAX_EXAMPLE_BYTES = 4e9;

interface Config {
  settings: Settings;
  cache: string | false;
  variants: number;
  basis?: Basis;
}

interface Described {
  label: string;
  /** Features, or their projections once there is a basis. */
  values: Float32Array[];
}

export async function trainClassifier(inputs: Input[], options: LearnOptions): Promise<Learned> {
  const [settings, random] = [methodSettings(options), seededRandom(options.seed)];
  const { labels, basis, examples, failures } = await loadExamples(inputs, settings, options, random);
  const { plans, mirrors } = planClassifier(examples, basis, createDescriber(settings).arrangement, options, random);
  const trained = await trainSideBySide(examples, plans, options);
  const heldOut = trained.flatMap((each) => each.heldOut);
  const [fitted, validation] = calibrateClassifier(heldOut, examples, evenCoordinates(basis), random);
  const [networks, history] = [trained.map((each) => each.network), trained.map((each) => each.history)];
  const model: HeadClassifier = { task: 'classify', settings, labels, basis, mirrors, networks, ...fitted, history };
  return { model, labels, samples: examples.classes.length, validation, failures };
}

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

  const { names, drawn, failures } = await survey(describeAll('describing', { variants: 1 }), random);
  const { labels, classes } = classesOf(names, failures);
  const { arrangement } = createDescriber(settings);
  const basis = fitBasis(drawn, arrangement, random);

  const variants = 1 + (options.subsamples ?? methodOf(settings).subsamples(names.length, settings.pose));
  const [orders, width] = [arrangement.orders.length, basisWidth(basis)];
  const bytes = 4 * names.length * variants * orders * width;
  if (bytes > MAX_EXAMPLE_BYTES) {
    const need = `${names.length} shapes with ${variants - 1} subsamples each need ${(bytes / 1e9).toFixed(1)} GB`;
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
    if (described.label !== names[shape]) throw changed(described.file);
    for (const [variant, rows] of described.values.entries())
      values.set(rows, (shape * variants + variant) * rows.length);
    shape++;
  }
  if (shape < names.length) throw changed(inputs[0].file);
  if (cache) pruneCache(cache);
  const examples = { rows: asMatrix(values, width), variants, orders, classes, classCount: labels.length };
  return { labels, basis, examples, failures };
}

const changed = (file: string) =>
  new ShapeprintError('bad-data-set', `${file}: the data set changed while it was being read.`);

const describeForTraining = defineTask(
  import.meta.url,
  ({ settings, cache, variants, basis }: Config): ShapeWork<Described> => {
    const describer = createDescriber(settings);
    const featuresOf = cachedFeatures(describer, settings, cache);
    return ({ shape, input }) => ({
      label: labelOf(input, shape),
      values: featuresOf(shape, variants).map((features) =>
        basis ? project(basis, describer.arrangement, features).values : features,
      ),
    });
  },
);

/** Every shape's label, and the features of a reservoir sample. */
async function survey(results: AsyncIterable<Described | Failure>, random: Random) {
  const [names, drawn, failures]: [string[], Float32Array[], Failure[]] = [[], [], []];
  for await (const result of results) {
    if (isFailure(result)) failures.push(result);
    else {
      const seen = names.push(result.label);
      const place = seen <= BASIS_SHAPES ? seen - 1 : Math.floor(random() * seen);
      if (place < BASIS_SHAPES) [drawn[place]] = result.values;
    }
  }
  return { names, drawn, failures };
}

/** The labels in order, and each shape's place among them. */
export function classesOf(names: string[], failures: Failure[]) {
  if (names.length === 0 && failures.length > 0) orThrow(failures[0]);
  const counts = Map.groupBy(names, (name) => name);
  const unread =
    failures.length > 0 ? ` ${failures.length} could not be used, such as ${failures[0].error.message}` : '';
  const scarce = [...counts].find(([, { length }]) => length < FEWEST_IN_CLASS);
  if (counts.size < 2 || scarce) {
    const found = scarce
      ? `the class "${scarce[0]}" has only one shape`
      : `there is ${counts.size ? 'only one' : 'no'} class`;
    const advice =
      'Training needs two or more classes of two or more shapes: give each class a folder, or use --labels.';
    throw new ShapeprintError('bad-data-set', `${found}. ${advice}${unread}`);
  }
  const labels = [...counts.keys()].sort();
  return { labels, classes: names.map((name) => labels.indexOf(name)) };
}
