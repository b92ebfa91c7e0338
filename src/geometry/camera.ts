// A simulated depth camera, with the faults seen in real ones. Lengths are in pixels, and it looks along z.
import { bounds } from './measure.ts';
import { gaussian, type Random } from './random.ts';
import type { Shape } from './shape.ts';
import { compose, moveShape, scaling, translation, type Vector } from './transform.ts';

/** A surface steeper than this, in depth for each pixel, returns nothing. */
const STEEPEST = 4;
const OCCLUDED_SHARE = 0.4;

export interface Faults {
  /** Depths are blurred this widely, among those within `jump` of each other. */
  blur?: number;
  jump?: number;
  /** Noise that each pixel has alone, that a few share, and that many do. */
  white?: number;
  ripple?: number;
  warp?: number;
  /** The step to which depths are rounded. */
  stairs?: number;
  /** A matcher of image windows takes some depths from a neighbouring pixel. */
  jitter?: number;
  holes?: number;
  spikes?: number;
  /** Edges melt into the table behind them. */
  bleeds?: boolean;
  /** That table is kept within this distance of the picture's middle. */
  table?: number;
}

interface Stage {
  backdrop?: (x: number) => number;
  isHidden?: (x: number, y: number, depth: number) => boolean;
}

/** Between two numbers, evenly in their logarithm. */
export const between = (random: Random, low: number, high: number): number => low * (high / low) ** random();

/** The depths of a mesh about the origin, from a camera `range` away. Infinity is the background. */
function render({ positions, triangles = new Uint32Array() }: Shape, width: number, range: number) {
  const [depths, isSteep] = [new Float32Array(width ** 2).fill(Infinity), new Uint8Array(width ** 2)];
  const seen = new Float64Array(positions.length);
  for (let i = 0; i < seen.length; i += 3) {
    const gain = range / (range + positions[i + 2]);
    for (let k = 0; k < 3; k++) seen[i + k] = (k < 2 ? width / 2 : 0) + gain * positions[i + k];
  }
  const side = (p: number, q: number, x: number, y: number): number =>
    (seen[q] - seen[p]) * (y - seen[p + 1]) - (seen[q + 1] - seen[p + 1]) * (x - seen[p]);
  const blend = (a: number, b: number, c: number, x: number, y: number): number =>
    side(b, c, x, y) * seen[a + 2] + side(c, a, x, y) * seen[b + 2] + side(a, b, x, y) * seen[c + 2];
  for (let t = 0; t < triangles.length; t += 3) {
    const a = 3 * triangles[t];
    const b = 3 * triangles[t + 1];
    const c = 3 * triangles[t + 2];
    const area = side(a, b, seen[c], seen[c + 1]);
    const right = Math.max(seen[a], seen[b], seen[c]);
    const bottom = Math.max(seen[a + 1], seen[b + 1], seen[c + 1]);
    for (let y = Math.ceil(Math.min(seen[a + 1], seen[b + 1], seen[c + 1])); y <= bottom; y++) {
      for (let x = Math.ceil(Math.min(seen[a], seen[b], seen[c])); x <= right; x++) {
        if (!(side(b, c, x, y) / area >= 0 && side(c, a, x, y) / area >= 0 && side(a, b, x, y) / area >= 0)) continue;
        const flat = blend(a, b, c, x, y) / area;
        const depth = flat / (1 - flat / range);
        if (depth >= depths[y * width + x]) continue;
        depths[y * width + x] = depth;
        const slopes = (blend(a, b, c, x + 1, y) / area - flat) ** 2 + (blend(a, b, c, x, y + 1) / area - flat) ** 2;
        isSteep[y * width + x] = Number(slopes > STEEPEST ** 2);
      }
    }
  }
  return { depths, isSteep };
}

/** Blurs along rows and then columns, among pixels whose depths are within `jump` of each other. */
function blurred(image: Float32Array, width: number, sigma: number, jump: number): Float32Array {
  const reach = Math.ceil(2 * sigma);
  const weights = Array.from({ length: reach + 1 }, (_, k) => Math.exp(-(k * k) / (2 * sigma * sigma)));
  const along = (source: Float32Array, step: number) =>
    source.map((own, i) => {
      if (own === Infinity) return own;
      let sum = 0;
      let total = 0;
      for (let k = -reach; k <= reach; k++) {
        const at = i + k * step;
        if (at < 0 || at >= source.length || !(Math.abs(source[at] - own) < jump)) continue;
        sum += weights[Math.abs(k)] * source[at];
        total += weights[Math.abs(k)];
      }
      return sum / total;
    });
  return sigma ? along(along(image, 1), width) : image;
}

