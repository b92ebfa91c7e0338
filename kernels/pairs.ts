// Pairs of oriented points, described by four numbers that no rigid motion changes.
import { matchPoints, storeColumn } from './icp';
import { cross3, dot3, load3, times, unit3 } from './vector';

const ANGLE_LEVELS = 5;
const TRIAL_POINTS = 8;
const trialPose = memory.data(48, 16);

/** The distance, then the unsigned cosines of each normal with the line and of the normals with each other. */
function pairFeature(points: usize, normals: usize, i: i32, j: i32): v128 {
  const line = f32x4.sub(load3(points, j), load3(points, i));
  const length = sqrt<f32>(dot3(line, line) + 1e-20);
  const a = load3(normals, i);
  const b = load3(normals, j);
  return f32x4.abs(f32x4(length, dot3(a, line) / length, dot3(b, line) / length, dot3(a, b)));
}

/** Four bytes: distances up to 5.1 radii, and cosines. */
function packFeature(feature: v128): v128 {
  const words = i32x4.trunc_sat_f32x4_s(f32x4.mul(feature, f32x4(50, 100, 100, 100)));
  const halves = i16x8.narrow_i32x4_s(words, words);
  return i8x16.narrow_i16x8_u(halves, halves);
}

/** Writes the packed feature of every ordered pair. */
export function tabulatePairs(points: usize, normals: usize, count: i32, table: usize): void {
  for (let i = 0; i < count; i++) {
    for (let j = 0; j <= i; j++) {
      const packed = inline.always(packFeature(inline.always(pairFeature(points, normals, i, j))));
      v128.store32_lane(table + 4 * (i * count + j), packed, 0);
      v128.store32_lane(table + 4 * (j * count + i), i8x16.swizzle(packed, i32x4.splat(0x03010200)), 0);
    }
  }
}

/** Borders at 14°, 35°, 55° and 76°, so that the angles of machined parts fall mid-level. */
function angleLevel(cosine: f32): i32 {
  return popcnt(i32x4.bitmask(f32x4.gt(f32x4.splat(cosine), f32x4(0.24, 0.57, 0.82, 0.97))));
}

/** Within 0.01: the float's exponent, and a parabola through its mantissa. */
function roughLog2(value: f32): f32 {
  const bits = reinterpret<i32>(value);
  const fraction = f32(bits & 0x7fffff) / 8388608;
  return f32((bits >> 23) - 127) + fraction * (1.3466 - 0.3466 * fraction);
}

/**
 * Adds each pair to a histogram, weighted by the number of directions that see both points.
 * Its rows are distances, from `longest` down in `rowsPerOctave` steps; its 75 columns are the angles.
 */
export function countVisiblePairs(
  points: usize,
  normals: usize,
  masks: usize,
  count: i32,
  longest: f32,
  rowsPerOctave: f32,
  rows: i32,
  histogram: usize,
): void {
  for (let i = 0; i < count; i++) {
    for (let j = 0; j < i; j++) {
      const weight = f32(popcnt(load<i32>(masks + 4 * i) & load<i32>(masks + 4 * j)));
      if (weight === 0) continue;
      const feature = inline.always(pairFeature(points, normals, i, j));
      const place = max<f32>(0, rowsPerOctave * roughLog2(longest / f32x4.extract_lane(feature, 0)));
      const row = i32(place);
      if (row >= rows - 1) continue;
      const a = angleLevel(f32x4.extract_lane(feature, 1));
      const b = angleLevel(f32x4.extract_lane(feature, 2));
      const ends = ((max(a, b) * (max(a, b) + 1)) >> 1) + min(a, b);
      const at = histogram + 4 * (75 * row + ANGLE_LEVELS * ends + angleLevel(f32x4.extract_lane(feature, 3)));
      const share = place - f32(row);
      store<f32>(at, load<f32>(at) + weight * (1 - share));
      store<f32>(at, load<f32>(at, 300) + weight * share, 300);
    }
  }
}

function middle(points: usize, i: i32, j: i32): v128 {
  return times(f32x4.add(load3(points, i), load3(points, j)), 0.5);
}

function lineOf(points: usize, i: i32, j: i32): v128 {
  return unit3(f32x4.sub(load3(points, j), load3(points, i)));
}

/** The probe's frame: its line, side and third axes, then its middle. */
const probeFrame = memory.data(64, 16);

