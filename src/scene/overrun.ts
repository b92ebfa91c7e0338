import { dot, normalised } from '../geometry/transform.ts';
import { BACKGROUND, type Image, isJoined } from './image.ts';
import { FOLD, foldBetween } from './regions.ts';

/** In depth for each pixel: a surface that falls away more steeply has ended. */
const DROP = 1.6;

/** The sine of the angle at which one pixel rises over another's tangent plane, past which they are on different levels. */
const RISE = 0.4;

function slopeOver({ pixels, normals }: Image, base: number, other: number): number {
  const line = [0, 1, 2].map((k) => pixels[4 * other + k] - pixels[4 * base + k]);
  return dot(normalised(line), normals.subarray(3 * base, 3 * base + 3));
}

/**
 * The share of the edge of some pixels past which the scene's surface runs on. A model that fits only part of an
 * object, or the rim of a table, has much of that. The pixels are `gap` apart, and the scene is tried `stride` away.
 */
export function overrunOf(
  image: Image,
  shown: Uint32Array,
  isOn: (pixel: number) => boolean,
  gap: number,
  stride: number,
  isOwned?: Uint8Array,
): number {
  const { width, pixels, focalLength } = image;
  let [edge, overrun] = [0, 0];
  for (const step of [1, -1, width, -width]) {
    for (const i of shown) {
      const outside = i + stride * step;
      const inside = i - (stride - gap) * step;
      if (isOn(i + gap * step) || isOn(outside) || !isOn(inside)) continue;
      edge++;
      if (isOwned?.[outside] || !isJoined(pixels, i, outside, DROP * stride, focalLength)) continue;
      const fold = foldBetween(image, inside, outside);
      // An object's top is as level as the table behind it, but lies higher.
      const isAbove =
        pixels[4 * outside + 3] === BACKGROUND && fold > -FOLD && slopeOver(image, outside, inside) > RISE;
      if (fold < FOLD && !isAbove) overrun++;
    }
  }
  return overrun / (edge || 1);
}
