// The hidden layer of an extreme learning machine and its normal equations.
// Activations are rounded to 12 bits: WebAssembly multiplies 16-bit integers twice as fast as floats, sums them
// exactly, and the rounding is a thousand times weaker than the machine's own ridge.
import { solveCholesky } from './matrix';
import { laneTotal } from './vector';

/** Bytes of activations summed before a 32-bit lane could overflow: 256 products of 2^22 to each of four lanes. */
const CHUNK_BYTES = 2048;

/** Four activations as floats whose low 16 bits are the rounded value. */
function activate(at: usize, bytes: i32, node: usize, slope: f32): v128 {
  let sum = f32x4.add(v128.load32_splat(node, 12), f32x4.mul(v128.load(at), v128.load32_splat(node)));
  sum = f32x4.add(sum, f32x4.mul(v128.load(at + bytes), v128.load32_splat(node, 4)));
  sum = f32x4.add(sum, f32x4.mul(v128.load(at + 2 * bytes), v128.load32_splat(node, 8)));
  const rounder = f32x4.splat(12582912);
  return i32x4.sub(f32x4.add(f32x4.pmax(sum, f32x4.mul(sum, f32x4.splat(slope))), rounder), rounder);
}

function total(sums: v128): f64 {
  const pairs = i64x2.add(i64x2.extend_low_i32x4_s(sums), i64x2.extend_high_i32x4_s(sums));
  return f64(i64x2.extract_lane(pairs, 0) + i64x2.extract_lane(pairs, 1));
}

function addPair(at: usize, first: v128, second: v128): void {
  v128.store(at, f64x2.add(v128.load(at), f64x2(total(first), total(second))));
}

/** Adds the products of four rows of activations with two others to a 4 × 2 tile of `gram`. */
function addTile(a: usize, b: usize, bytes: i32, gram: usize, rowBytes: i32): void {
  let s00 = i32x4.splat(0);
  let s01 = s00;
  let s10 = s00;
  let s11 = s00;
  let s20 = s00;
  let s21 = s00;
  let s30 = s00;
  let s31 = s00;
  for (const end = a + bytes; a < end; a += 16, b += 16) {
    const b0 = v128.load(b);
    const b1 = v128.load(b, CHUNK_BYTES);
    let x = v128.load(a);
    s00 = i32x4.add(s00, i32x4.dot_i16x8_s(x, b0));
    s01 = i32x4.add(s01, i32x4.dot_i16x8_s(x, b1));
    x = v128.load(a, CHUNK_BYTES);
    s10 = i32x4.add(s10, i32x4.dot_i16x8_s(x, b0));
    s11 = i32x4.add(s11, i32x4.dot_i16x8_s(x, b1));
    x = v128.load(a, 2 * CHUNK_BYTES);
    s20 = i32x4.add(s20, i32x4.dot_i16x8_s(x, b0));
    s21 = i32x4.add(s21, i32x4.dot_i16x8_s(x, b1));
    x = v128.load(a, 3 * CHUNK_BYTES);
    s30 = i32x4.add(s30, i32x4.dot_i16x8_s(x, b0));
    s31 = i32x4.add(s31, i32x4.dot_i16x8_s(x, b1));
  }
  inline.always(addPair(gram, s00, s01));
  inline.always(addPair(gram + rowBytes, s10, s11));
  inline.always(addPair(gram + 2 * rowBytes, s20, s21));
  inline.always(addPair(gram + 3 * rowBytes, s30, s31));
}

/**
 * Writes (ridge × I + HᵀH)⁻¹ Hᵀ `targets` to `sides` in float64, where H = max(z, slope × z) and z = node · (x, y, z, 1).
 * `runs` holds all x, y and z of the probes, whose count is a multiple of eight; the nodes' is a multiple of four.
 * No |z| may exceed 2047. `hidden` holds CHUNK_BYTES for each node.
 */
export function fitElm(
  runs: usize,
  targets: usize,
  probes: i32,
  nodes: usize,
  count: i32,
  slope: f32,
  ridge: f64,
  hidden: usize,
  gram: usize,
  sides: usize,
): void {
  memory.fill(gram, 0, 8 * count * count);
  memory.fill(sides, 0, 8 * count);
  for (let first = 0; first < probes; first += CHUNK_BYTES / 2) {
    const bytes = min(CHUNK_BYTES, 2 * (probes - first));
    for (let j = 0; j < count; j++) {
      let side = f32x4.splat(0);
      for (let at = 0; at < bytes; at += 16) {
        const offset = 4 * first + 2 * at;
        const low = inline.always(activate(runs + offset, 4 * probes, nodes + 16 * j, slope));
        const high = inline.always(activate(runs + offset + 16, 4 * probes, nodes + 16 * j, slope));
        v128.store(hidden + j * CHUNK_BYTES + at, i16x8.narrow_i32x4_s(low, high));
        side = f32x4.add(side, f32x4.mul(f32x4.convert_i32x4_s(low), v128.load(targets + offset)));
        side = f32x4.add(side, f32x4.mul(f32x4.convert_i32x4_s(high), v128.load(targets + offset, 16)));
      }
      store<f64>(sides + 8 * j, load<f64>(sides + 8 * j) + laneTotal(side));
    }
    for (let i = 0; i < count; i += 4) {
      for (let j = 0; j < i + 4; j += 2) {
        addTile(hidden + i * CHUNK_BYTES, hidden + j * CHUNK_BYTES, bytes, gram + 8 * (i * count + j), 8 * count);
      }
    }
  }
  for (let at = gram; at < gram + 8 * count * count; at += 8 * (count + 1)) store<f64>(at, load<f64>(at) + ridge);
  solveCholesky(gram, count, sides, 1);
}
