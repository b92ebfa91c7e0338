import type { Shape } from '../geometry/shape.ts';
import { markBackground } from './background.ts';
import { imagesOf, MIN_POINTS, pixelsOfKind, THING } from './image.ts';
import { PARTING, regionsOf } from './regions.ts';

/** Each of several objects holds at least this share of what stands in a scene, and none holds more than this. */
const SHARES = { least: 0.03, most: 0.75 };
const SEVERAL = 3;

/** Whether a scan falls into several things that stand apart. */
export function holdsSeveral(scan: Shape): boolean {
  if (scan.positions.length < 3 * SEVERAL * MIN_POINTS) return false;
  const [image] = imagesOf(scan);
  const all = pixelsOfKind(image, THING).length;
  markBackground(image, Infinity);
  const things = pixelsOfKind(image, THING);
  const shares = regionsOf(image, things, PARTING).map(({ length }) => length / things.length);
  // The parts of one object may hide each other, but then they stand on no table.
  const wanted = things.length < SHARES.most * all ? SEVERAL - 1 : SEVERAL;
  return (
    shares.filter((share) => share > SHARES.least).length >= wanted && shares.every((share) => share < SHARES.most)
  );
}
