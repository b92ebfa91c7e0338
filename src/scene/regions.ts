import { bounds } from '../geometry/measure.ts';
import { evenIndices, indicesWhere } from '../geometry/sample.ts';
import { type Image, isJoined, pixelsOfKind, pointsAt, STEEPEST, THING } from './image.ts';

/** In radians: at a hollow fold of more than this, an object stands on something or touches it. */
export const FOLD = 0.33;
const FOLD_PIXELS = 2;
/** In depth for each pixel: a steeper slope parts two objects. */
export const PARTING = 3;
/** A region that holds less of some pixels is only grazed by them. */
const COVERED = 0.05;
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

/** What is left of some pixels' regions between their hollow folds. */
function lumpsOf(image: Image, chosen: Uint32Array): Uint32Array[] {
  const isCut = (i: number, step: number): boolean =>
    foldBetween(image, i - FOLD_PIXELS * step, i + FOLD_PIXELS * step) > FOLD;
  return regionsOf(
    image,
    pixelsWhere(chosen, (i) => !isCut(i, 1) && !isCut(i, image.width)),
    PARTING,
  );
}

/** For each pixel of some regions, the width of its own. */
export function widthsOf(image: Image, regions: Uint32Array[]): Float32Array {
  const widths = new Float32Array(image.width * image.height);
  for (const region of regions) {
    const side = region.length < SMALLEST_LUMP ? 0 : widthOf(image, region);
    for (let at = 0; at < region.length; at++) widths[region[at]] = side;
  }
  return widths;
}

/** For each of some pixels, how many others that have no owner lie in the regions that they largely cover. */
export function leftoverIn(regions: Uint32Array[], pixels: Uint32Array, isOn: Uint8Array, isOwned: Uint8Array): number {
  const least = COVERED * pixels.length;
  let leftover = 0;
  for (const region of regions) {
    let [on, free] = [0, 0];
    for (let at = 0; region.length > least && at < region.length; at++) {
      on += isOn[region[at]];
      free += 1 - (isOn[region[at]] | isOwned[region[at]]);
    }
    if (on > least) leftover += free;
  }
  return leftover / pixels.length;
}

/** The things of a scene, in two ways. */
export interface Parts {
  things: Uint32Array;
  /** Those that no jump in depth divides, and the same cut at hollow folds. */
  apart: Uint32Array[];
  lumps: Uint32Array[];
}

export function partsOf(image: Image): Parts {
  const things = pixelsOfKind(image, THING);
  return { things, apart: regionsOf(image, things, PARTING), lumps: lumpsOf(image, things) };
}
