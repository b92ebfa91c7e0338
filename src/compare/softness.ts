import { dotAt, quantile } from '../geometry/measure.ts';
import { evenIndices } from '../geometry/sample.ts';
import type { Deviations, Oriented } from '../surface/deviation.ts';
import type { Surface } from '../surface/surface.ts';

// Two scans of a soft object, such as a face, differ a little everywhere and much in places. So its best parts count.

export interface Softness {
  /** The gap, and the sine of the angle, between the parts that agree best. */
  gap: number;
  tilt: number;
  /** How far the best quarter of the patches stand off. Noise averages out of it; soft tissue does not. */
  drift: number;
}

/** In radii, and as a sine: differences well past these widths all count alike. */
const WIDTHS = { gap: 0.006, ofNoise: 0.7, tilt: 0.1 };
const SAMPLES = 4000;
const PATCH_DISCS = 48;

/** The value that would give the same Cauchy loss if every disc had it. */
function typical(discs: Uint32Array, valueAt: (disc: number) => number, width: number): number {
  const closeness = discs.reduce((sum, i) => sum + 1 / (1 + (valueAt(i) / width) ** 2), 1e-3);
  return width * Math.sqrt((discs.length + 1e-2) / closeness - 1);
}

/** Over the `compared` discs of a probe that is `placed` on a reference. */
export function measureSoftness(
  placed: Oriented,
  { normals }: Surface,
  { discs, gaps, heights }: Deviations,
  compared: Uint32Array,
  noise: number,
): Softness {
  const sample = evenIndices(compared.length, SAMPLES).map((i) => compared[i]);
  const tiltAt = (i: number): number => Math.sqrt(Math.max(0, 1 - dotAt(placed.normals, i, normals, discs[i]) ** 2));
  // The probe's discs are in spatial order, so each run of them is a patch.
  const drifts = new Float32Array(Math.floor(compared.length / PATCH_DISCS)).map((_, patch) => {
    let [x, y, z] = [0, 0, 0];
    for (let at = patch * PATCH_DISCS; at < (patch + 1) * PATCH_DISCS; at++) {
      const i = compared[at];
      x += heights[i] * normals[3 * discs[i]];
      y += heights[i] * normals[3 * discs[i] + 1];
      z += heights[i] * normals[3 * discs[i] + 2];
    }
    return Math.hypot(x, y, z) / PATCH_DISCS;
  });
  return {
    gap: typical(sample, (i) => gaps[i], Math.hypot(WIDTHS.gap, WIDTHS.ofNoise * noise)),
    tilt: typical(sample, tiltAt, WIDTHS.tilt),
    drift: quantile(drifts, 0.25),
  };
}
