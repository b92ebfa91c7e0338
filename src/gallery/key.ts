import { createHash } from 'node:crypto';
import type { Shape } from '../geometry/shape.ts';

export const KEY_LENGTH = 64;

/** A digest of a shape's geometry and unit: the same for the same scan, whatever its file is called. */
export function keyOf({ positions, triangles = new Uint32Array(), unit }: Shape): string {
  const layout = JSON.stringify([positions.BYTES_PER_ELEMENT, positions.length, unit]);
  return createHash('sha256').update(layout).update(positions).update(triangles).digest('hex');
}
