import { ShapeprintError } from '../errors.js';

/** Each is above what a single object's scan holds, and keeps a small hostile file from claiming the machine. */
export const LIMITS = {
  /** Formats that are read piece by piece. */
  fileBytes: 16 * 2 ** 30,
  /** What is held in memory at once: a file that is read whole, or the contents of a compressed one. */
  unpackedBytes: 2 * 2 ** 30 - 1,
  points: 100_000_000,
  triangles: 100_000_000,
  /** Splitting a concave face takes up to quadratic time. */
  faceCorners: 20_000,
  /** A UND scan keeps a whole coordinate on one line: 4 MB. */
  lineBytes: 64 * 2 ** 20,
  headerBytes: 2 ** 20,
  /** Levels of glTF nodes or 3MF components. */
  nesting: 256,
  /** Placed glTF nodes or 3MF components, and shapes in one HDF5 file. */
  parts: 1_000_000,
} as const;

export const formatCount = (count: number): string => count.toLocaleString('en-US');

export function checkLimit(limit: keyof typeof LIMITS, count: number, what: string = limit): void {
  if (count <= LIMITS[limit]) return;
  throw new ShapeprintError(
    'too-large',
    `it has ${formatCount(count)} ${what}, and the limit is ${formatCount(LIMITS[limit])}.`,
  );
}
