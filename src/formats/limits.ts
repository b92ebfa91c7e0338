import { ShapeprintError } from '../errors.ts';

/** Each is above what a single object's scan holds, and keeps a small hostile file from claiming the machine. */
export const LIMITS = {
  /** Formats that are read piece by piece. */
  fileBytes: 16 * 2 ** 30,
  /** What is held in memory at once: a file that is read whole, or the contents of a compressed one. */
  unpackedBytes: 2 * 2 ** 30 - 1,
  /** XML, JSON and STEP, which are parsed as one string. */
  documentBytes: 500 * 2 ** 20,
  points: 100_000_000,
  triangles: 100_000_000,
  /** Splitting a concave face takes up to quadratic time. */
  faceCorners: 20_000,
  /** A UND scan keeps a whole coordinate on one line: 4 MB. */
  lineBytes: 64 * 2 ** 20,
  headerBytes: 2 ** 20,
  /** What the format's first version allows. NumPy itself stops at 10,000. */
  npyHeaderBytes: 2 ** 16,
  /** Levels of glTF nodes or 3MF components. */
  nesting: 256,
  /** Placed glTF nodes or 3MF components, and shapes in one HDF5 file. */
  parts: 1_000_000,
  /** Of XML that describes a file: an E57 file's scans, a slicer's settings. */
  elements: 2_000_000,
} as const;

export const formatCount = (count: number): string => count.toLocaleString('en-US');

export function checkLimit(limit: keyof typeof LIMITS, count: number, what: string = limit): void {
  if (count <= LIMITS[limit]) return;
  throw new ShapeprintError(
    'too-large',
    `it has ${formatCount(count)} ${what}, and the limit is ${formatCount(LIMITS[limit])}.`,
  );
}

/** Real scans pack by less than 30 to 1. Small contents are let through whatever their ratio. */
const SUSPICIOUS = { ratio: 200, bytes: 64 * 2 ** 20 };

/** Refuses contents that are too large, or that swell as only a made-up file does. */
export function checkUnpacked(unpacked: number, packed: number): void {
  checkLimit('unpackedBytes', unpacked, 'bytes when unpacked');
  if (unpacked <= Math.max(SUSPICIOUS.bytes, SUSPICIOUS.ratio * packed)) return;
  throw new ShapeprintError(
    'too-large',
    `it unpacks to more than ${SUSPICIOUS.ratio} times its size, which is the limit. Unpack it first if it is sound.`,
  );
}

/** In a folder, a table of no more rows than this is taken for a pose or a camera matrix, not for a shape. */
export const POSE_ROWS = 4;
