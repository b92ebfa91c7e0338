import { type Image, isJoined } from './image.ts';
import { FOLD, foldBetween } from './regions.ts';

/** In depth for each pixel: a surface that falls away more steeply has ended. */
const DROP = 1.6;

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
      if (foldBetween(image, inside, outside) < FOLD) overrun++;
    }
  }
  return overrun / (edge || 1);
}
