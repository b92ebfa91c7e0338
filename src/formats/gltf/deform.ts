// A mesh as a viewer shows it at rest: with its morph targets at their default weights, and its skin on its joints.
import type { Positions } from '../../geometry/shape.ts';
import type { Transform } from '../../geometry/transform.ts';
import { malformed } from '../parsing/faults.ts';

/** Four joints for each vertex, and their weights. */
export interface Influences {
  joints: ArrayLike<number>;
  weights: ArrayLike<number>;
}

export function morphed(positions: Positions, shifts: Positions, weight: number): Float64Array {
  if (shifts.length !== positions.length) throw malformed('a morph target does not have a value for each vertex.');
  return new Float64Array(positions.length).map((_, i) => positions[i] + weight * shifts[i]);
}

/** Moves each vertex by the weighted mean of its joints' transforms. */
export function skinned(positions: Positions, sets: Influences[], transforms: Transform[]): Float64Array {
  const moved = new Float64Array(positions.length);
  if (sets.some(({ joints, weights }) => 3 * Math.min(joints.length, weights.length) < 4 * positions.length)) {
    throw malformed('a skin does not have joints for each vertex.');
  }
  for (let i = 0, first = 0; i < positions.length; i += 3, first += 4) {
    let total = 0;
    for (const { weights } of sets) for (let j = first; j < first + 4; j++) total += weights[j];
    for (const { joints, weights } of sets) {
      for (let j = first; j < first + 4; j++) {
        // Quantised weights add up to one only roughly. A vertex with none follows its first joint.
        const share = total > 0 ? weights[j] / total : Number(j === first && weights === sets[0].weights);
        if (share === 0) continue;
        const t = transforms[joints[j]];
        for (let k = 0; k < 3; k++) {
          moved[i + k] +=
            share *
            (t[4 * k] * positions[i] +
              t[4 * k + 1] * positions[i + 1] +
              t[4 * k + 2] * positions[i + 2] +
              t[4 * k + 3]);
        }
      }
    }
  }
  return moved;
}
