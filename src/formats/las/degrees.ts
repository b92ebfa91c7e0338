import { bounds } from '../../geometry/measure.ts';
import type { Positions } from '../../geometry/shape.ts';

/** WGS 84. Another ellipsoid would change lengths by about a part in 10,000 at most. */
const EQUATOR_RADIUS = 6378137;
const ECCENTRICITY_SQUARED = 0.00669437999014;

/**
 * Turns longitude and latitude in radians, with heights in metres, into metres east, north and up from the ellipsoid
 * below the scan's middle, in place.
 */
export function toLocalMetres(positions: Positions): void {
  const { min, max } = bounds(positions);
  const [middleLongitude, middleLatitude] = [(min[0] + max[0]) / 2, (min[1] + max[1]) / 2];
  const [sin, cos] = [Math.sin(middleLatitude), Math.cos(middleLatitude)];
  const radiusAt = (sine: number): number => EQUATOR_RADIUS / Math.sqrt(1 - ECCENTRICITY_SQUARED * sine * sine);
  const [middleOut, middleUp] = [radiusAt(sin) * cos, radiusAt(sin) * (1 - ECCENTRICITY_SQUARED) * sin];
  for (let i = 0; i < positions.length; i += 3) {
    const longitude = positions[i] - middleLongitude;
    const sine = Math.sin(positions[i + 1]);
    const radius = radiusAt(sine);
    const fromAxis = (radius + positions[i + 2]) * Math.cos(positions[i + 1]);
    const out = fromAxis * Math.cos(longitude) - middleOut;
    const alongAxis = (radius * (1 - ECCENTRICITY_SQUARED) + positions[i + 2]) * sine - middleUp;
    positions[i] = fromAxis * Math.sin(longitude);
    positions[i + 1] = cos * alongAxis - sin * out;
    positions[i + 2] = cos * out + sin * alongAxis;
  }
}
