// Robust point-to-plane alignment of many poses at once. A pose is a row-major 3×4. Normals have either sign.
import { cellSize, cellsOf, sampleIn } from './lookup';
import { foundIndex, searchNearest, squaredLengths } from './tree';
import { cross3, dot3, laneTotal, load3, times } from './vector';

/** Six rows of the normal equations, eight numbers each: the six coefficients at 0-2 and 4-6, the right side at 3. */
const equations = memory.data(6 * 32, 16);
/** Keeps a pose still along directions that the surface leaves free. */
const DAMPING: f32 = 1e-3;

let targetPoints: usize = 0;
let targetNormals: usize = 0;
let targetGrid: usize = 0;
let targetTree: usize = 0;
let squaredSlack: f32 = 0;
let squaredTilt: f32 = 0;

/**
 * Names the surface that later calls align to. Without a `tree`, neighbours come from the grid alone.
 * A point counts half when the sine of the angle between the normals is `tilt`.
 */
export function aimAt(points: usize, normals: usize, grid: usize, tree: usize, cover: f32, tilt: f32): void {
  squaredTilt = tilt * tilt;
  targetPoints = points;
  targetNormals = normals;
  targetGrid = grid;
  targetTree = tree;
  const slack = tree ? cover : max(cover, cellSize(grid));
  squaredSlack = slack * slack;
}

export function column(pose: usize, k: i32): v128 {
  return f32x4(load<f32>(pose + 4 * k), load<f32>(pose + 4 * k, 16), load<f32>(pose + 4 * k, 32), 0);
}

export function storeColumn(pose: usize, k: i32, values: v128): void {
  store<f32>(pose + 4 * k, f32x4.extract_lane(values, 0));
  store<f32>(pose + 4 * k, f32x4.extract_lane(values, 1), 16);
  store<f32>(pose + 4 * k, f32x4.extract_lane(values, 2), 32);
}

// Points go four at a time, with x, y and z each in a vector of its own. `gather` leaves them here.
let gatheredX = f32x4.splat(0);
let gatheredY = f32x4.splat(0);
let gatheredZ = f32x4.splat(0);

function gather(triples: usize, i: i32, j: i32, k: i32, l: i32): void {
  const a = v128.load(triples + 12 * i);
  const b = v128.load(triples + 12 * j);
  const c = v128.load(triples + 12 * k);
  const d = v128.load(triples + 12 * l);
  const ab = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
  const cd = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
  gatheredX = v128.shuffle<f64>(ab, cd, 0, 2);
  gatheredY = v128.shuffle<f64>(ab, cd, 1, 3);
  gatheredZ = v128.shuffle<f64>(v128.shuffle<f32>(a, b, 2, 6, 3, 7), v128.shuffle<f32>(c, d, 2, 6, 3, 7), 0, 2);
}

function dotGathered(x: v128, y: v128, z: v128): v128 {
  return f32x4.add(f32x4.add(f32x4.mul(x, gatheredX), f32x4.mul(y, gatheredY)), f32x4.mul(z, gatheredZ));
}

function turnGathered(row: usize): v128 {
  return inline.always(dotGathered(v128.load32_splat(row), v128.load32_splat(row, 4), v128.load32_splat(row, 8)));
}

function nearestSample(guess: i32, x: f32, y: f32, z: f32): i32 {
  const point = f32x4(x, y, z, 0);
  const offset = f32x4.sub(point, load3(targetPoints, guess));
  searchNearest(targetTree, point, 1, dot3(offset, offset));
  return foundIndex(0) < 0 ? guess : foundIndex(0);
}

/** For four points: their six derivatives and their residuals, then the running sums of their weighted products. */
export const terms = memory.data(16 * 7, 16);
const products = memory.data(16 * 7 * 6, 16);

export function addProducts(weights: v128): void {
  for (let row = 0; row < 6; row++) {
    const weighted = f32x4.mul(weights, v128.load(terms + 16 * row));
    for (let other = row; other < 7; other++) {
      const at = products + 16 * (7 * row + other);
      v128.store(at, f32x4.add(v128.load(at), f32x4.mul(weighted, v128.load(terms + 16 * other))));
    }
  }
}

