import type { Shape } from '../geometry/shape.ts';
import { pixelsOf } from './depth-image.ts';
import { prepareSurface, type Surface, type SurfaceOptions } from './surface.ts';
import { findTable, liftOff, removeTable } from './table.ts';

/** A surface with the points or triangles that it was made from, which an inspection measures. */
export type Reading = Surface & { shape: Shape };

/** A surface with its own triangles, if it was made from a mesh and they are at hand. */
export type Reference = Surface & { mesh?: Shape };

const readingOf = (shape: Shape, options?: SurfaceOptions): Reading => ({ ...prepareSurface(shape, options), shape });

/** A scan to be recognised, as each surface that it might be, the likelier first: with and without what seems a table. */
export type Probe = Reading[];

/** The surface to store or to compare against. A mesh is a model, and is kept whole. */
export function prepareReference(shape: Shape, options?: SurfaceOptions): Reference {
  const surface = prepareSurface(shape, options);
  if (shape.triangles?.length) return { ...surface, mesh: shape };
  const object = removeTable(shape, surface);
  return object === shape ? surface : prepareSurface(object, options);
}

export function prepareProbe(shape: Shape, options?: SurfaceOptions): Probe {
  const pixels = pixelsOf(shape);
  if (pixels) return [...prepareProbe(pixels, options), readingOf(shape, options)];
  const surface = readingOf(shape, options);
  const table = findTable(surface);
  const object = table ? liftOff(shape, surface, table) : shape;
  if (object === shape) return [surface];
  const lifted = readingOf(object, options);
  return table?.isCertain ? [lifted, surface] : [surface, lifted];
}
