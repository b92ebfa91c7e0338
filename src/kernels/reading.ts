import { kernels, output, scratch, withLent } from './runtime.ts';

/** Long arrays go to the kernel in pieces that stay in the processor's cache. */
const PIECE_WORDS = 2 ** 15;
/** LZF's longest copy, rounded up to whole vectors. */
const LZF_OVERRUN_BYTES = 288;
/** The exponent of a float32, all of whose bits are set in NaN and the infinities. */
const EXPONENT_BITS = 0x7f800000;

/** Fills `packed` with the first `bytes` bytes, at most 48, of each record. */
export function packRecords(records: Uint8Array, stride: number, bytes: number, packed: ArrayBufferView): void {
  kernels.packRecords(records, stride, packed.byteLength / bytes, bytes, output(packed));
}

/** Little-endian faces of one size: where the length of their list of corners is, and that of one other list. */
export interface FaceRecord {
  stride: number;
  cornersAt: number;
  indexBytes: number;
  otherAt: number;
  otherLength: number;
}

/**
 * Packs the `count` faces that `fill` writes, up to the first that is laid out otherwise, and returns how many came
 * before it. `take` must copy their triangles.
 */
export function packTriangles(
  count: number,
  { stride, cornersAt, indexBytes, otherAt, otherLength }: FaceRecord,
  fill: (records: Uint8Array) => void,
  take: (triangles: Uint32Array) => void,
): number {
  return withLent([Math.ceil((count * stride) / 4), 3 * count], 0, (records, room) => {
    fill(new Uint8Array(records.buffer, records.byteOffset, count * stride));
    const packed = kernels.packTriangles(records, stride, count, cornersAt, indexBytes, otherAt, otherLength, room);
    take(new Uint32Array(room.buffer, room.byteOffset, 3 * packed));
    return packed;
  });
}

function largestWord(words: Uint32Array | Float32Array, mask: number): number {
  let largest = 0;
  for (let start = 0; start < words.length; start += PIECE_WORDS) {
    const piece = words.subarray(start, start + PIECE_WORDS);
    largest = Math.max(largest, kernels.largestWord(piece, piece.length, mask));
  }
  return largest;
}

export const largestIndex = (indices: Uint32Array): number => largestWord(indices, -1);

export const allFinite32 = (values: Float32Array): boolean => largestWord(values, EXPONENT_BITS) < EXPONENT_BITS;

/** The first `length` bytes that LZF data holds; undefined if it is damaged or holds fewer. */
export function unpackLzf(packed: Uint8Array, length: number): Uint8Array | undefined {
  const unpacked = new Uint8Array(length + LZF_OVERRUN_BYTES);
  const whole = kernels.unpackLzf(packed, packed.length, output(unpacked), length);
  return whole ? unpacked.subarray(0, length) : undefined;
}

/** Like `unpackLzf`, for data with runs of float32 x, y and z at `offsets`. Fills `points`, or returns false. */
export function unpackLzfPoints(packed: Uint8Array, [x, y, z]: number[], points: Float32Array): boolean {
  const count = points.length / 3;
  const length = Math.max(x, y, z) + 4 * count;
  const unpacked = scratch(length + LZF_OVERRUN_BYTES);
  return kernels.unpackLzfPoints(packed, packed.length, unpacked, length, x, y, z, count, output(points)) !== 0;
}
