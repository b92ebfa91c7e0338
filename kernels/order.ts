// The spatial order that a tree is built over. It sorts records: a point's x, y and z, and its index.
import { FAR, LEAF_POINTS } from './tree';
import { times } from './vector';

/** A longer run of records is cut at a value drawn from a sample of it. */
const SAMPLED_FROM = 512;
const MAX_SAMPLES = 256;
const PIVOT_REACH: f32 = 0.88;
/** 2³² over the golden ratio. */
const GOLDEN_STEP: u32 = 0x9e3779b9;
/** A run this long for its width gives rounder parts in quarters than in halves. */
const QUARTERED_FROM: f32 = 1.4;
const MAX_BUCKETS = 256;

const samples = memory.data(16 * MAX_SAMPLES, 16);
const bucketEnds = memory.data(4 * MAX_BUCKETS, 16);

function keyAt(records: usize, i: i32): f32 {
  return load<f32>(records + 16 * i);
}

function middleOfThree(keys: usize, low: i32, high: i32): f32 {
  const a = keyAt(keys, low);
  const b = keyAt(keys, (low + high) >> 1);
  return max(min(a, b), min(max(a, b), keyAt(keys, high - 1)));
}

/**
 * A value just past the one at `kept`, towards the middle, so that a cut or two leave little. It is judged from
 * scattered records, since the rows of a scan or a grid defeat three fixed ones.
 */
function sampledPivot(keys: usize, low: i32, high: i32, kept: i32): f32 {
  const count = min(MAX_SAMPLES, i32(sqrt(f32(high - low))));
  let place: u32 = 0;
  for (let i = 0; i < count; i++) {
    place += GOLDEN_STEP;
    store<f32>(samples + 16 * i, keyAt(keys, low + i32((u64(place) * u64(high - low)) >> 32)));
  }
  const share = f32(kept - low) / f32(high - low);
  const rank = i32(f32(count) * (0.5 + (share - 0.5) * PIVOT_REACH));
  partition(samples, count, rank, 0);
  let pivot = FAR;
  for (let i = rank; i < count; i++) pivot = min(pivot, keyAt(samples, i));
  return pivot;
}

/** Moves the `kept` records with the lowest value along an axis to the front. */
function partition(records: usize, count: i32, kept: i32, axis: i32): void {
  const keys = records + 4 * axis;
  let low = 0;
  let high = count;
  while (high - low > 1) {
    const pivot = high - low > SAMPLED_FROM ? sampledPivot(keys, low, high, kept) : middleOfThree(keys, low, high);
    let split = gatherBelow(records, keys, low, high, pivot);
    if (split === low) {
      // Nothing lies below the pivot, so its ties go first.
      const above = pivot + max<f32>(abs(pivot) * 2e-7, 1e-30);
      split = gatherBelow(records, keys, low, high, above);
      if (kept <= split || split === low) return;
    }
    if (kept === split) return;
    if (kept < split) high = split;
    else low = split;
  }
}

/** Swaps without branching, as the comparisons are unpredictable. */
function gatherBelow(records: usize, keys: usize, low: i32, high: i32, pivot: f32): i32 {
  let split = low;
  for (let i = low; i < high; i++) {
    const isBelow = i32(load<f32>(keys + 16 * i) < pivot);
    const record = v128.load(records + 16 * i);
    v128.store(records + 16 * i, v128.load(records + 16 * split));
    v128.store(records + 16 * split, record);
    split += isBelow;
  }
  return split;
}

/** Writes each record's bucket along an axis as a byte. The last one's number is `last`. */
function listBuckets(keys: usize, count: i32, low: f32, length: f32, last: i32, buckets: usize): void {
  const scale = f32(last) / length;
  for (let i = 0; i < count; i += 4, keys += 64) {
    const four = f32x4(load<f32>(keys), load<f32>(keys, 16), load<f32>(keys, 32), load<f32>(keys, 48));
    const places = f32x4.pmax(f32x4.splat(0), times(f32x4.sub(four, f32x4.splat(low)), scale));
    // Adding 2²³ leaves the rounded value in a float's low bits.
    const bits = f32x4.add(f32x4.pmin(places, f32x4.splat(f32(last))), f32x4.splat(8388608));
    v128.store32_lane(buckets + i, i8x16.shuffle(bits, bits, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), 0);
  }
}

/** Moves the end of the bucket in the low byte on by one record, and returns where it was. */
function advance(bucket: u32): usize {
  const end = load<usize>((bucket & 255) << 2, bucketEnds);
  store<usize>((bucket & 255) << 2, end + 16, bucketEnds);
  return end;
}

