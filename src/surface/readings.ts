import type { Shape } from '../geometry/shape.ts';
import { pixelsOf } from './depth-image.ts';
import { prepareSurface, type Surface, type SurfaceOptions } from './surface.ts';
import { findTable, liftOff, removeTable } from './table.ts';

/** A scan to be recognised, as each surface that it might be, the likelier first: with and without what seems a table. */
export type Probe = Surface[];

/** The surface to store or to compare against. A mesh is a model, and is kept whole. */
export function prepareReference(shape: Shape, options?: SurfaceOptions): Surface {
  const surface = prepareSurface(shape, options);
  const object = shape.triangles?.length ? shape : removeTable(shape, surface);
  return object === shape ? surface : prepareSurface(object, options);
}

export function prepareProbe(shape: Shape, options?: SurfaceOptions): Probe {
  const pixels = pixelsOf(shape);
  if (pixels) return [...prepareProbe(pixels, options), prepareSurface(shape, options)];
  const surface = prepareSurface(shape, options);
  const table = findTable(surface);
  const object = table ? liftOff(shape, surface, table) : shape;
  if (object === shape) return [surface];
  const lifted = prepareSurface(object, options);
  return table?.isCertain ? [lifted, surface] : [surface, lifted];
}