/** Noise of unit deviation that neighbours share over about `reach` pixels. */
function swell(reach: number, random: Random) {
  const waves = Array.from({ length: 10 }, () => [gaussian(random) / reach, gaussian(random) / reach, 7 * random()]);
  return (x: number, y: number) =>
    waves.reduce((sum, wave) => sum + Math.sin(wave[0] * x + wave[1] * y + wave[2]), 0) / Math.sqrt(5);
}

/** The points of one picture of a mesh about the origin. */
export function photograph(
  mesh: Shape,
  width: number,
  range: number,
  faults: Faults & Stage,
  random: Random,
): number[] {
  const { blur = 0, jump = 12, white = 0, ripple = 0, warp = 0, stairs = 0, holes = 0, spikes = 0 } = faults;
  const { jitter, backdrop, table = 0 } = faults;
  const { depths, isSteep } = render(mesh, width, range);
  const scene = depths.map((depth, i) => Math.min(depth, backdrop?.((i % width) - width / 2) ?? Infinity));
  const smooth = blurred(scene, width, blur, jump);
  const [fine, broad, gaps, shift] = [2.5, 22, 6, 5].map((reach) => swell(reach, random));
  const points: number[] = [];
  for (let i = 0; i < depths.length; i++) {
    const [x, y] = [(i % width) - width / 2, Math.floor(i / width) - width / 2];
    const from = jitter && scene[i] < Infinity ? i + Math.round(jitter * shift(x, y)) : i;
    if (depths[from] === Infinity && x * x + y * y >= table * table) continue;
    if ((isSteep[from] && !backdrop) || (holes && gaps(x, y) > 1 / holes)) continue;
    if (faults.isHidden?.(x, y, smooth[from])) continue;
    let depth = smooth[from] + white * gaussian(random) + (ripple && ripple * fine(x, y) + warp * broad(x, y));
    if (random() < spikes) depth += 15 * gaussian(random);
    if (stairs) depth = stairs * Math.round(depth / stairs);
    if (Number.isFinite(depth)) points.push(x * (1 + depth / range), y * (1 + depth / range), depth);
  }
  return points;
}

/** The mesh about the origin and `pixels` across, and the size of a pixel. */
export function staged(mesh: Shape, pixels: number) {
  const { min, max } = bounds(mesh.positions);
  const pixel = Math.hypot(...max.map((high, k) => high - min[k])) / pixels;
  const centring = translation(min.map((low, k) => -(low + max[k]) / 2) as Vector);
  return { posed: moveShape(mesh, compose(scaling(1 / pixel), centring)), pixel };
}

/** One view of a mesh that lies on a slanting table. Part of it may be hidden, or lost in the cropping. */
export function croppedView(mesh: Shape, pixels: number, faults: Faults, random: Random) {
  const { posed, pixel } = staged(mesh, pixels);
  const range = pixels * between(random, 1.5, 8);
  const slope = between(random, 0.2, 1.5);
  let behind = -Infinity;
  for (let i = 0; i < posed.positions.length; i += 3) {
    behind = Math.max(behind, posed.positions[i + 2] - slope * posed.positions[i]);
  }
  const backdrop = faults.bleeds ? (x: number) => behind + slope * x : undefined;
  const [angle, cut] = [7 * random(), random() < OCCLUDED_SHARE ? pixels * (0.05 + 0.25 * random()) : Infinity];
  // Cropping the table away takes the foot of the object with it.
  const foot = faults.table ? -Infinity : faults.blur ? pixels * 0.12 * random() * Math.hypot(1, slope) : 0;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const isHidden = (x: number, y: number, depth: number) =>
    x * cos + y * sin + (0.7 * x * y) / pixels > cut || depth > behind + slope * x - foot;
  const points = photograph(posed, Math.ceil(1.6 * pixels), range, { ...faults, isHidden, backdrop }, random);
  return { points, pixel, range };
}
