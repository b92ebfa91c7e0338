import type { Shape } from '../geometry/shape.ts';
import { movePoints } from '../geometry/transform.ts';
import { MIRROR, mirrorSurface, prepareSurface, type Surface, type SurfaceOptions } from '../surface/surface.ts';
import { type Centred, centredOf } from './centred.ts';

/** A shape as the matcher sees it, beside its own vertices and triangles. */
export interface Specimen extends Centred {
  surface: Surface;
}

export const specimenOf = (shape: Shape, options?: SurfaceOptions): Specimen => ({
  ...centredOf(shape),
  surface: prepareSurface(shape, options),
});

/** The mirror image, about a plane through the centre of the surface. */
export function mirrorSpecimen(specimen: Specimen): Specimen {
  const [x, y, z] = specimen.origin;
  const origin: Centred['origin'] = [2 * specimen.surface.origin[0] - x, y, z];
  return { ...specimen, origin, points: movePoints(specimen.points, MIRROR), surface: mirrorSurface(specimen.surface) };
}
