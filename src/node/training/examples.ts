// From labelled files to the rows that a classifier's networks learn from.
import { KEY_POINT_BYTES } from '../../describe/key-points.ts';
import type { Features, Settings } from '../../describe/method.ts';
import { ShapeprintError } from '../../errors.ts';
import { keyOf } from '../../gallery/key.ts';
import { type Random, seededRandom } from '../../geometry/random.ts';
import type { Shape } from '../../geometry/shape.ts';
import { asMatrix } from '../../kernels/matrix.ts';
import { type Basis, basisWidth, fitBasis, project } from '../../learn/basis.ts';
import type { Examples } from '../../learn/examples.ts';
import { sizeOf } from '../../learn/size.ts';
import { VIEWS_VERSION, viewerOf } from '../../learn/views.ts';
import { createDescriber, methodOf } from '../../methods.ts';
import { type Failure, isFailure, orThrow } from '../../results.ts';
import { cachedFeatures, defaultCacheFolder, pruneCache } from '../files/feature-cache.ts';
import type { Input } from '../files/inputs.ts';
import { mapShapes, type ShapeWork } from '../threads/map-shapes.ts';
import { defineTask } from '../threads/task.ts';
import { dataSetOf, type Member } from './data-set.ts';
import type { LearnOptions } from './options.ts';
import { scanOf } from './scans.ts';

/** The basis is learned from this many shapes or views at most, drawn evenly from all. */
const BASIS_SHAPES = 1024;
/** About 190,000 shapes with the default subsamples. */
const MAX_EXAMPLE_BYTES = 4e9;
/** Beyond those of the shapes themselves, key points are kept for as many variants as fit in this. */
const KEY_POINT_BUDGET = 3.2e8;
/** Each shape gets its share of `all` views, within these bounds. */
const VIEWS = { all: 16000, fewest: 8, most: 256 };

interface Config extends Pick<LearnOptions, 'views'> {
  settings: Settings;
  cache: string | false;
  count: number;
  basis?: Basis;
}

interface Described {
  member: Member;
  /** For each variant or view: its features, or their projections once there is a basis. */
  values: Float32Array[];
  /** Only once there is a basis. */
  keyPoints: Int8Array[];
  /** Each view's size, as a share of the whole shape's. */
  shares: number[];
}

/**
 * Reads the shapes twice: to learn the basis, then to describe their variants in it, which takes far less memory.
 * With `views`, each view stands in the data set as a shape of its own.
 */
export async function loadExamples(inputs: Input[], settings: Settings, options: LearnOptions, random: Random) {
  const { cache = defaultCacheFolder(), views, subsamples } = options;
  const describeAll = (stage: string, count: number, basis?: Basis) =>
    mapShapes<Described>(describeTask({ settings, cache, views, count, basis }, stage), inputs, options);
  const viewsFor = (shapes: number) =>
    subsamples ?? Math.max(VIEWS.fewest, Math.min(VIEWS.most, Math.round(VIEWS.all / shapes)));

  const surveyed = views ? Math.min(viewsFor(inputs.length), Math.ceil(BASIS_SHAPES / inputs.length)) : 1;
  const { members, drawn, failures } = await survey(describeAll('describing', surveyed), random);
  const set = dataSetOf(members, failures, views);
  const { arrangement, withKeyPoints } = createDescriber(settings);
  const basis = fitBasis(drawn, arrangement, random);

  const count = views
    ? viewsFor(members.length)
    : 1 + (subsamples ?? methodOf(settings).subsamples(members.length, settings.pose));
  const [orders, width] = [arrangement.orders.length, basisWidth(basis)];
  const bytes = 4 * members.length * count * orders * width;
  const affordable = Math.max(1, Math.floor(KEY_POINT_BUDGET / members.length / KEY_POINT_BYTES));
  const detailed = !withKeyPoints ? 0 : views ? count : Math.min(count, affordable);
  const keyBytes = members.length * detailed * KEY_POINT_BYTES;
  const counted = bytes + (views ? keyBytes : 0);
  if (counted > MAX_EXAMPLE_BYTES) {
    const need = `${members.length} shapes with ${count} descriptors each need ${(counted / 1e9).toFixed(1)} GB`;
    throw new ShapeprintError(
      'too-large',
      `${need}, past the limit of ${MAX_EXAMPLE_BYTES / 1e9} GB. Lower --subsamples.`,
    );
  }
  // Shared memory, so that the threads that train need no copies.
  const values = new Float32Array(new SharedArrayBuffer(bytes));
  const keyPoints = new Int8Array(new SharedArrayBuffer(keyBytes));
  const known = new Set(failures.map(({ error }) => error.message));
  const shares: number[][] = [];
  for await (const result of describeAll('augmenting', count, basis)) {
    if (isFailure(result) && known.has(result.error.message)) continue;
    const [described, shape] = [orThrow(result), shares.length];
    if (described.member.key !== members[shape]?.key) throw changed(described.file);
    for (const [i, rows] of described.values.entries()) values.set(rows, (shape * count + i) * rows.length);
    for (const [i, rows] of described.keyPoints.slice(0, detailed).entries())
      keyPoints.set(rows, (shape * detailed + i) * KEY_POINT_BYTES);
    shares.push(described.shares);
  }
  if (shares.length < members.length) throw changed(inputs[0].file);
  if (cache) pruneCache(cache);
  const shown = views ? dataSetOf(asViews(members, shares), failures) : set;
  const { classes, classCount } = shown;
  const examples: Examples = {
    rows: asMatrix(values, width),
    variants: views ? 1 : count,
    orders,
    classes,
    classCount,
    keyPoints: withKeyPoints && { values: keyPoints, variants: views ? 1 : detailed },
  };
  return { set: shown, basis, examples, samples: members.length };
}

