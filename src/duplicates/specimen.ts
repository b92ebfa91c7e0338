import { principalFrame } from '../geometry/frames.ts';
import { bounds } from '../geometry/measure.ts';
import type { Shape } from '../geometry/shape.ts';
import { movePoints, ontoAxes } from '../geometry/transform.ts';
import { someOf } from '../inspect/marks.ts';
import { MIRROR, mirrorSurface, prepareSurface, type Surface, type SurfaceOptions } from '../surface/surface.ts';
import { type Centred, centredOf } from './centred.ts';

/** A shape's own vertices and triangles. */
export interface Specimen extends Centred {
  /** In radii: how far exporting it to text or to another format may have moved a vertex. */
  gap: number;
  /** The shape as the matcher sees it, which most pairs of meshes never need. */
  surface(): Surface;
}

/** An export keeps a vertex to this share of the radius and of the thickness, or else to six digits. */
const EXPORT_ERROR = { radii: 2e-4, thicknesses: 1.5e-3, least: 1e-5 };
const SAMPLES = 20_000;

/** A long or flat part has features that are tiny beside its radius. */
export function gapOf(points: Float32Array, rounding: number): number {
  const some = someOf(points, SAMPLES);
  const { min, max } = bounds(movePoints(some, ontoAxes(principalFrame(some))));
  const { radii, thicknesses, least } = EXPORT_ERROR;
  return Math.max(least, Math.min(radii, thicknesses * (max[2] - min[2]))) + 2 * rounding;
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

export function specimenOf(shape: Shape, options?: SurfaceOptions): Specimen {
  const centred = centredOf(shape);
  return {
    ...centred,
    gap: gapOf(centred.points, centred.rounding),
    surface: once(() => prepareSurface(shape, options)),
  };
}

/** The mirror image, about a plane through the centre of its vertices or triangles. */
export function mirrorSpecimen(specimen: Specimen): Specimen {
  const surface = once((): Surface => {
    const [x, y, z] = specimen.surface().origin;
    return { ...mirrorSurface(specimen.surface()), origin: [2 * specimen.origin[0] - x, y, z] };
  });
  return { ...specimen, points: movePoints(specimen.points, MIRROR), surface };
}
