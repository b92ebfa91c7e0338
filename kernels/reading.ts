/** Packs together the first `bytes` bytes, at most 48, of each of `count` records. */
export function packRecords(records: usize, stride: usize, count: i32, bytes: usize, packed: usize): void {
  for (let i = 0; i < count; i++, records += stride, packed += bytes) {
    v128.store(packed, v128.load(records));
    if (bytes <= 16) continue;
    v128.store(packed, v128.load(records, 16), 16);
    v128.store(packed, v128.load(records, 32), 32);
  }
}

/**
 * Packs the corners of PLY faces, up to the first whose list at `cornersAt` is not a triangle or whose byte at
 * `otherAt` differs from the first face's. Returns how many it packed.
 */
export function packTriangles(
  records: usize,
  stride: usize,
  count: i32,
  cornersAt: usize,
  indexBytes: i32,
  otherAt: usize,
  other: u32,
  triangles: usize,
): i32 {
  for (let i = 0; i < count; i++, records += stride, triangles += 12) {
    if (load<u8>(records + cornersAt) !== 3 || <u32>load<u8>(records + otherAt) !== other) return i;
    const corners = v128.load(records + cornersAt, 1);
    v128.store(triangles, indexBytes === 4 ? corners : i32x4.extend_low_i16x8_u(corners));
  }
  return count;
}

/** The largest of `count` 32-bit words, unsigned, after each is masked. */
export function largestWord(words: usize, count: i32, mask: i32): f64 {
  const masks = i32x4.splat(mask);
  let lanes = i32x4.splat(0);
  let i = 0;
  for (; i + 8 <= count; i += 8, words += 32) {
    lanes = i32x4.max_u(lanes, i32x4.max_u(v128.and(v128.load(words), masks), v128.and(v128.load(words, 16), masks)));
  }
  let largest = max(
    max(<u32>i32x4.extract_lane(lanes, 0), <u32>i32x4.extract_lane(lanes, 1)),
    max(<u32>i32x4.extract_lane(lanes, 2), <u32>i32x4.extract_lane(lanes, 3)),
  );
  for (; i < count; i++, words += 4) largest = max(largest, load<u32>(words) & <u32>mask);
  return <f64>largest;
}

/** Unpacks LZF until `length` bytes are written, and returns whether they were. Writes up to 288 bytes too many. */
export function unpackLzf(packed: usize, packedLength: usize, unpacked: usize, length: usize): bool {
  const packedEnd = packed + packedLength;
  const end = unpacked + length;
  let to = unpacked;
  while (to < end && packed < packedEnd) {
    const control = <usize>load<u8>(packed++);
    if (control < 32) {
      v128.store(to, v128.load(packed));
      v128.store(to, v128.load(packed, 16), 16);
      packed += control + 1;
      to += control + 1;
      continue;
    }
    let run = (control >> 5) + 2;
    if (run === 9) run += <usize>load<u8>(packed++);
    const back = ((control & 31) << 8) + <usize>load<u8>(packed++) + 1;
    if (back > to - unpacked) return false;
    // A copy that overlaps its own output repeats it, so it goes in steps no longer than the distance.
    if (back >= 16) for (let i: usize = 0; i < run; i += 16) v128.store(to + i, v128.load(to + i - back));
    else if (back >= 4) for (let i: usize = 0; i < run; i += 4) store<u32>(to + i, load<u32>(to + i - back));
    else for (let i: usize = 0; i < run; i++) store<u8>(to + i, load<u8>(to + i - back));
    to += run;
  }
  return to >= end && packed <= packedEnd;
}

/** Unpacks LZF as `unpackLzf` does, and gathers `count` points from the runs of float32 at `x`, `y` and `z` in it. */
export function unpackLzfPoints(
  packed: usize,
  packedLength: usize,
  unpacked: usize,
  length: usize,
  x: usize,
  y: usize,
  z: usize,
  count: i32,
  points: usize,
): bool {
  if (!unpackLzf(packed, packedLength, unpacked, length)) return false;
  for (let at = unpacked; at < unpacked + 4 * count; at += 4, points += 12) {
    store<u32>(points, load<u32>(at + x));
    store<u32>(points, load<u32>(at + y), 4);
    store<u32>(points, load<u32>(at + z), 8);
  }
  return true;
}