/** The sum over the points of how well each lies on the target, from 0 to 1. `toStep` also sums `products`. */
export function matchPoints(points: usize, normals: usize, count: i32, pose: usize, tolerance: f32, toStep: bool): f32 {
  const squaredTolerance = f32x4.splat(tolerance * tolerance);
  let sums = f32x4.splat(0);
  for (let first = 0; first + 4 <= count; first += 4) {
    inline.always(gather(points, first, first + 1, first + 2, first + 3));
    const x = f32x4.add(inline.always(turnGathered(pose)), v128.load32_splat(pose, 12));
    const y = f32x4.add(inline.always(turnGathered(pose + 16)), v128.load32_splat(pose, 28));
    const z = f32x4.add(inline.always(turnGathered(pose + 32)), v128.load32_splat(pose, 44));
    const cells = inline.always(cellsOf(targetGrid, x, y, z));
    let i = sampleIn(targetGrid, i32x4.extract_lane(cells, 0));
    let j = sampleIn(targetGrid, i32x4.extract_lane(cells, 1));
    let k = sampleIn(targetGrid, i32x4.extract_lane(cells, 2));
    let l = sampleIn(targetGrid, i32x4.extract_lane(cells, 3));
    if (targetTree) {
      i = nearestSample(i, f32x4.extract_lane(x, 0), f32x4.extract_lane(y, 0), f32x4.extract_lane(z, 0));
      j = nearestSample(j, f32x4.extract_lane(x, 1), f32x4.extract_lane(y, 1), f32x4.extract_lane(z, 1));
      k = nearestSample(k, f32x4.extract_lane(x, 2), f32x4.extract_lane(y, 2), f32x4.extract_lane(z, 2));
      l = nearestSample(l, f32x4.extract_lane(x, 3), f32x4.extract_lane(y, 3), f32x4.extract_lane(z, 3));
    }
    inline.always(gather(targetPoints, i, j, k, l));
    const dx = f32x4.sub(gatheredX, x);
    const dy = f32x4.sub(gatheredY, y);
    const dz = f32x4.sub(gatheredZ, z);
    inline.always(gather(normals, first, first + 1, first + 2, first + 3));
    const ownX = inline.always(turnGathered(pose));
    const ownY = inline.always(turnGathered(pose + 16));
    const ownZ = inline.always(turnGathered(pose + 32));
    inline.always(gather(targetNormals, i, j, k, l));
    const depth = inline.always(dotGathered(dx, dy, dz));
    const cosine = inline.always(dotGathered(ownX, ownY, ownZ));

    const beyondDisc = f32x4.sub(squaredLengths(dx, dy, dz), f32x4.splat(squaredSlack));
    const square = f32x4.pmax(f32x4.mul(depth, depth), beyondDisc);
    const closeness = f32x4.div(squaredTolerance, f32x4.add(squaredTolerance, square));
    const facing = f32x4.div(
      f32x4.splat(squaredTilt),
      f32x4.sub(f32x4.splat(1 + squaredTilt), f32x4.mul(cosine, cosine)),
    );
    const scores = f32x4.mul(closeness, facing);
    sums = f32x4.add(sums, scores);
    if (!toStep) continue;
    v128.store(terms, f32x4.sub(f32x4.mul(y, gatheredZ), f32x4.mul(z, gatheredY)));
    v128.store(terms, f32x4.sub(f32x4.mul(z, gatheredX), f32x4.mul(x, gatheredZ)), 16);
    v128.store(terms, f32x4.sub(f32x4.mul(x, gatheredY), f32x4.mul(y, gatheredX)), 32);
    v128.store(terms, gatheredX, 48);
    v128.store(terms, gatheredY, 64);
    v128.store(terms, gatheredZ, 80);
    v128.store(terms, depth, 96);
    addProducts(f32x4.mul(scores, closeness));
  }
  return laneTotal(sums);
}

