function sketchProduct(one: usize, other: usize, length: i32): i32 {
  let sums = i32x4.splat(0);
  for (let at = 0; at < length; at += 16) {
    const a = v128.load(one + at);
    const b = v128.load(other + at);
    const pairs = i16x8.add(i16x8.extmul_low_i8x16_s(a, b), i16x8.extmul_high_i8x16_s(a, b));
    sums = i32x4.add(sums, i32x4.extadd_pairwise_i16x8_s(pairs));
  }
  const halves = i32x4.add(sums, v128.shuffle<i32>(sums, sums, 2, 3, 0, 1));
  return i32x4.extract_lane(halves, 0) + i32x4.extract_lane(halves, 1);
}

/** For each of `count` rows, its largest dot product with those `sought`. All are `length` signed bytes, a multiple of 16, above -128. */
export function sketchProducts(
  sought: usize,
  soughtCount: i32,
  rows: usize,
  count: i32,
  length: i32,
  products: usize,
): void {
  for (let row = 0; row < count; row++) {
    let largest = i32.MIN_VALUE;
    for (let i = 0; i < soughtCount; i++) {
      largest = max(largest, inline.always(sketchProduct(sought + i * length, rows + row * length, length)));
    }
    store<i32>(products + 4 * row, largest);
  }
}
