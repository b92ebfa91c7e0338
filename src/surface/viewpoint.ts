import { bounds, dotAt } from '../geometry/measure.ts';
import { evenIndices, gatherPoints, indicesWhere } from '../geometry/sample.ts';
import { across, cross, dot, movePoints, normalised, ontoAxes, type Vector } from '../geometry/transform.ts';
import { type Discs, SIGHT_LINES, seenFromBothSides } from '../geometry/visibility.ts';
import { solvePositive } from '../kernels/matrix.ts';

/** Where a single view was taken from, in its surface's coordinates. */
export interface Viewpoint {
  /** From the surface's centre towards the scanner. At an unknown range it may as well point away. */
  line: Vector;
  /** In radii; Infinity if it is not known. */
  range: number;
}

const SAMPLES = 800;
/** Densities leave a few directions open, and in all but the true one the scan hides part of itself. */
const STARTS = 3;
/** One view hides none of itself, but noise and steep sides make some of it seem hidden. */
const SINGLE_VIEW_SHARE = 0.85;
const SHARE_ERROR = 0.03;
/** A pixel this many spacings wide nearly always holds a disc. */
const PIXEL_SPACINGS = 1.5;
const MAX_PIXELS = 1000;
/** In spacings: the most that one sheet's depth changes within a pixel. */
const STEEPEST = 3;
/** Pulls a fitted line away from directions in which the scan shows no face. */
const RIDGE = 0.01;
/** In radii: a scanner stands outside what it scans. */
const MIN_RANGE = 2.5;
/** The cosine within which the file's origin agrees with the fitted line, and is taken for the scanner. */
const AGREEMENT = 0.92;

/**
 * The viewpoint of a sheet, if it is a single view. Scanners put themselves at the file's `origin`, but a cloud may
 * have been moved. `masks` are the discs' sight masks, and `density` that of the scan's points at each.
 */
export function findViewpoint(
  discs: Discs,
  masks: Uint32Array,
  density: Float32Array | undefined,
  origin: Vector,
): Viewpoint | undefined {
  const sample = evenIndices(masks.length, SAMPLES);
  const counts = SIGHT_LINES.map((_, k) => sample.filter((i) => (seenFromBothSides(masks[i]) >>> (2 * k)) & 1).length);
  const refine = (line: Vector): Vector => fitLine(discs, sample, density, line);
  const [{ share, ...fitted }] = [...counts.keys()]
    .sort((a, b) => counts[b] - counts[a])
    .slice(0, STARTS)
    .map((k) => ({ line: refine(refine(SIGHT_LINES[k])), range: Infinity }))
    .map((viewpoint) => ({ ...viewpoint, share: clearShare(discs, viewpoint) }))
    .sort((a, b) => b.share - a.share);
  const stated = { line: normalised(origin), range: Math.hypot(...origin) };
  const isStated = stated.range > MIN_RANGE && Math.abs(dot(stated.line, fitted.line)) > AGREEMENT;
  if (isStated && clearShare(discs, stated) > Math.max(SINGLE_VIEW_SHARE, share - SHARE_ERROR)) return stated;
  return share > SINGLE_VIEW_SHARE ? fitted : undefined;
}

/** The points as they look from a viewpoint: spread out where they are nearer, so that its rays become parallel. */
export function inPerspective(points: Float32Array, { line, range }: Viewpoint): Float32Array {
  if (range === Infinity) return points;
  const spread = new Float32Array(points.length);
  for (let i = 0; i < points.length; i += 3) {
    const height = points[i] * line[0] + points[i + 1] * line[1] + points[i + 2] * line[2];
    const gain = range / Math.max(range - height, range / 3);
    for (let k = 0; k < 3; k++) spread[i + k] = gain * (points[i + k] - height * line[k]) + height * line[k];
  }
  return spread;
}

/** For each of some points, how far it stands in front of a surface as seen from a viewpoint; NaN outside its outline. */
export function depthImage({ points, spacing }: Discs, viewpoint: Viewpoint): (others: Float32Array) => Float32Array {
  const right = across(viewpoint.line);
  const camera = ontoAxes([right, cross(viewpoint.line, right), viewpoint.line]);
  const project = (some: Float32Array): Float32Array => movePoints(inPerspective(some, viewpoint), camera);
  const own = project(points);
  const { min, max } = bounds(own);
  const pixel = Math.max(PIXEL_SPACINGS * spacing, Math.hypot(max[0] - min[0], max[1] - min[1]) / MAX_PIXELS);
  const [width, height] = [0, 1].map((k) => Math.floor((max[k] - min[k]) / pixel) + 1);
  const pixelAt = (seen: Float32Array, i: number): number => {
    const x = Math.floor((seen[i] - min[0]) / pixel);
    return x >= 0 && x < width ? x + width * Math.floor((seen[i + 1] - min[1]) / pixel) : -1;
  };
  const fronts = new Float32Array(width * height).fill(Number.NaN);
  for (let i = 0; i < own.length; i += 3) {
    const at = pixelAt(own, i);
    if (!(fronts[at] > own[i + 2])) fronts[at] = own[i + 2];
  }
  return (others) => {
    const seen = project(others);
    return new Float32Array(seen.length / 3).map(
      (_, i) => seen[3 * i + 2] - (fronts[pixelAt(seen, 3 * i)] ?? Number.NaN),
    );
  };
}

/** The share of a surface that has nothing else in front of it. */
function clearShare(surface: Discs, viewpoint: Viewpoint): number {
  const leads = depthImage(
    surface,
    viewpoint,
  )(gatherPoints(surface.points, evenIndices(surface.points.length / 3, 3 * SAMPLES)));
  return indicesWhere(leads.length, (i) => leads[i] > -STEEPEST * surface.spacing).length / leads.length;
}

/** A scanner's points thin out with the cosine of the tilt, so least squares on their density gives its direction. */
function fitLine({ normals }: Discs, sample: Uint32Array, density: Float32Array | undefined, rough: Vector): Vector {
  const system = new Float64Array(9);
  const side = [0, 0, 0];
  const guess = Float32Array.from(rough);
  for (const disc of sample) {
    const weight = density?.[disc] ?? 1;
    if (weight === 0) continue;
    const outward = Math.sign(dotAt(normals, disc, guess, 0));
    for (let i = 0; i < 9; i++) {
      system[i] += normals[3 * disc + (i % 3)] * normals[3 * disc + Math.floor(i / 3)] + (i % 4 ? 0 : RIDGE);
    }
    for (let k = 0; k < 3; k++) side[k] += outward * weight * normals[3 * disc + k];
  }
  const line = solvePositive(system, side);
  return line?.some(Boolean) ? normalised(line) : rough;
}
