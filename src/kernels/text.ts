import { kernels, withLent } from './runtime.ts';

/** Reads up to `most` points from whole lines into `room`, and returns how many. */
export type PlainReader = (lines: Uint8Array, room: Float32Array, most: number) => number;

/** A point takes at least this much text: three digits, each with a separator. */
export const LEAST_POINT_BYTES = 6;
const SPARE_BYTES = 256;

/** Reads `lines` up to the first that is unusual. `take` must copy the points, and hears how many bytes they took. */
export function readPlain(lines: Uint8Array, read: PlainReader, take: (points: Float64Array, bytes: number) => void) {
  const most = Math.floor(lines.length / LEAST_POINT_BYTES);
  withLent([6 * most], lines.length + SPARE_BYTES, (room) => {
    take(new Float64Array(room.buffer, room.byteOffset, 3 * read(lines, room, most)), kernels.textRead());
  });
}

/** For up to `wanted` lines of at least `width` words, of which those numbered `x`, `y` and `z` are a point. */
export const plainRows =
  ([x, y, z]: number[], wanted: number, width = 0): PlainReader =>
  (lines, room, most) =>
    kernels.readPlainRows(
      lines,
      lines.length,
      room,
      Math.min(most, wanted),
      Math.max(width, x + 1, y + 1, z + 1),
      x,
      y,
      z,
    );

/** For the corners of an STL file's triangles. */
export const plainFacets: PlainReader = (lines, room, most) => kernels.readPlainFacets(lines, lines.length, room, most);
