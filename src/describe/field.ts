import { gaussian } from '../geometry/random.ts';
import { MIN_POINTS } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';
import { BOX_FIELDS, type Box, boxRound, sampleBoxFields } from './box-fields.ts';
import { evenPoints, randomPoints, surfacePoints, variantRandom } from './cloud.ts';
import { ALL_MIRRORS, AXIS_ORDERS, blockLength, reordering, splitByParity } from './cube-symmetry.ts';
import { HISTOGRAM_LENGTH, histograms } from './histograms.ts';
import { keyPointsOf } from './key-points.ts';
import type { Arrangement, Method } from './method.ts';
import { measureNeighbourhoods } from './neighbourhoods.ts';

const BLOCK_LENGTH = blockLength(BOX_FIELDS);
const FIELDS_LENGTH = 8 * BLOCK_LENGTH;

/** Directions that a classifier keeps: of the part that no mirroring changes, of each other part, of the histograms. */
const KEPT = { even: 80, odd: 24, histograms: 40 };
/** Weak directions are mostly sampling noise, so they are raised only a little. */
const WHITENING = 0.4;
const TRAINING_NOISE = 0.35;
/** The histograms' weight beside the fields, in a classifier's features and in the vector for search. */
const HISTOGRAM_WEIGHT = { features: 0.5, vector: 2 };

/** Variants are drawn from a cloud this many times the usual size, so that they are as uneven as random samples. */
const POOL_FACTOR = 8;
/** Points in each variant in turn, as a share of the usual number, and its noise in root mean square radii. */
const VARIANTS = [
  { share: 1 / 4, noise: 0 },
  { share: 1, noise: 0.018 },
  { share: 1 / 4, noise: 0 },
  { share: 2, noise: 0 },
  { share: 1 / 4, noise: 0.01 },
  { share: 1 / 2, noise: 0 },
];
/** A variant keeps at most this share of a small cloud, or it would be the cloud again. */
const MOST_KEPT = 0.8;
/** Small data sets get more variants, up to about this many descriptors in all. */
const DESCRIPTOR_BUDGET = 24000;
const [FEWEST_VARIANTS, MOST_VARIANTS] = [2, 12];

function disturbed(shape: Shape, points: number, variant: number): Shape {
  const pool = surfacePoints(shape, POOL_FACTOR * points);
  const random = variantRandom(pool, variant);
  const { share, noise } = VARIANTS[(variant - 1) % VARIANTS.length];
  const count = Math.max(MIN_POINTS, Math.floor(Math.min(share * points, (MOST_KEPT * pool.length) / 3)));
  const positions = randomPoints(pool, count, random);
  return { positions: noise ? positions.map((value) => value + noise * gaussian(random)) : positions };
}

function featuresOf(box: Box): Float32Array {
  const values = new Float32Array(FIELDS_LENGTH + HISTOGRAM_LENGTH);
  splitByParity(BOX_FIELDS, sampleBoxFields(box), values);
  values.set(
    histograms(box).map((root) => root * HISTOGRAM_WEIGHT.features),
    FIELDS_LENGTH,
  );
  return values;
}

function fieldArrangement(): Arrangement {
  const parts = ALL_MIRRORS.map((oddAxes) => ({
    length: BLOCK_LENGTH,
    kept: oddAxes ? KEPT.odd : KEPT.even,
    oddAxes,
  }));
  const unmoved = Array.from({ length: HISTOGRAM_LENGTH }, (_, i) => FIELDS_LENGTH + i);
  return {
    blocks: [...parts, { length: HISTOGRAM_LENGTH, kept: KEPT.histograms, oddAxes: 0 }],
    orders: AXIS_ORDERS.map((order) => Uint32Array.from([...reordering(BOX_FIELDS, order), ...unmoved])),
    whitening: WHITENING,
    noise: TRAINING_NOISE,
  };
}

/** A vector that no pose changes: the histograms, and the strength of each set of numbers that poses exchange. */
function poseFree(features: Float32Array, { orders }: Arrangement): Float32Array {
  const vector = Array.from(
    features.subarray(FIELDS_LENGTH),
    (value) => (value * HISTOGRAM_WEIGHT.vector) / HISTOGRAM_WEIGHT.features,
  );
  for (let i = 0; i < FIELDS_LENGTH; i++) {
    let [squares, first] = [0, i];
    for (const order of orders) {
      squares += features[order[i]] ** 2;
      first = Math.min(first, order[i]);
    }
    if (first === i) vector.push(Math.sqrt(squares));
  }
  const length = Math.hypot(...vector);
  return Float32Array.from(vector, (value) => value / length);
}

export const field: Method = {
  name: 'field',
  version: 2,
  defaults: { points: 1024 },
  subsamples: (shapes) => Math.max(FEWEST_VARIANTS, Math.min(MOST_VARIANTS, Math.round(DESCRIPTOR_BUDGET / shapes))),
  create({ points, pose }) {
    const arrangement = fieldArrangement();
    const boxOf = (shape: Shape, variant = 0): Box =>
      boxRound(measureNeighbourhoods(evenPoints(variant ? disturbed(shape, points, variant) : shape, points), pose));
    const features = (shape: Shape, variant?: number): Float32Array => featuresOf(boxOf(shape, variant));
    return {
      vector: (shape) => (pose === 'any' ? poseFree(features(shape), arrangement) : features(shape)),
      features,
      withKeyPoints(shape, variant) {
        const box = boxOf(shape, variant);
        return { values: featuresOf(box), keyPoints: keyPointsOf(box) };
      },
      arrangement: pose === 'any' ? arrangement : { ...arrangement, orders: arrangement.orders.slice(0, 1) },
    };
  },
};