/** A class of one object is validated on other views of it. In any other class, an object's views stay together. */
function asViews(members: Member[], shares: number[][]): Member[] {
  const byLabel = Map.groupBy(members, ({ id }) => id);
  const objectOf = ({ input, key }: Member) => input.object ?? key;
  return members.flatMap((member, shape) => {
    const { input, key, id, size } = member;
    const isAlone = byLabel.get(id)?.every((other) => objectOf(other) === objectOf(member));
    return shares[shape].map((share, view) => ({
      ...member,
      ...(isAlone && { key: `${key} ${view}`, input: { ...input, object: undefined } }),
      size: { ...size, radius: size.radius * share },
    }));
  });
}

const changed = (file: string) =>
  new ShapeprintError('bad-data-set', `${file}: the data set changed while it was being read.`);

const describeTask = defineTask(
  import.meta.url,
  ({ settings, cache, views, count, basis }: Config): ShapeWork<Described> => {
    const { features, withKeyPoints, arrangement } = createDescriber(settings);
    const describe =
      withKeyPoints ?? ((shape: Shape, variant?: number): Features => ({ values: features(shape, variant) }));
    const keyBytes = withKeyPoints ? KEY_POINT_BYTES : 0;
    const { length } = arrangement.orders[0];
    /** A view's share of the whole size follows its features, so that the cache keeps it too. */
    function describeViews(shape: Shape) {
      const [viewOf, { radius }, seed] = [
        viewerOf(shape),
        sizeOf(shape),
        Number.parseInt(keyOf(shape).slice(0, 8), 16),
      ];
      return (variant: number) => {
        const [view, values] = [viewOf(seededRandom(seed + variant)), new Float32Array(length + 1)];
        const described = describe(view);
        values.set(described.values);
        return { ...described, values: values.fill(sizeOf(view).radius / radius, length) };
      };
    }
    const featuresOf = views
      ? cachedFeatures(describeViews, { length: length + 1, keyBytes }, { ...settings, views: VIEWS_VERSION }, cache)
      : cachedFeatures((shape) => describe.bind(null, shape), { length, keyBytes }, settings, cache);
    return (loaded) => {
      const all = featuresOf(loaded.shape, count);
      return {
        member: { ...scanOf(loaded), size: sizeOf(loaded.shape) },
        values: all.map(({ values }) => (basis ? project(basis, arrangement, values).values : values)),
        keyPoints: basis ? all.flatMap(({ keyPoints }) => keyPoints ?? []) : [],
        shares: views ? all.map(({ values }) => values[length]) : [],
      };
    };
  },
);

/** What is known of every shape, and a reservoir sample of the features. */
async function survey(results: AsyncIterable<Described | Failure>, random: Random) {
  const [members, drawn, failures]: [Member[], Float32Array[], Failure[]] = [[], [], []];
  let seen = 0;
  for await (const result of results) {
    if (isFailure(result)) {
      failures.push(result);
      continue;
    }
    members.push(result.member);
    for (const values of result.values) {
      const place = ++seen <= BASIS_SHAPES ? seen - 1 : Math.floor(random() * seen);
      if (place < BASIS_SHAPES) drawn[place] = values;
    }
  }
  return { members, drawn, failures };
}
