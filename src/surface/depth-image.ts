import { keepPoints } from '../geometry/clean.ts';
import { facingShare, quantile } from '../geometry/measure.ts';
import { evenIndices, gatherTriangles, indicesWhere, longestSide } from '../geometry/sample.ts';
import type { Shape } from '../geometry/shape.ts';

// What depth cameras leave in the files that they write.

/** A cloud without the pixels that had no reading, which cameras store as 0, 0, 0. One such point may be real. */
export function withoutBlankPixels(cloud: Shape): Shape {
  const { positions } = cloud;
  const isBlank = (i: number): boolean => !(positions[3 * i] || positions[3 * i + 1] || positions[3 * i + 2]);
  let blanks = 0;
  for (let i = 0; i < positions.length / 3 && blanks < 2; i++) blanks += Number(isBlank(i));
  return blanks < 2 ? cloud : keepPoints({ ...cloud, triangles: undefined }, (i) => !isBlank(i));
}

const MIN_TRIANGLES = 1000;
/** A surface tilted to where a camera loses it stretches a pixel this many times. A longer triangle spans a jump. */
const MAX_STRETCH = 4;
const MIN_REGULAR_SHARE = 0.85;
/** The triangles of one view all face the camera, while those of a solid cancel out. */
const MIN_FACING = 0.4;
export const CLOSED = 0.02;

/** The measured points of a mesh that may be a depth image with triangles across its jumps. */
export function pixelsOf({ positions, triangles, unit }: Shape): Shape | undefined {
  const count = (triangles?.length ?? 0) / 3;
  if (!triangles || count < MIN_TRIANGLES) return undefined;
  const sides = Array.from(evenIndices(count, MIN_TRIANGLES), (t) => longestSide(positions, triangles, t));
  const longest = MAX_STRETCH * quantile(sides, 0.5);
  if (quantile(sides, MIN_REGULAR_SHARE) > longest || facingShare(positions, triangles) < CLOSED) return undefined;
  const regular = gatherTriangles(
    triangles,
    indicesWhere(count, (t) => longestSide(positions, triangles, t) <= longest),
  );
  if (facingShare(positions, regular) < MIN_FACING) return undefined;
  const isMeasured = new Uint8Array(positions.length / 3);
  for (const corner of regular) isMeasured[corner] = 1;
  return keepPoints({ positions, unit }, (i) => isMeasured[i] === 1);
}
