// An organised cloud keeps the rows and columns of the image that it was made from.
import { meanOf } from '../../geometry/measure.ts';
import type { Positions, Shape } from '../../geometry/shape.ts';

const PIXELS_TRIED = 4096;
const LEAST_READINGS = 16;
/** Steps by this share of the pixels never fall in line with the rows. */
const GOLDEN_SHARE = (Math.sqrt(5) - 1) / 2;
/** Root mean square, in pixels: a point must project into its own pixel. */
const LARGEST_MISFIT = 0.5;

/** The straight line that leads best from values to their pixels. */
function fitLine(values: number[], pixels: number[]): { gain: number; misfit: number } {
  const [value, pixel] = [meanOf(values), meanOf(pixels)];
  const gain =
    meanOf(values.map((each, i) => (each - value) * (pixels[i] - pixel))) /
    meanOf(values.map((each) => (each - value) ** 2));
  return { gain, misfit: Math.sqrt(meanOf(values.map((each, i) => (pixel + gain * (each - value) - pixels[i]) ** 2))) };
}

/** The focal length along one axis, or NaN. A shallow height map nearly fits a pinhole, but fits parallel rays better. */
function focalLengthAlong(offsets: number[], depths: number[], pixels: number[]): number {
  const slopes = offsets.map((offset, i) => offset / depths[i]);
  const { gain, misfit } = fitLine(slopes, pixels);
  return misfit <= Math.min(LARGEST_MISFIT, fitLine(offsets, pixels).misfit) ? Math.abs(gain) : Number.NaN;
}

/** The cloud, with a focal length if its rows of `width` points fit a pinhole camera at the origin that looks along z. */
export function organisedCloud(positions: Positions, width: number): Shape {
  const count = positions.length / 3;
  if (!(width > 1 && count > width)) return { positions };
  const tried = Array.from({ length: PIXELS_TRIED }, (_, i) => Math.floor(((i * GOLDEN_SHARE) % 1) * count));
  // Cameras mark a blank pixel with NaN, or with a depth of 0.
  const isReading = (i: number) =>
    positions[3 * i + 2] !== 0 && positions.subarray(3 * i, 3 * i + 3).every(Number.isFinite);
  const seen = [...new Set(tried)].filter(isReading);
  if (seen.length < LEAST_READINGS || seen.some((i) => positions[3 * i + 2] < 0)) return { positions };
  const [x, y, z] = [0, 1, 2].map((axis) => seen.map((i) => positions[3 * i + axis]));
  const [columns, rows] = [seen.map((i) => i % width), seen.map((i) => Math.floor(i / width))];
  const focalLength = Math.sqrt(focalLengthAlong(x, z, columns) * focalLengthAlong(y, z, rows));
  return focalLength > 0 ? { positions, focalLength } : { positions };
}
