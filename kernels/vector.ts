// Three-vectors in the first lanes of a v128. The fourth lane is ignored.

export function dot3(a: v128, b: v128): f32 {
  const products = f32x4.mul(a, b);
  return f32x4.extract_lane(products, 0) + f32x4.extract_lane(products, 1) + f32x4.extract_lane(products, 2);
}

export function cross3(a: v128, b: v128): v128 {
  const aTurned = v128.shuffle<f32>(a, a, 1, 2, 0, 3);
  const bTurned = v128.shuffle<f32>(b, b, 1, 2, 0, 3);
  const product = f32x4.sub(f32x4.mul(a, bTurned), f32x4.mul(aTurned, b));
  return v128.shuffle<f32>(product, product, 1, 2, 0, 3);
}

export function times(a: v128, factor: f32): v128 {
  return f32x4.mul(a, f32x4.splat(factor));
}

export function unit3(a: v128): v128 {
  return times(a, 1 / sqrt<f32>(dot3(a, a) + 1e-30));
}

export function laneTotal(a: v128): f32 {
  const pairs = f32x4.add(a, v128.shuffle<f32>(a, a, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

/** Reads the triple at `index` of a flat array, with zero in the fourth lane. */
export function load3(triples: usize, index: i32): v128 {
  return f32x4.replace_lane(v128.load(triples + 12 * index), 3, 0);
}

export function store3(triples: usize, index: i32, a: v128): void {
  v128.store64_lane(triples + 12 * index, a, 0);
  store<f32>(triples + 12 * index, f32x4.extract_lane(a, 2), 8);
}