/** Writes to `trialPose` the motion that takes the probe's frame onto this one. */
function poseOnto(line: v128, side: v128, centre: v128): void {
  const third = inline.always(cross3(line, side));
  let shift = centre;
  for (let k = 0; k < 3; k++) {
    const at = probeFrame + 4 * k;
    const flat = f32x4.add(times(line, load<f32>(at)), times(side, load<f32>(at, 16)));
    const turned = f32x4.add(flat, times(third, load<f32>(at, 32)));
    inline.always(storeColumn(trialPose, k, turned));
    shift = f32x4.sub(shift, times(turned, load<f32>(at, 48)));
  }
  inline.always(storeColumn(trialPose, 3, shift));
}

/** The mean score of `trialPose`, or 0 as soon as it falls well behind `best`. */
function tryPose(points: usize, normals: usize, count: i32, tolerance: f32, best: f32): f32 {
  let sum: f32 = 0;
  let done = 0;
  for (; done + TRIAL_POINTS <= count; done += TRIAL_POINTS) {
    if (sum < best * f32(done) - 0.25 * sqrt(f32(done))) return 0;
    sum += matchPoints(points + 12 * done, normals + 12 * done, TRIAL_POINTS, trialPose, tolerance, false);
  }
  return sum / f32(done);
}

/**
 * For each pair of probe points, tries up to `maxTrials` pairs of anchors that look like it, and keeps the pose that
 * best lays the first `testCount` probe points on the target of `aimAt`. `margins` is four packed feature bytes.
 */
export function proposePoses(
  points: usize,
  normals: usize,
  testCount: i32,
  pairs: usize,
  pairCount: i32,
  anchors: usize,
  anchorNormals: usize,
  anchorCount: i32,
  table: usize,
  margins: i32,
  maxTrials: i32,
  tolerance: f32,
  poses: usize,
): void {
  const entries = anchorCount * anchorCount;
  const blocks = (entries + 3) >> 2;
  for (let p = 0; p < pairCount; p++) {
    const i = load<i32>(pairs + 8 * p);
    const j = load<i32>(pairs + 8 * p, 4);
    const feature = pairFeature(points, normals, i, j);
    const wanted = i32x4.splat(i32x4.extract_lane(packFeature(feature), 0));
    // The normal that stands more nearly across the line fixes the turn about it.
    const useFirst = f32x4.extract_lane(feature, 1) < f32x4.extract_lane(feature, 2);
    const probeLine = lineOf(points, i, j);
    const probeSide = unit3(cross3(probeLine, load3(normals, useFirst ? i : j)));
    const lean = dot3(probeLine, load3(normals, useFirst ? i : j));
    v128.store(probeFrame, probeLine);
    v128.store(probeFrame, probeSide, 16);
    v128.store(probeFrame, cross3(probeLine, probeSide), 32);
    v128.store(probeFrame, middle(points, i, j), 48);
    if (dot3(probeSide, probeSide) < 0.5) continue;

    let best: f32 = 0;
    let block = (p * blocks) / pairCount;
    for (let visited = 0, trials = 0; visited < blocks && trials < maxTrials; visited++) {
      block = block + 1 < blocks ? block + 1 : 0;
      const offered = v128.load(table + 16 * block);
      const difference = v128.or(i8x16.sub_sat_u(offered, wanted), i8x16.sub_sat_u(wanted, offered));
      const excess = i8x16.sub_sat_u(difference, i32x4.splat(margins));
      for (let mask = i32x4.bitmask(i32x4.eq(excess, i32x4.splat(0))); mask; mask &= mask - 1) {
        const entry = 4 * block + ctz(mask);
        if (entry >= entries) break;
        const a = entry / anchorCount;
        const b = entry - a * anchorCount;
        const line = inline.always(lineOf(anchors, a, b));
        const side = unit3(cross3(line, load3(anchorNormals, useFirst ? a : b)));
        if (dot3(side, side) < 0.5) continue;
        for (let sign = -1; sign <= 1; sign += 2) {
          // A normal that leans along the line has a sign that can be told, so only one of the two turns is right.
          if (f32(sign) * lean * dot3(line, load3(anchorNormals, useFirst ? a : b)) < -0.05) continue;
          inline.always(poseOnto(line, times(side, f32(sign)), inline.always(middle(anchors, a, b))));
          const score = tryPose(points, normals, testCount, tolerance, best);
          if (score <= best) continue;
          best = score;
          memory.copy(poses + 48 * p, trialPose, 48);
        }
        trials++;
      }
    }
  }
}