function addToRow(row: i32, factor: v128, turning: v128, sliding: v128): void {
  const at = equations + 32 * row;
  v128.store(at, f32x4.add(v128.load(at), f32x4.mul(factor, turning)));
  v128.store(at, f32x4.add(v128.load(at, 16), f32x4.mul(factor, sliding)), 16);
}

function coefficient(row: i32, unknown: i32): usize {
  return equations + 32 * row + 4 * (unknown + i32(unknown > 2));
}

/** Gauss-Jordan, which needs no pivoting as the equations are positive definite. Leaves the unknowns at lane 3. */
function solveEquations(damping: f32): void {
  for (let row = 0; row < 6; row++) store<f32>(coefficient(row, row), load<f32>(coefficient(row, row)) + damping);
  for (let pivot = 0; pivot < 6; pivot++) {
    const at = equations + 32 * pivot;
    const inverse: f32 = 1 / load<f32>(coefficient(pivot, pivot));
    const turning = times(v128.load(at), inverse);
    const sliding = times(v128.load(at, 16), inverse);
    for (let row = 0; row < 6; row++) {
      inline.always(addToRow(row, f32x4.splat(-load<f32>(coefficient(row, pivot))), turning, sliding));
    }
    v128.store(at, turning);
    v128.store(at, sliding, 16);
  }
}

function unknowns(first: i32): v128 {
  const at = equations + 32 * first;
  return f32x4(load<f32>(at, 12), load<f32>(at, 44), load<f32>(at, 76), 0);
}

export function clearProducts(): void {
  memory.fill(products, 0, 16 * 7 * 6);
}

/** One Gauss-Newton step, by the products that have been summed. Returns the square of how far it moved. */
export function stepPose(pose: usize): f32 {
  for (let row = 0; row < 6; row++) {
    store<f32>(equations + 32 * row, laneTotal(v128.load(products + 16 * (7 * row + 6))), 12);
    for (let other = row; other < 6; other++) {
      const sum = laneTotal(v128.load(products + 16 * (7 * row + other)));
      store<f32>(coefficient(row, other), sum);
      store<f32>(coefficient(other, row), sum);
    }
  }
  const totalWeight = load<f32>(coefficient(3, 3)) + load<f32>(coefficient(4, 4)) + load<f32>(coefficient(5, 5));
  solveEquations(DAMPING * totalWeight + 1e-9);
  // The Cayley map turns the small rotation into an exact one.
  const half = times(unknowns(0), 0.5);
  const gain: f32 = 2 / (1 + dot3(half, half));
  for (let k = 0; k < 4; k++) {
    const old = column(pose, k);
    const turned = f32x4.add(old, times(cross3(half, f32x4.add(cross3(half, old), old)), gain));
    storeColumn(pose, k, k === 3 ? f32x4.add(turned, unknowns(3)) : turned);
  }
  return 4 * dot3(half, half) + dot3(unknowns(3), unknowns(3));
}

/** Improves each pose while the tolerance narrows from `wide` to `narrow`, then scores it from 0 to 1. */
export function refinePoses(
  points: usize,
  normals: usize,
  count: i32,
  poses: usize,
  poseCount: i32,
  steps: i32,
  wide: f32,
  narrow: f32,
  scores: usize,
): void {
  const shrink = Mathf.pow(narrow / wide, 1.5 / f32(max(steps, 1)));
  for (let p = 0; p < poseCount; p++) {
    let tolerance = wide;
    for (let step = 0; step < steps; step++) {
      clearProducts();
      matchPoints(points, normals, count, poses + 48 * p, tolerance, true);
      const moved = stepPose(poses + 48 * p);
      const hasSettled = moved < 1e-3 * narrow * narrow;
      if (hasSettled && tolerance === narrow) break;
      tolerance = hasSettled ? narrow : max(narrow, tolerance * shrink);
    }
    store<f32>(scores + 4 * p, matchPoints(points, normals, count, poses + 48 * p, narrow, false) / f32(count & ~3));
  }
}
