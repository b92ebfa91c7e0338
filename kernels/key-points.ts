// Two dense layers on each point of a cloud, pooled over the points. Both are `width` wide, a multiple of four.
// Clouds are taken one at a time, so that their rows stay in the cache.
import { addProduct, multiplyMatrices } from './matrix';

function denseRows(
  inputs: usize,
  rows: i32,
  depth: i32,
  weights: usize,
  biases: usize,
  width: i32,
  sums: usize,
  work: usize,
): void {
  for (let row = sums; row < sums + 4 * rows * width; row += 4 * width) {
    for (let j = 0; j < 4 * width; j += 16) v128.store(row + j, v128.load(biases + j));
  }
  addProduct(inputs, depth, 1, weights, width, 1, rows, depth, width, sums, work);
}

/** `pooled` gets, for each cloud, every channel's largest sum and then its mean after a ReLU. */
export function encodeKeyPoints(
  points: usize,
  clouds: i32,
  count: i32,
  depth: i32,
  width: i32,
  firstWeights: usize,
  firstBiases: usize,
  secondWeights: usize,
  secondBiases: usize,
  hidden: usize,
  sums: usize,
  pooled: usize,
  work: usize,
): void {
  const step = 4 * width;
  const size = count * step;
  const zero = f32x4.splat(0);
  for (let cloud = 0; cloud < clouds; cloud++) {
    denseRows(points, count, depth, firstWeights, firstBiases, width, hidden, work);
    for (let at = hidden; at < hidden + size; at += 16) v128.store(at, f32x4.pmax(zero, v128.load(at)));
    denseRows(hidden, count, width, secondWeights, secondBiases, width, sums, work);
    for (let j = 0; j < step; j += 16) {
      let largest = v128.load(sums + j);
      let total = zero;
      for (let at = sums + j; at < sums + size; at += step) {
        largest = f32x4.pmax(largest, v128.load(at));
        total = f32x4.add(total, f32x4.pmax(zero, v128.load(at)));
      }
      v128.store(pooled + j, largest);
      v128.store(pooled + step + j, f32x4.div(total, f32x4.splat(f32(count))));
    }
    points += 4 * count * depth;
    hidden += size;
    sums += size;
    pooled += 2 * step;
  }
}

/** Adds the slopes of both layers to the four arrays that are given for them. It overwrites `sums`. */
export function encodeKeyPointsBack(
  points: usize,
  clouds: i32,
  count: i32,
  depth: i32,
  width: i32,
  secondWeights: usize,
  hidden: usize,
  sums: usize,
  pooled: usize,
  slopes: usize,
  ofFirstWeights: usize,
  ofFirstBiases: usize,
  ofSecondWeights: usize,
  ofSecondBiases: usize,
  ofHidden: usize,
  work: usize,
): void {
  const step = 4 * width;
  const size = count * step;
  const zero = f32x4.splat(0);
  for (let cloud = 0; cloud < clouds; cloud++) {
    for (let j = 0; j < step; j += 16) {
      const largest = v128.load(pooled + j);
      const ofMean = f32x4.div(v128.load(slopes + step + j), f32x4.splat(f32(count)));
      let ofLargest = v128.load(slopes + j);
      let total = v128.load(ofSecondBiases + j);
      for (let at = sums + j; at < sums + size; at += step) {
        const wins = f32x4.eq(v128.load(at), largest);
        const slope = f32x4.add(v128.and(ofLargest, wins), v128.and(ofMean, f32x4.gt(v128.load(at), zero)));
        // Of points that tie, only the first wins.
        ofLargest = v128.andnot(ofLargest, wins);
        total = f32x4.add(total, slope);
        v128.store(at, slope);
      }
      v128.store(ofSecondBiases + j, total);
    }
    addProduct(hidden, 1, width, sums, width, 1, width, count, width, ofSecondWeights, work);
    multiplyMatrices(sums, width, 1, secondWeights, 1, width, count, width, width, ofHidden, work);
    for (let j = 0; j < step; j += 16) {
      let total = v128.load(ofFirstBiases + j);
      for (let at = j; at < size; at += step) {
        const slope = v128.and(v128.load(ofHidden + at), f32x4.gt(v128.load(hidden + at), zero));
        total = f32x4.add(total, slope);
        v128.store(ofHidden + at, slope);
      }
      v128.store(ofFirstBiases + j, total);
    }
    addProduct(points, 1, depth, ofHidden, width, 1, depth, count, width, ofFirstWeights, work);
    points += 4 * count * depth;
    hidden += size;
    sums += size;
    pooled += 2 * step;
    slopes += 2 * step;
  }
}
