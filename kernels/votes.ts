// Point-pair voting. A pair of oriented points has a key that no rigid motion changes, and a bearing: the direction of
// the second point round the first one's normal. A scene's pair and a model's pair with one key imply a pose.
import { storeColumn } from './icp';
import { cross3, dot3, load3, times, unit3 } from './vector';

/** In spacings: the longest pair. A longer one would mostly join two objects. */
const DISTANCES = 12;
/** Each is centred on a multiple of 15°, so that the angles of machined parts fall mid-level. */
const ANGLES = 13;
/** Bearings have 256 steps, and votes are counted in this many. */
const TURNS = 32;
const KEYS = DISTANCES * ANGLES * ANGLES * ANGLES;
const MAX_PAIRS = 2048;
const pairs = memory.data(4 * MAX_PAIRS);

const angleLevels = memory.data(513);
for (let i = 0; i <= 512; i++) {
  store<u8>(angleLevels + i, i32((f32(ANGLES - 1) * Mathf.acos(f32(i) / 256 - 1)) / Mathf.PI + 0.5));
}

function levelOf(cosine: f32): i32 {
  return load<u8>(angleLevels + i32(cosine * 256 + 256.5));
}

function sideOf(normal: v128): v128 {
  return unit3(cross3(normal, abs(f32x4.extract_lane(normal, 0)) < 0.7 ? f32x4(1, 0, 0, 0) : f32x4(0, 1, 0, 0)));
}

/** The first point of the pairs that follow, its normal and the two axes across that. */
const origin = memory.data(64, 16);

function startAt(points: usize, normals: usize, i: i32): void {
  const normal = load3(normals, i);
  v128.store(origin, load3(points, i));
  v128.store(origin, normal, 16);
  v128.store(origin, sideOf(normal), 32);
  v128.store(origin, cross3(normal, sideOf(normal)), 48);
}

function isInReach(points: usize, j: i32): bool {
  const line = f32x4.sub(v128.load(points + 12 * j), v128.load(origin));
  const square = dot3(line, line);
  return square > 2 && square < f32(DISTANCES * DISTANCES) - 0.01;
}

/** The key, shifted past a byte for the bearing. Points are measured in spacings. */
function pairWith(points: usize, normals: usize, j: i32): i32 {
  const line = f32x4.sub(load3(points, j), v128.load(origin));
  const length = sqrt<f32>(dot3(line, line));
  const own = v128.load(origin, 16);
  const other = load3(normals, j);
  let key = ANGLES * i32(length) + levelOf(dot3(own, line) / length);
  key = ANGLES * (ANGLES * key + levelOf(dot3(other, line) / length)) + levelOf(dot3(own, other));
  const x = dot3(line, v128.load(origin, 32));
  const y = dot3(line, v128.load(origin, 48));
  // The arctangent, by a parabola through each octant.
  const slope = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + 1e-9);
  let bearing: f32 = slope * (32 + 11.1 * (1 - slope));
  bearing = select<f32>(64 - bearing, bearing, abs(y) > abs(x));
  bearing = select<f32>(128 - bearing, bearing, x < 0);
  return (key << 8) | (i32(select<f32>(256 - bearing, bearing, y < 0)) & 255);
}

/**
 * Writes the key and the ballot (the first point's number, counted from `first`, then a byte for the bearing) of each
 * ordered pair that some direction sees. A key that more than `most` pairs share says little, and is left out.
 * `tally` is four bytes for each key. Returns how many there are.
 */
export function listPairs(
  points: usize,
  normals: usize,
  masks: usize,
  count: i32,
  first: i32,
  most: i32,
  tally: usize,
  keys: usize,
  ballots: usize,
): i32 {
  memory.fill(tally, 0, 4 * KEYS);
  let listed = 0;
  for (let i = 0; i < count; i++) {
    startAt(points, normals, i);
    for (let j = 0; j < count; j++) {
      if (!(load<i32>(masks + 4 * i) & load<i32>(masks + 4 * j)) || !inline.always(isInReach(points, j))) continue;
      const pair = inline.always(pairWith(points, normals, j));
      store<i32>(tally + 4 * (pair >> 8), load<i32>(tally + 4 * (pair >> 8)) + 1);
      store<u16>(keys + 2 * listed, pair >> 8);
      store<i32>(ballots + 4 * listed++, ((first + i) << 8) | (pair & 255));
    }
  }
  let kept = 0;
  for (let i = 0; i < listed; i++) {
    const key = i32(load<u16>(keys + 2 * i));
    if (load<i32>(tally + 4 * key) > most) continue;
    store<u16>(keys + 2 * kept, key);
    store<i32>(ballots + 4 * kept++, load<i32>(ballots + 4 * i));
  }
  return kept;
}

function ballotsFor(keyStarts: usize, pair: i32): i32 {
  return load<i32>(keyStarts + 4 * (pair >> 8), 4) - load<i32>(keyStarts + 4 * (pair >> 8));
}

/** A pose between two turns splits its votes, so each turn counts with the next. */
function votesAt(votes: usize, cell: i32): v128 {
  return i8x16.add_sat_u(v128.load(votes + cell), v128.load(votes + cell, 1));
}

