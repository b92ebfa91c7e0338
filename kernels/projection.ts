// A model against a depth image: each of its points is compared with what the camera measured in that direction.
// The image is a vector (focal length, width, height, tolerance for each unit of depth), the principal point, and then
// four floats a pixel: the point, and 0 if it has none, 1 for a thing or 2 for the background. The pixels' normals follow.
import { addProducts, clearProducts, column, stepPose, storeColumn, terms } from './icp';
import { cross3, dot3, load3, times } from './vector';

/** What the camera shows in the direction of a point. */
const AWAY: u8 = 0;
const SHOWN: u8 = 1;
const HIDDEN: u8 = 2;
const PIERCED: u8 = 3;
const BLANK: u8 = 4;
/** The cosine of the steepest tilt at which a camera measures a surface well. */
const MIN_FACING: f32 = 0.25;
const SIGHT_DIRECTIONS = 30;
/** A pose that shows less of its model is given up. */
const HOPELESS: f32 = 0.1;
/** In tolerances: the unit of length of a step, in which turns and slides weigh about the same. */
const STRIDE: f32 = 10;

function turned(x: v128, y: v128, z: v128, vector: v128): v128 {
  const flat = f32x4.add(times(x, f32x4.extract_lane(vector, 0)), times(y, f32x4.extract_lane(vector, 1)));
  return f32x4.add(flat, times(z, f32x4.extract_lane(vector, 2)));
}

/** The bit of the direction, among those of the sight masks, that is nearest the camera's. */
function sightBit(directions: usize, pose: usize): i32 {
  const centre = column(pose, 3);
  const away = f32x4(dot3(column(pose, 0), centre), dot3(column(pose, 1), centre), dot3(column(pose, 2), centre), 0);
  let best = 0;
  for (let bit = 1; bit < SIGHT_DIRECTIONS; bit++) {
    if (dot3(load3(directions, bit), away) < dot3(load3(directions, best), away)) best = bit;
  }
  return 1 << best;
}

function normalsOf(image: usize): usize {
  return image + 32 + 16 * i32(load<f32>(image, 4)) * i32(load<f32>(image, 8));
}

function pixelOf(image: usize, point: v128): i32 {
  const gain = load<f32>(image) / f32x4.extract_lane(point, 2);
  const x = gain * f32x4.extract_lane(point, 0) + load<f32>(image, 16);
  const y = gain * f32x4.extract_lane(point, 1) + load<f32>(image, 20);
  const isInside = gain > 0 && x >= 0 && y >= 0 && x < load<f32>(image, 4) && y < load<f32>(image, 8);
  return isInside ? i32(y) * i32(load<f32>(image, 4)) + i32(x) : -1;
}

/** Sums over the points that face the camera: how many there are, how well they are shown, how many are pierced. */
const sums = memory.data(16, 16);

function storeTerms(lane: i32, turning: v128, sliding: v128, gap: f32): void {
  const at = terms + 4 * lane;
  v128.store32_lane(at, turning, 0);
  v128.store32_lane(at + 16, turning, 1);
  v128.store32_lane(at + 32, turning, 2);
  v128.store32_lane(at + 48, sliding, 0);
  v128.store32_lane(at + 64, sliding, 1);
  v128.store32_lane(at + 80, sliding, 2);
  store<f32>(at, gap, 96);
}

const weights = memory.data(16, 16);

/** Fills `sums`, and `states` and `pixels` if they are given. `toStep` also sums the products of a step. */
function compareWithImage(
  image: usize,
  points: usize,
  normals: usize,
  masks: usize,
  count: i32,
  bit: i32,
  pose: usize,
  tolerance: f32,
  toStep: bool,
  states: usize,
  pixels: usize,
): void {
  let facing: f32 = 0;
  let shown: f32 = 0;
  let pierced: f32 = 0;
  let lane = 0;
  const perStride: f32 = 1 / (STRIDE * tolerance);
  const x = column(pose, 0);
  const y = column(pose, 1);
  const z = column(pose, 2);
  const centre = column(pose, 3);
  for (let i = 0; i < count; i++) {
    if (!(load<i32>(masks + 4 * i) & bit) && !states) continue;
    const offset = inline.always(turned(x, y, z, load3(points, i)));
    const normal = inline.always(turned(x, y, z, load3(normals, i)));
    const point = f32x4.add(offset, centre);
    const pixel = inline.always(pixelOf(image, point));
    const cosine = -dot3(normal, point) / sqrt(dot3(point, point));
    let state = AWAY;
    if (cosine > MIN_FACING && load<i32>(masks + 4 * i) & bit) {
      facing++;
      const measured = pixel < 0 ? f32x4.splat(0) : v128.load(image + 32 + 16 * pixel);
      const gap = dot3(f32x4.sub(measured, point), normal);
      const closeness = (tolerance * tolerance) / (tolerance * tolerance + gap * gap);
      if (f32x4.extract_lane(measured, 3) === 0) state = BLANK;
      // Nothing stands in front of what was measured, nor sinks into the table.
      else if (gap < -2 * tolerance || (gap > 3 * tolerance && f32x4.extract_lane(measured, 3) === 2)) state = PIERCED;
      else state = gap > 2 * tolerance || f32x4.extract_lane(measured, 3) === 2 ? HIDDEN : SHOWN;
      if (state === PIERCED) pierced++;
      const agreement = state === SHOWN ? max<f32>(0, dot3(normal, v128.load(normalsOf(image) + 12 * pixel))) : 0;
      shown += closeness * agreement * agreement;
      if (state === SHOWN && toStep) {
        inline.always(storeTerms(lane, times(cross3(offset, normal), perStride), normal, gap * perStride));
        store<f32>(weights + 4 * lane, closeness * closeness * agreement * agreement);
        lane = (lane + 1) & 3;
        if (lane === 0) addProducts(v128.load(weights));
      }
    }
    if (!states) continue;
    store<u8>(states + i, state);
    store<i32>(pixels + 4 * i, pixel);
  }
  v128.store(sums, f32x4(facing, shown, pierced, 0));
}

