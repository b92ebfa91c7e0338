import { dotAt } from '../geometry/measure.js';
import { dot, normalised, type Vector } from '../geometry/transform.js';
import { SIGHT_LINES, visibility } from '../geometry/visibility.js';
import { solvePositive } from '../kernels/matrix.js';
import type { Surface } from './surface.js';
import { perSurface } from './target.js';

/** A disc of the reference that a scan lies on, and how densely the scan's points fall there. */
export interface Sighting {
  disc: number;
  density: number;
}

/** Pulls the answer away from directions in which the scan shows no face. */
const RIDGE = 0.01;

export const sightMasksOf = perSurface((surface) => visibility(surface));

/** The direction from which one view of a solid would have given these sightings. */
export function findViewpoint(reference: Surface, sightings: Sighting[]): Vector {
  const masks = sightMasksOf(reference);
  const votes = SIGHT_LINES.flatMap((line, k) =>
    [1, -1].map((side, bit) => ({
      line: line.map((part) => side * part),
      count: sightings.reduce((sum, { disc }) => sum + ((masks[disc] >>> (2 * k + bit)) & 1), 0),
    })),
  );
  const rough = Float32Array.from(votes.reduce((a, b) => (b.count > a.count ? b : a)).line);

  // A scanner's points thin out with the cosine of the tilt, so least squares on the density gives its direction.
  const system = new Float64Array(9).map((_, i) => (i % 4 ? 0 : RIDGE * sightings.length));
  const side = [0, 0, 0];
  for (const { disc, density } of sightings) {
    const normal = reference.normals.subarray(3 * disc, 3 * disc + 3);
    const outward = Math.sign(dotAt(normal, 0, rough));
    for (let i = 0; i < 9; i++) system[i] += normal[i % 3] * normal[Math.floor(i / 3)];
    for (let k = 0; k < 3; k++) side[k] += outward * density * normal[k];
  }
  const line = normalised(solvePositive(system, side) ?? rough);
  return dot(line, rough) > 0 ? line : normalised(rough);
}
