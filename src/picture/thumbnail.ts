import { encode } from 'fast-png';
import { bounds } from '../geometry/measure.ts';
import type { Shape } from '../geometry/shape.ts';
import { normalised } from '../geometry/transform.ts';
import { prepareSurface, type Surface } from '../surface/surface.ts';
import { type Picture, pictureOf, presentation } from './discs.ts';

/** Samples along each side of a pixel. */
const SAMPLES = 2;
/** The share of the image that the object spans. */
const FILL = 0.88;
const LIGHT = normalised([-0.35, 0.6, 0.72]);
const GREY = { shadow: 62, lit: 214 };
/** A disc seen more nearly edge-on than this covers next to nothing. */
const EDGE_ON = 0.02;

/** A PNG of `size` pixels square, grey on clear, so that it suits any background. */
export function thumbnailOf(surface: Surface, size: number, turn = presentation(surface)): Uint8Array {
  const side = SAMPLES * size;
  const greys = paint(pictureOf(surface, turn), side);
  const data = new Uint8Array(2 * size * size);
  for (let pixel = 0; pixel < size * size; pixel++) {
    const corner = SAMPLES * (Math.floor(pixel / size) * side + (pixel % size));
    let [sum, hits] = [0, 0];
    for (let sample = 0; sample < SAMPLES ** 2; sample++) {
      const grey = greys[corner + Math.floor(sample / SAMPLES) * side + (sample % SAMPLES)];
      sum += grey;
      if (grey > 0) hits++;
    }
    data[2 * pixel] = sum / hits;
    data[2 * pixel + 1] = (255 * hits) / SAMPLES ** 2;
  }
  return encode({ width: size, height: size, channels: 2, data });
}

/** The same for a shape, in a pose that does not depend on its file's. */
export function thumbnailOfShape(shape: Shape, size: number): Uint8Array {
  const surface = prepareSurface(shape);
  return thumbnailOf(surface, size, presentation(surface, true));
}

/** The grey of the nearest disc at each sample, or 0 where there is none. */
function paint({ points, normals, radii }: Picture, side: number): Uint8Array {
  const { min, max } = bounds(points);
  const zoom = (FILL * side) / Math.max(max[0] - min[0], max[1] - min[1]);
  const [left, top] = [(min[0] + max[0] - side / zoom) / 2, (min[1] + max[1] + side / zoom) / 2];
  const depths = new Float32Array(side * side).fill(-Infinity);
  const greys = new Uint8Array(side * side);
  for (let i = 0; i < radii.length; i++) {
    const facing = Math.sign(normals[3 * i + 2]);
    const [nx, ny, nz] = [facing * normals[3 * i], facing * normals[3 * i + 1], facing * normals[3 * i + 2]];
    if (nz < EDGE_ON) continue;
    const [x, y, z] = [zoom * (points[3 * i] - left), zoom * (top - points[3 * i + 1]), zoom * points[3 * i + 2]];
    const radius = Math.max(1, zoom * radii[i]);
    const light = ((1 + nx * LIGHT[0] + ny * LIGHT[1] + nz * LIGHT[2]) / 2) ** 2.5;
    const grey = GREY.shadow + (GREY.lit - GREY.shadow) * light;
    for (let row = Math.max(0, Math.ceil(y - radius)); row <= y + radius && row < side; row++) {
      for (let column = Math.max(0, Math.ceil(x - radius)); column <= x + radius && column < side; column++) {
        const [dx, dy] = [column - x, y - row];
        const dz = -(nx * dx + ny * dy) / nz;
        const at = row * side + column;
        if (dx * dx + dy * dy + dz * dz > radius * radius || z + dz <= depths[at]) continue;
        depths[at] = z + dz;
        greys[at] = grey;
      }
    }
  }
  return greys;
}