/** Cuts a run into slabs of `size` along an axis with one counting sort. A few records may end just past their cut. */
function cutSlabs(records: usize, count: i32, size: i32, axis: i32, low: f32, length: f32, spare: usize): void {
  const last = min(MAX_BUCKETS, count >> 1) - 1;
  const buckets = spare + 16 * count;
  listBuckets(records + 4 * axis, count, low, length, last, buckets);
  for (let at = 0; at <= 4 * last; at += 16) v128.store(bucketEnds + at, i32x4.splat(0));
  for (let at = buckets; at < buckets + count; at += 4) {
    const four = load<u32>(at);
    inline.always(advance(four));
    inline.always(advance(four >> 8));
    inline.always(advance(four >> 16));
    inline.always(advance(four >> 24));
  }
  for (let at = bucketEnds, start = records; at <= bucketEnds + 4 * last; at += 4) {
    const bytes = load<i32>(at);
    store<usize>(at, start);
    start += bytes;
  }
  memory.copy(spare, records, 16 * count);
  // Four at a time, since a load may have to wait until the address of each store before it is known.
  for (let from = spare, at = buckets; from < buckets; from += 64, at += 4) {
    const four = load<u32>(at);
    const a = v128.load(from);
    const b = v128.load(from, 16);
    const c = v128.load(from, 32);
    const d = v128.load(from, 48);
    const first = inline.always(advance(four));
    const second = inline.always(advance(four >> 8));
    const third = inline.always(advance(four >> 16));
    v128.store(inline.always(advance(four >> 24)), d);
    v128.store(third, c);
    v128.store(second, b);
    v128.store(first, a);
  }
  // Far strays crowd the rest into a few buckets, and those are cut exactly.
  for (let cut = records + 16 * size, bucket = bucketEnds; cut < records + 16 * count; cut += 16 * size) {
    while (load<usize>(bucket) <= cut) bucket += 4;
    const start = max(cut - 16 * size, bucket > bucketEnds ? load<usize>(bucket - 4) : records);
    const crowd = i32((load<usize>(bucket) - start) >> 4);
    if (crowd > 4 + (count >> 6)) partition(start, crowd, i32((cut - start) >> 4), axis);
  }
}

function arrange(records: usize, count: i32, spare: usize, spareCount: i32): void {
  if (count <= LEAF_POINTS) return;
  let low = f32x4.splat(FAR);
  let high = f32x4.splat(-FAR);
  const step = 1 + (count >> 6);
  for (let i = 0; i < count; i += step) {
    low = f32x4.pmin(low, v128.load(records + 16 * i));
    high = f32x4.pmax(high, v128.load(records + 16 * i));
  }
  const size = f32x4.sub(high, low);
  const x = f32x4.extract_lane(size, 0);
  const y = f32x4.extract_lane(size, 1);
  const z = f32x4.extract_lane(size, 2);
  const axis = x >= y && x >= z ? 0 : y >= z ? 1 : 2;
  const length = max(max(x, y), z);
  let part = 1 << (31 - clz(count - 1));
  if (count > spareCount || count & 3 || length === 0) partition(records, count, part, axis);
  else {
    if (part > LEAF_POINTS && length > QUARTERED_FROM * max(min(x, y), min(max(x, y), z))) part >>= 1;
    v128.store(samples, low);
    cutSlabs(records, count, part, axis, load<f32>(samples + 4 * axis), length, spare);
  }
  for (let first = 0; first < count; first += part) {
    arrange(records + 16 * first, min(part, count - first), spare, spareCount);
  }
}

/**
 * Writes an order of the points in which each aligned run is compact. `records` gets them in it, 16 bytes to each.
 * Runs of up to `spareCount` are sorted sooner, and not quite as neatly, in 17 bytes of `spare` for each record.
 */
export function spatialOrder(
  points: usize,
  count: i32,
  records: usize,
  order: usize,
  spare: usize,
  spareCount: i32,
): void {
  // The index rides in the fourth lane, with an exponent bit set so that it is never a slow denormal.
  const tag = 1 << 30;
  for (let i = 0; i < count; i++) {
    v128.store(records + 16 * i, i32x4.replace_lane(v128.load(points + 12 * i), 3, i | tag));
  }
  arrange(records, count, spare, spareCount);
  for (let i = 0; i < count; i++) store<i32>(order + 4 * i, load<i32>(records + 16 * i, 12) ^ tag);
}
