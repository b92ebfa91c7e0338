import type { Settings } from '../../describe/method.ts';
import { ShapeprintError } from '../../errors.ts';
import type { Random } from '../../geometry/random.ts';
import { asMatrix } from '../../kernels/matrix.ts';
import { type Basis, basisWidth, fitBasis, project } from '../../learn/basis.ts';
import type { Examples } from '../../learn/examples.ts';
import { createDescriber, defaultSubsamples } from '../../methods.ts';
import { type Failure, isFailure, orThrow } from '../../results.ts';
import { cachedFeatures, defaultCacheFolder, pruneCache } from '../files/feature-cache.ts';
import type { Input } from '../files/inputs.ts';
import { labelOf } from '../files/labels.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../threads/map-shapes.ts';
import { defineTask } from '../threads/task.ts';

/** The basis is learned from this many shapes at most, drawn evenly from all. */
const BASIS_SHAPES = 1024;
/** One to learn from while the other validates. */
const FEWEST_IN_CLASS = 2;
/** About 190,000 shapes with the default subsamples. */
const MAX_EXAMPLE_BYTES = 4e9;

export interface TrainingSetOptions extends ShapeOptions {
  /** Disturbed copies of each shape to train on, beside the shape itself. The method sets the default. */
  subsamples?: number;
  /** The folder for descriptors, or false for none. By default it is in the user's cache folder. */
  cache?: string | false;
}

export interface TrainingSet {
  labels: string[];
  basis: Basis;
  examples: Examples;
  /** The files that could not be used. */
  failures: Failure[];
}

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

/** Reads the shapes twice: to learn the basis, then to describe their variants in it, which takes far less memory. */
export async function loadTrainingSet(
  inputs: Input[],
  settings: Settings,
  options: TrainingSetOptions,
  random: Random,
): Promise<TrainingSet> {
  const { cache = defaultCacheFolder() } = options;
  const describeAll = (stage: string, config: Pick<Config, 'variants' | 'basis'>) =>
    mapShapes<Described>(describeForTraining({ settings, cache, ...config }, stage), inputs, options);

  const { names, drawn, failures } = await survey(describeAll('describing', { variants: 1 }), random);
  const labels = checkedLabels(names, failures);
  const { arrangement } = createDescriber(settings);
  const basis = fitBasis(drawn, arrangement, random);

  const variants = 1 + (options.subsamples ?? defaultSubsamples(settings, names.length));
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
  const classOf = new Map(labels.map((label, i) => [label, i]));
  const classes = names.map((name) => classOf.get(name) as number);
  return {
    labels,
    basis,
    failures,
    examples: {
      rows: asMatrix(values, width),
      variants,
      orders,
      classes,
      classCount: labels.length,
      noise: arrangement.noise,
    },
  };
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

export function checkedLabels(names: string[], failures: Failure[]): string[] {
  if (names.length === 0 && failures.length > 0) orThrow(failures[0]);
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  const unread =
    failures.length > 0 ? ` ${failures.length} could not be used, such as ${failures[0].error.message}` : '';
  const scarce = [...counts].find(([, count]) => count < FEWEST_IN_CLASS);
  if (counts.size < 2 || scarce) {
    const found = scarce
      ? `the class "${scarce[0]}" has only one shape`
      : `there is ${counts.size ? 'only one' : 'no'} class`;
    const advice =
      'Training needs two or more classes of two or more shapes: give each class a folder, or use --labels.';
    throw new ShapeprintError('bad-data-set', `${found}. ${advice}${unread}`);
  }
  return [...counts.keys()].sort();
}
