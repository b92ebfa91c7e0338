// Whether one mesh lies on another, by exact distances. The other's triangles are in spatial order, under a binary
// tree of boxes in heap order: node 1 is the root, and each node is its lowest and its highest corner.
import { cross3, dot3, load3, times } from './vector';

const NODE_BYTES = 32;
const LEAF_TRIANGLES = 4;
const pending = memory.data(4 * 64, 16);

let meshPoints: usize = 0;
let meshTriangles: usize = 0;
let meshSags: usize = 0;
let meshBoxes: usize = 0;
let meshCount = 0;
let meshLeaves = 0;
let lastHit = 0;

function cornerOf(points: usize, triangles: usize, triangle: i32, corner: i32): v128 {
  return load3(points, load<i32>(triangles + 12 * triangle + 4 * corner));
}

/** Each box also holds its triangles' sag. `leaves` is a power of two. */
export function boxTriangles(
  points: usize,
  triangles: usize,
  sags: usize,
  count: i32,
  leaves: i32,
  boxes: usize,
): void {
  for (let leaf = 0; leaf < leaves; leaf++) {
    let low = f32x4.splat(Infinity);
    let high = f32x4.splat(-Infinity);
    for (let t = leaf * LEAF_TRIANGLES; t < min(count, (leaf + 1) * LEAF_TRIANGLES); t++) {
      const sag = v128.load32_splat(sags + 4 * t);
      for (let k = 0; k < 3; k++) {
        low = f32x4.pmin(low, f32x4.sub(cornerOf(points, triangles, t, k), sag));
        high = f32x4.pmax(high, f32x4.add(cornerOf(points, triangles, t, k), sag));
      }
    }
    v128.store(boxes + NODE_BYTES * (leaves + leaf), low);
    v128.store(boxes + NODE_BYTES * (leaves + leaf), high, 16);
  }
  for (let node = leaves - 1; node > 0; node--) {
    const children = boxes + 2 * NODE_BYTES * node;
    v128.store(boxes + NODE_BYTES * node, f32x4.pmin(v128.load(children), v128.load(children, 32)));
    v128.store(boxes + NODE_BYTES * node, f32x4.pmax(v128.load(children, 16), v128.load(children, 48)), 16);
  }
}

function aimAtMesh(points: usize, triangles: usize, sags: usize, count: i32, leaves: i32, boxes: usize): void {
  meshPoints = points;
  meshTriangles = triangles;
  meshSags = sags;
  meshCount = count;
  meshLeaves = leaves;
  meshBoxes = boxes;
  lastHit = 0;
}

/** The squared distance from the origin to a segment. */
function segmentSquare(from: v128, to: v128): f32 {
  const along = f32x4.sub(to, from);
  const share = max<f32>(0, min<f32>(1, -dot3(from, along) / (dot3(along, along) + 1e-30)));
  const closest = f32x4.add(from, times(along, share));
  return dot3(closest, closest);
}

function touches(point: v128, t: i32, slack: f32): bool {
  const reach = slack + load<f32>(meshSags + 4 * t);
  const a = f32x4.sub(cornerOf(meshPoints, meshTriangles, t, 0), point);
  const b = f32x4.sub(cornerOf(meshPoints, meshTriangles, t, 1), point);
  const c = f32x4.sub(cornerOf(meshPoints, meshTriangles, t, 2), point);
  const normal = cross3(f32x4.sub(b, a), f32x4.sub(c, a));
  const height = dot3(a, normal);
  if (height * height > reach * reach * dot3(normal, normal)) return false;
  if (dot3(cross3(a, b), normal) > 0 && dot3(cross3(b, c), normal) > 0 && dot3(cross3(c, a), normal) > 0) return true;
  return min(segmentSquare(a, b), min(segmentSquare(b, c), segmentSquare(c, a))) <= reach * reach;
}

function isCovered(point: v128, slack: f32): bool {
  if (touches(point, lastHit, slack)) return true;
  const low = f32x4.sub(point, f32x4.splat(slack));
  const high = f32x4.add(point, f32x4.splat(slack));
  store<i32>(pending, 1);
  for (let top = pending + 4; top > pending; ) {
    top -= 4;
    const node = load<i32>(top);
    const box = meshBoxes + NODE_BYTES * node;
    if (i32x4.bitmask(v128.or(f32x4.lt(high, v128.load(box)), f32x4.gt(low, v128.load(box, 16)))) & 7) continue;
    if (node < meshLeaves) {
      store<i32>(top, 2 * node);
      store<i32>(top, 2 * node + 1, 4);
      top += 8;
      continue;
    }
    const first = (node - meshLeaves) * LEAF_TRIANGLES;
    for (let t = first; t < min(meshCount, first + LEAF_TRIANGLES); t++) {
      if (!touches(point, t, slack)) continue;
      lastHit = t;
      return true;
    }
  }
  return false;
}

/**
 * Marks the triangles that stray from the other mesh by more than `slack` and the sag of both. Each is tried at its corners,
 * at its centre, and at one more point for each `areaEach` of its area.
 */
export function markUncovered(
  otherPoints: usize,
  otherTriangles: usize,
  otherSags: usize,
  otherCount: i32,
  leaves: i32,
  boxes: usize,
  points: usize,
  triangles: usize,
  sags: usize,
  count: i32,
  slack: f32,
  areaEach: f32,
  marks: usize,
): void {
  aimAtMesh(otherPoints, otherTriangles, otherSags, otherCount, leaves, boxes);
  for (let t = 0; t < count; t++) {
    const reach = slack + load<f32>(sags + 4 * t);
    const a = cornerOf(points, triangles, t, 0);
    const toB = f32x4.sub(cornerOf(points, triangles, t, 1), a);
    const toC = f32x4.sub(cornerOf(points, triangles, t, 2), a);
    const normal = cross3(toB, toC);
    const samples = i32(sqrt(dot3(normal, normal)) / (2 * areaEach));
    let covered = isCovered(a, reach) && isCovered(f32x4.add(a, toB), reach) && isCovered(f32x4.add(a, toC), reach);
    let u: f32 = 0.3333;
    let v: f32 = 0.3333;
    for (let i = 0; covered && i <= samples; i++) {
      const folds = u + v > 1;
      covered = isCovered(f32x4.add(a, f32x4.add(times(toB, folds ? 1 - u : u), times(toC, folds ? 1 - v : v))), reach);
      // The inverse powers of the plastic number step evenly through a square.
      u += 0.7548777;
      v += 0.5698403;
      u -= floor(u);
      v -= floor(v);
    }
    store<u8>(marks + t, u8(!covered));
  }
}
