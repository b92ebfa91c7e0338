// Robust point-to-plane alignment of many poses at once. A pose is a row-major 3×4. Normals have either sign.
import { cellSize, lookUp } from './lookup';
import { foundIndex, searchNearest } from './tree';
import { cross3, dot3, load3, times } from './vector';

/** Six rows of the normal equations, eight numbers each: the six coefficients at 0-2 and 4-6, the right side at 3. */
const equations = memory.data(6 * 32, 16);
/** Keeps a pose still along directions that the surface leaves free. */
const DAMPING: f32 = 1e-3;

let targetPoints: usize = 0;
let targetNormals: usize = 0;
let targetGrid: usize = 0;
let targetTree: usize = 0;
let squaredSlack: f32 = 0;

/** Names the surface that later calls align to. Without a `tree`, neighbours come from the grid alone. */
export function aimAt(points: usize, normals: usize, grid: usize, tree: usize, cover: f32): void {
  targetPoints = points;
  targetNormals = normals;
  targetGrid = grid;
  targetTree = tree;
  const slack = tree ? cover : max(cover, cellSize(grid));
  squaredSlack = slack * slack;
}

function column(pose: usize, k: i32): v128 {
  return f32x4(load<f32>(pose + 4 * k), load<f32>(pose + 4 * k, 16), load<f32>(pose + 4 * k, 32), 0);
}

export function storeColumn(pose: usize, k: i32, values: v128): void {
  store<f32>(pose + 4 * k, f32x4.extract_lane(values, 0));
  store<f32>(pose + 4 * k, f32x4.extract_lane(values, 1), 16);
  store<f32>(pose + 4 * k, f32x4.extract_lane(values, 2), 32);
}

function turn(x: v128, y: v128, z: v128, triple: usize): v128 {
  const xy = f32x4.add(f32x4.mul(x, v128.load32_splat(triple)), f32x4.mul(y, v128.load32_splat(triple, 4)));
  return f32x4.add(xy, f32x4.mul(z, v128.load32_splat(triple, 8)));
}

function nearestSample(point: v128): i32 {
  const guess = inline.always(lookUp(targetGrid, point));
  if (!targetTree) return guess;
  const offset = f32x4.sub(point, load3(targetPoints, guess));
  searchNearest(targetTree, point, 1, dot3(offset, offset));
  return foundIndex(0) < 0 ? guess : foundIndex(0);
}

/** From 1 for a point on the sample's disc, down to 0 far from it. */
function closeness(offset: v128, height: f32, squaredTolerance: f32): f32 {
  const square = dot3(offset, offset) - squaredSlack;
  return squaredTolerance / (squaredTolerance + select(square, height * height, square > height * height));
}

function facingWeight(a: v128, b: v128): f32 {
  const cosine = dot3(a, b);
  return 0.2 + 0.8 * cosine * cosine;
}

/** The sum over the points of how well each lies on the target, from 0 to 1. */
export function scorePose(points: usize, normals: usize, count: i32, pose: usize, tolerance: f32): f32 {
  const x = column(pose, 0);
  const y = column(pose, 1);
  const z = column(pose, 2);
  const shift = column(pose, 3);
  let sum: f32 = 0;
  for (let i = 0; i < count; i++) {
    const point = f32x4.add(inline.always(turn(x, y, z, points + 12 * i)), shift);
    const sample = inline.always(nearestSample(point));
    const normal = load3(targetNormals, sample);
    const offset = f32x4.sub(point, load3(targetPoints, sample));
    const facing = inline.always(facingWeight(inline.always(turn(x, y, z, normals + 12 * i)), normal));
    sum += facing * inline.always(closeness(offset, dot3(offset, normal), tolerance * tolerance));
  }
  return sum;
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

/** One Gauss-Newton step. Returns the square of how far it moved. */
function stepPose(points: usize, normals: usize, count: i32, pose: usize, tolerance: f32): f32 {
  const x = column(pose, 0);
  const y = column(pose, 1);
  const z = column(pose, 2);
  const shift = column(pose, 3);
  let totalWeight: f32 = 1e-6;
  for (let at = 0; at < 6 * 32; at += 16) v128.store(equations + at, f32x4.splat(0));
  for (let i = 0; i < count; i++) {
    const point = f32x4.add(inline.always(turn(x, y, z, points + 12 * i)), shift);
    const sample = inline.always(nearestSample(point));
    const normal = load3(targetNormals, sample);
    const offset = f32x4.sub(point, load3(targetPoints, sample));
    const height = dot3(offset, normal);
    const near = inline.always(closeness(offset, height, tolerance * tolerance));
    const weight = near * near * inline.always(facingWeight(inline.always(turn(x, y, z, normals + 12 * i)), normal));
    const turning = f32x4.replace_lane(inline.always(cross3(point, normal)), 3, -height);
    const byTurn = times(turning, weight);
    const bySlide = times(normal, weight);
    inline.always(addToRow(0, v128.shuffle<f32>(byTurn, byTurn, 0, 0, 0, 0), turning, normal));
    inline.always(addToRow(1, v128.shuffle<f32>(byTurn, byTurn, 1, 1, 1, 1), turning, normal));
    inline.always(addToRow(2, v128.shuffle<f32>(byTurn, byTurn, 2, 2, 2, 2), turning, normal));
    inline.always(addToRow(3, v128.shuffle<f32>(bySlide, bySlide, 0, 0, 0, 0), turning, normal));
    inline.always(addToRow(4, v128.shuffle<f32>(bySlide, bySlide, 1, 1, 1, 1), turning, normal));
    inline.always(addToRow(5, v128.shuffle<f32>(bySlide, bySlide, 2, 2, 2, 2), turning, normal));
    totalWeight += weight;
  }
  solveEquations(DAMPING * totalWeight);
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
      const moved = stepPose(points, normals, count, poses + 48 * p, tolerance);
      const hasSettled = moved < 1e-3 * narrow * narrow;
      if (hasSettled && tolerance === narrow) break;
      tolerance = hasSettled ? narrow : max(narrow, tolerance * shrink);
    }
    store<f32>(scores + 4 * p, scorePose(points, normals, count, poses + 48 * p, narrow) / f32(count));
  }
}
