import { bounds } from '../geometry/measure.ts';
import { evenIndices, indicesWhere } from '../geometry/sample.ts';
import { type Image, isJoined, pointsAt, STEEPEST } from './image.ts';

/** In radians: at a hollow fold of more than this, an object stands on something or touches it. */
export const FOLD = 0.33;
const FOLD_PIXELS = 2;
/** In depth for each pixel: a steeper slope parts two objects. */
export const PARTING = 3;
const SMALLEST_LUMP = 50;
const WIDTH_SAMPLES = 1000;

/** Those of some pixels for which `holds` holds. */
export const pixelsWhere = (pixels: Uint32Array, holds: (pixel: number) => boolean): Uint32Array => {
  const kept = indicesWhere(pixels.length, (at) => holds(pixels[at]));
  for (let at = 0; at < kept.length; at++) kept[at] = pixels[kept[at]];
  return kept;
};

/** A 1 for each of some pixels. */
export function maskOf({ width, height }: Image, pixels: Uint32Array): Uint8Array {
  const mask = new Uint8Array(width * height);
  for (let at = 0; at < pixels.length; at++) mask[pixels[at]] = 1;
  return mask;
}

/** The sets among `chosen` that are joined, by slopes of no more than `steepest`. */
export function regionsOf(image: Image, chosen: Uint32Array, steepest = STEEPEST): Uint32Array[] {
  const { pixels, width, focalLength } = image;
  const isLeft = maskOf(image, chosen);
  const queue = new Uint32Array(chosen.length);
  const regions: Uint32Array[] = [];
  const steps = [-1, 1, -width, width];
  let end = 0;
  for (let seed = 0; seed < chosen.length; seed++) {
    if (!isLeft[chosen[seed]]) continue;
    const start = end;
    isLeft[chosen[seed]] = 0;
    queue[end++] = chosen[seed];
    for (let at = start; at < end; at++) {
      for (let side = 0; side < 4; side++) {
        const next = queue[at] + steps[side];
        if (!isLeft[next] || !isJoined(pixels, queue[at], next, steepest, focalLength)) continue;
        isLeft[next] = 0;
        queue[end++] = next;
      }
    }
    regions.push(queue.subarray(start, end));
  }
  return regions;
}

/** The longest side of the box round a region. */
export function widthOf(image: Image, region: Uint32Array): number {
  const { min, max } = bounds(
    pointsAt(
      image,
      evenIndices(region.length, WIDTH_SAMPLES).map((at) => region[at]),
    ),
  );
  return Math.max(...max.map((high, k) => high - min[k]));
}

/** In radians, and positive where it is hollow: how the surface folds between two pixels. */
export function foldBetween({ pixels, normals }: Image, a: number, b: number): number {
  let fold = 0;
  let square = 0;
  for (let k = 0; k < 3; k++) {
    const part = pixels[4 * b + k] - pixels[4 * a + k];
    fold += part * (normals[3 * a + k] - normals[3 * b + k]);
    square += part * part;
  }
  return fold / Math.sqrt(square);
}

/** For each of the `chosen` pixels, the width of its lump: what is left of its region between hollow folds. */
export function lumpWidths(image: Image, chosen: Uint32Array): Float32Array {
  const isCut = (i: number, step: number): boolean =>
    foldBetween(image, i - FOLD_PIXELS * step, i + FOLD_PIXELS * step) > FOLD;
  const widths = new Float32Array(image.width * image.height);
  for (const lump of regionsOf(
    image,
    pixelsWhere(chosen, (i) => !isCut(i, 1) && !isCut(i, image.width)),
    PARTING,
  )) {
    const side = lump.length < SMALLEST_LUMP ? 0 : widthOf(image, lump);
    for (let at = 0; at < lump.length; at++) widths[lump[at]] = side;
  }
  return widths;
}
