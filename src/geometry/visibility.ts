import { inPlace, kernels, scratch, withResident } from '../kernels/runtime.ts';
import { lengthAt } from './measure.ts';
import { across, cross, type Vector } from './transform.ts';

/** Points about the origin that cover a surface evenly, with unit normals of either sign. */
export interface Discs {
  points: Float32Array;
  normals: Float32Array;
  spacing: number;
}

const MAX_IMAGE_WIDTH = 400;
/** In spacings: a sample this far in front of another's plane hides it. */
const CLEARANCE = 0.7;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Unit vectors spread evenly over the upper hemisphere. */
export const hemisphere = (count: number): Vector[] =>
  Array.from({ length: count }, (_, i) => {
    const height = (i + 0.5) / count;
    const ring = Math.sqrt(1 - height ** 2);
    return [ring * Math.cos(i * GOLDEN_ANGLE), ring * Math.sin(i * GOLDEN_ANGLE), height];
  });

/** Lines of sight. With their opposites they fill a 32-bit mask's positive range. */
export const SIGHT_LINES = hemisphere(15);

/** For each sample, bit 2k says that it is seen from line k, and bit 2k + 1 that it is seen from the opposite side. */
export function visibility({ points, normals, spacing }: Discs, lines: Vector[] = SIGHT_LINES): Uint32Array {
  const masks = new Uint32Array(points.length / 3);
  let reach = 0;
  for (let i = 0; i < masks.length; i++) reach = Math.max(reach, lengthAt(points, i));
  const pixel = Math.max(spacing, (2 * reach) / MAX_IMAGE_WIDTH);
  const width = Math.ceil((2 * reach) / pixel) + 4;
  withResident([points, normals], () =>
    lines.forEach((line, k) => {
      const right = across(line);
      const axes = Float32Array.of(...[...right, ...cross(line, right)].map((part) => part / pixel), ...line);
      const image = scratch(16 * width * width);
      const clearance = CLEARANCE * pixel;
      kernels.markVisible(points, normals, masks.length, axes, width, clearance, 2 * k, image, inPlace(masks));
    }),
  );
  return masks;
}

export function countBits(mask: number): number {
  const pairs = mask - ((mask >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The lines, as their even bits, along which a sample is seen from both sides: nothing else lies on them. */
export const seenFromBothSides = (mask: number): number => mask & (mask >>> 1) & 0x55555555;
