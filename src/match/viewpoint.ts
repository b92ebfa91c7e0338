import { dotAt } from '../geometry/measure.js';
import { evenIndices } from '../geometry/sample.js';
import { normalised, type Vector } from '../geometry/transform.js';
import { type Discs, SIGHT_LINES, seenFromBothSides, visibility } from '../geometry/visibility.js';

const FIT_SAMPLES = 600;
const FIT_STEPS = 25;
/** One view leaves at least this share of its discs alone on their line of sight. Merged views overlap more. */
const SINGLE_VIEW_SHARE = 0.5;

/**
 * The line along which a sheet was scanned, or undefined if no one line sees it all.
 * `masks` is its visibility, and `density` its points for each unit of area (0 where unknown).
 */
export function findViewpoint(discs: Discs, masks: Uint32Array, density?: Float32Array): Vector | undefined {
  const samples = evenIndices(masks.length, FIT_SAMPLES);
  const clearest = (lines: Vector[], seen: Uint32Array): { line: Vector; share: number }[] =>
    lines
      .map((line, k) => {
        const clear = samples.filter((i) => (seenFromBothSides(seen[i]) >>> (2 * k)) & 1);
        return { line, share: clear.length / samples.length };
      })
      .sort((a, b) => b.share - a.share);
  const fitted = clearest(SIGHT_LINES, masks)
    .slice(0, 3)
    .map(({ line }) => fitLine(discs.normals, samples, line, density));
  const [{ line, share }] = clearest(fitted, visibility(discs, fitted));
  return share >= SINGLE_VIEW_SHARE ? line : undefined;
}

/** A scanner's points thin out with the cosine of the tilt, so least squares on the density gives its direction. */
function fitLine(normals: Float32Array, samples: Uint32Array, start: Vector, density?: Float32Array): Vector {
  const known = samples.filter((i) => !density || density[i] > 0);
  const meanDensity = known.reduce((sum, i) => sum + (density?.[i] ?? 1), 0) / known.length;
  const line = Float32Array.from(start);
  for (let step = 0; step < FIT_STEPS; step++) {
    const pull = [0, 0, 0];
    for (const i of known) {
      const facing = dotAt(normals, i, line, 0);
      const error = (Math.sign(facing) * (density?.[i] ?? 1)) / meanDensity - facing;
      for (let k = 0; k < 3; k++) pull[k] += (error * normals[3 * i + k]) / known.length;
    }
    for (let k = 0; k < 3; k++) line[k] += 1.5 * pull[k];
  }
  return normalised(line);
}
