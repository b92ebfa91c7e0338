import { type Frame, normalFrame } from '../geometry/frames.ts';
import type { Vector } from '../geometry/transform.ts';
import { withLayering } from '../kernels/cloud.ts';

/** A coarse-to-fine search: each stage tries `steps` turns either way, and sees layers as thin as the turns allow. */
const STAGES = [
  { degrees: 9, steps: 5, layersPerUnit: 12 },
  { degrees: 4, steps: 2, layersPerUnit: 20 },
  { degrees: 1.5, steps: 1, layersPerUnit: 35 },
];

/**
 * The axes across which unit-sized points bunch most tightly into layers. Normals give the start; the layers
 * hold the frame still when points are too few or too noisy for normals.
 */
export function layerFrame(points: Float32Array, normals: Float32Array): Frame {
  const frame = normalFrame(normals);
  return withLayering(points, (layering) => {
    for (const { degrees, steps, layersPerUnit } of STAGES) {
      for (let i = 0; i < 3; i++) {
        const [a, b] = [frame[i], frame[(i + 1) % 3]];
        let best = 0;
        for (let step = -steps; step <= steps; step++) {
          const angle = (step * degrees * Math.PI) / 180;
          const [first, second] = [turned(a, b, angle), turned(b, a, -angle)];
          const score = layering(first, layersPerUnit) + layering(second, layersPerUnit);
          if (score > best) [best, frame[i], frame[(i + 1) % 3]] = [score, first, second];
        }
      }
    }
    return frame;
  });
}

const turned = (from: Vector, toward: Vector, radians: number): Vector =>
  from.map((part, k) => Math.cos(radians) * part + Math.sin(radians) * toward[k]) as Vector;
