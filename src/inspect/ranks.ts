/** The upper bits of a float's magnitude, which sort as the magnitudes do. */
const bucketOf = (bits: number): number => (bits & 0x7fffffff) >>> 17;
const FINITE_BUCKETS = bucketOf(0x7f800000);

/** The magnitude that a `share` of the finite `values` do not exceed, without sorting them all; 0 if there are none. */
export function magnitudeAt(values: Float32Array, share: number): number {
  const bits = new Int32Array(values.buffer, values.byteOffset, values.length);
  const counts = new Uint32Array(bucketOf(-1) + 1);
  for (let i = 0; i < bits.length; i++) counts[bucketOf(bits[i])]++;
  let total = 0;
  for (let bucket = 0; bucket < FINITE_BUCKETS; bucket++) total += counts[bucket];
  if (total === 0) return 0;
  let [rank, bucket] = [Math.round(share * (total - 1)), 0];
  while (rank >= counts[bucket]) rank -= counts[bucket++];
  const within = new Float32Array(counts[bucket]);
  for (let i = 0, n = 0; i < bits.length; i++) if (bucketOf(bits[i]) === bucket) within[n++] = Math.abs(values[i]);
  return within.sort()[rank];
}

/** The indices of the values whose magnitude is above `low` and at most `high`. */
export function indicesBetween(values: Float32Array, low: number, high = Infinity): Uint32Array {
  let indices = new Uint32Array(1024);
  let count = 0;
  for (let i = 0; i < values.length; i++) {
    const size = Math.abs(values[i]);
    if (!(size > low && size <= high)) continue;
    if (count === indices.length) indices = new Uint32Array(indices.buffer.transferToFixedLength(16 * count));
    indices[count++] = i;
  }
  return indices.slice(0, count);
}