/** How many points of a shell, `gap` outside the model, lie on something in the scene. */
function countOnShell(image: usize, points: usize, normals: usize, count: i32, pose: usize, gap: f32): f32 {
  const x = column(pose, 0);
  const y = column(pose, 1);
  const z = column(pose, 2);
  const centre = column(pose, 3);
  let met: f32 = 0;
  for (let i = 0; i < count; i++) {
    const outside = f32x4.add(load3(points, i), times(load3(normals, i), gap));
    const point = f32x4.add(inline.always(turned(x, y, z, outside)), centre);
    const at = image + 32 + 16 * inline.always(pixelOf(image, point));
    met += f32(
      at >= image + 32 && load<f32>(at, 12) === 1 && abs(load<f32>(at, 8) - f32x4.extract_lane(point, 2)) < gap / 2,
    );
  }
  return met;
}

function toleranceAt(image: usize, pose: usize, least: f32): f32 {
  return max(least, load<f32>(image, 12) * load<f32>(pose, 44));
}

/**
 * Improves each pose while the tolerance narrows from `wide` to `narrow`, or to what the image allows. Writes four
 * numbers for each: how many points face the camera, how well they are shown, how many are pierced, and how many
 * meet the scene a little way outside the model.
 */
export function layOnImage(
  image: usize,
  directions: usize,
  points: usize,
  normals: usize,
  masks: usize,
  count: i32,
  poses: usize,
  poseCount: i32,
  steps: i32,
  wide: f32,
  narrow: f32,
  scores: usize,
): void {
  for (let p = 0; p < poseCount; p++) {
    const pose = poses + 48 * p;
    const bit = sightBit(directions, pose);
    const last = toleranceAt(image, pose, narrow);
    for (let step = 0; step < steps; step++) {
      clearProducts();
      const tolerance = max(last, wide * (1 - f32(step) / f32(steps)));
      compareWithImage(image, points, normals, masks, count, bit, pose, tolerance, true, 0, 0);
      if (load<f32>(sums, 4) - f32(min(step, 2)) * load<f32>(sums, 8) < HOPELESS * load<f32>(sums) + 3) break;
      // The step turns about the model's centre.
      const centre = column(pose, 3);
      storeColumn(pose, 3, f32x4.splat(0));
      stepPose(pose);
      storeColumn(pose, 3, f32x4.add(centre, times(column(pose, 3), STRIDE * tolerance)));
    }
    compareWithImage(image, points, normals, masks, count, sightBit(directions, pose), pose, last, false, 0, 0);
    const isWorthIt = load<f32>(sums, 4) > 2 * load<f32>(sums, 8);
    if (isWorthIt) store<f32>(sums, countOnShell(image, points, normals, count, pose, max(wide, 3 * last)), 12);
    v128.store(scores + 16 * p, v128.load(sums));
  }
}

/** Writes the state of each point in one pose, and its pixel or -1. */
export function projectOnImage(
  image: usize,
  directions: usize,
  points: usize,
  normals: usize,
  masks: usize,
  count: i32,
  pose: usize,
  narrow: f32,
  states: usize,
  pixels: usize,
): void {
  const tolerance = toleranceAt(image, pose, narrow);
  compareWithImage(
    image,
    points,
    normals,
    masks,
    count,
    sightBit(directions, pose),
    pose,
    tolerance,
    false,
    states,
    pixels,
  );
}