function largestByte(bytes: v128): i32 {
  let most = i8x16.max_u(bytes, v128.shuffle<i64>(bytes, bytes, 1, 0));
  most = i8x16.max_u(most, i64x2.shr_u(most, 32));
  most = i8x16.max_u(most, i64x2.shr_u(most, 16));
  return i8x16.extract_lane_u(i8x16.max_u(most, i64x2.shr_u(most, 8)), 0);
}

/** Writes the pose that lays an anchor on `origin`, turned by `turn` about its normal. */
function poseOf(anchors: usize, normals: usize, anchor: i32, turn: f32, pose: usize): void {
  const normal = load3(normals, anchor);
  const side = sideOf(normal);
  const third = cross3(normal, side);
  const onto = f32x4.add(times(v128.load(origin, 32), Mathf.cos(turn)), times(v128.load(origin, 48), Mathf.sin(turn)));
  const ontoThird = cross3(v128.load(origin, 16), onto);
  let shift = v128.load(origin);
  for (let k = 0; k < 3; k++) {
    const axis = f32x4(f32(k === 0), f32(k === 1), f32(k === 2), 0);
    const flat = f32x4.add(times(onto, dot3(side, axis)), times(ontoThird, dot3(third, axis)));
    const turned = f32x4.add(flat, times(v128.load(origin, 16), dot3(normal, axis)));
    storeColumn(pose, k, turned);
    shift = f32x4.sub(shift, times(turned, load<f32>(anchors + 12 * anchor + 4 * k)));
  }
  storeColumn(pose, 3, shift);
}

/**
 * Each voter is a point of the scene, which casts about `budget` votes at most, by its pairs within its own part.
 * For each of the `wanted` models
 * with most votes, it writes the model's number and its best pose; the number is -1 if there are fewer than `least`.
 * `keyStarts` divides `ballots` by key, and `modelStarts` the anchors by model. `peaks` is four bytes a model, and
 * `votes` 32 bytes an anchor.
 */
export function castVotes(
  points: usize,
  normals: usize,
  partStarts: usize,
  voters: usize,
  voterCount: i32,
  budget: i32,
  keyStarts: usize,
  ballots: usize,
  anchors: usize,
  anchorNormals: usize,
  modelStarts: usize,
  modelCount: i32,
  wanted: i32,
  least: i32,
  votes: usize,
  peaks: usize,
  models: usize,
  poses: usize,
): void {
  for (let voter = 0; voter < voterCount; voter++) {
    memory.fill(votes, 0, TURNS * load<i32>(modelStarts + 4 * modelCount) + 1);
    startAt(points, normals, load<i32>(voters + 4 * voter));
    while (load<i32>(partStarts, 4) <= load<i32>(voters + 4 * voter)) partStarts += 4;
    let count = 0;
    let total = 0;
    for (let j = load<i32>(partStarts); j < load<i32>(partStarts, 4) && count < MAX_PAIRS; j++) {
      if (!inline.always(isInReach(points, j))) continue;
      const pair = inline.always(pairWith(points, normals, j));
      store<i32>(pairs + 4 * count++, pair);
      total += ballotsFor(keyStarts, pair);
    }
    // Among walls and boxes, most votes come from a few common keys, which say little.
    const commonest = total > budget ? (2 * budget) / count : total;
    for (let i = 0; i < count; i++) {
      const pair = load<i32>(pairs + 4 * i);
      if (ballotsFor(keyStarts, pair) > commonest) continue;
      const end = ballots + 4 * load<i32>(keyStarts + 4 * (pair >> 8), 4);
      for (let at = ballots + 4 * load<i32>(keyStarts + 4 * (pair >> 8)); at < end; at += 4) {
        const ballot = load<i32>(at);
        const cell = votes + (((ballot & ~255) | ((pair - ballot) & 255)) >> 3);
        store<u8>(cell, load<u8>(cell) + 1);
      }
    }
    for (let model = 0; model < modelCount; model++) {
      let most = i8x16.splat(0);
      const end = TURNS * load<i32>(modelStarts + 4 * model, 4);
      for (let cell = TURNS * load<i32>(modelStarts + 4 * model); cell < end; cell += 16) {
        most = i8x16.max_u(most, inline.always(votesAt(votes, cell)));
      }
      store<i32>(peaks + 4 * model, inline.always(largestByte(most)));
    }
    for (let rank = voter * wanted; rank < (voter + 1) * wanted; rank++) {
      let best = 0;
      for (let model = 1; model < modelCount; model++) {
        if (load<i32>(peaks + 4 * model) > load<i32>(peaks + 4 * best)) best = model;
      }
      const peak = load<i32>(peaks + 4 * best);
      store<i32>(peaks + 4 * best, 0);
      store<i32>(models + 4 * rank, peak < least ? -1 : best);
      if (peak < least) continue;
      let cell = TURNS * load<i32>(modelStarts + 4 * best);
      while (!v128.any_true(i8x16.eq(votesAt(votes, cell), i8x16.splat(i8(peak))))) cell += 16;
      cell += ctz(i8x16.bitmask(i8x16.eq(votesAt(votes, cell), i8x16.splat(i8(peak)))));
      poseOf(
        anchors,
        anchorNormals,
        cell / TURNS,
        (2 * Mathf.PI * f32((cell % TURNS) + 1)) / f32(TURNS),
        poses + 48 * rank,
      );
    }
  }
}
