import { treeInOrder } from '../geometry/neighbours.ts';
import { fitPatches } from '../geometry/normals.ts';
import { evenIndices, gatherPoints, indicesWhere } from '../geometry/sample.ts';
import { METRES_PER_UNIT, type Unit } from '../geometry/shape.ts';
import { inPlace, kernels } from '../kernels/runtime.ts';
import { perSurface, sightMasksOf } from '../surface/derived.ts';
import type { Size } from '../surface/scale.ts';
import type { Surface } from '../surface/surface.ts';

// A signature is the distribution of the pairs of points that one view could show together, by distance and angles.
// Any view of an object draws its pairs from that distribution, so one likelihood ranks whole and partial scans.

const SAMPLES = 700;
/** In radii. Normals are blurred alike on meshes and scans, or a scan would resemble every rounded part. */
const NORMAL_RADIUS = 0.07;
export const ROWS = 28;
export const ROWS_PER_OCTAVE = 6;
export const COLUMNS = 75;
/** In radii. The ends of a thin rod are 3.5 radii apart. */
const LONGEST = 4.2;
/** The probability given to a kind of pair that was never seen, so that clutter costs little. */
const FLOOR = 2e-5;
/** Real scanners round edges, so this share of the pairs at each distance may have any angles. */
const ROUNDED_SHARE = 0.4;
const LEVELS_PER_NAT = 24;
/** A probe's kinds of angle count by this power of their shares, since the rare ones say most about an object. */
const ANGLE_COMPRESSION = 0.75;
/** How much of the angles' own likelihood is left out. The rest counts against an entry that lacks a kind altogether. */
const ANGLE_DISCOUNT = 0.9;
/** The radius as a float64, and the unit. */
const HEADER_BYTES = 9;
const UNITS = Object.keys(METRES_PER_UNIT) as Unit[];

/** Kept, as a large gallery needs a probe's twice: for its sketch and for its likelihood. */
export const pairHistogram = perSurface((surface): Float32Array => {
  const masks = sightMasksOf(surface);
  const seen = indicesWhere(masks.length, (i) => masks[i] !== 0);
  const chosen = evenIndices(seen.length, SAMPLES).map((i) => seen[i]);
  const histogram = new Float32Array(ROWS * COLUMNS);
  const points = gatherPoints(surface.points, chosen);
  const { normals } = fitPatches(treeInOrder(gatherPoints(surface.points, seen)), points, { radius: NORMAL_RADIUS });
  const samples = [points, normals, chosen.map((i) => masks[i]), chosen.length] as const;
  kernels.countVisiblePairs(...samples, LONGEST, ROWS_PER_OCTAVE, ROWS, inPlace(histogram));
  const total = histogram.reduce((sum, count) => sum + count) || 1;
  return histogram.map((count) => count / total);
});

/** A signature with no pairs, for an entry that need not be ranked among others. */
export function sizeSignature({ radius, unit }: Size): Uint8Array {
  const signature = new Uint8Array(HEADER_BYTES + ROWS * COLUMNS);
  new DataView(signature.buffer).setFloat64(0, radius, true);
  signature[8] = unit ? 1 + UNITS.indexOf(unit) : 0;
  return signature;
}

const levelOf = (share: number): number => Math.min(255, 0.5 + LEVELS_PER_NAT * Math.log1p(share / FLOOR));

/** The 2 kB that a gallery keeps in memory of each surface, to draw up a shortlist from. */
export function signatureOf(surface: Surface): Uint8Array {
  const signature = sizeSignature(surface);
  signature.set(pairHistogram(surface).map(levelOf), HEADER_BYTES);
  return signature;
}

export const sizeOf = (signature: Uint8Array): Size => ({
  radius: new DataView(signature.buffer, signature.byteOffset).getFloat64(0, true),
  unit: UNITS[signature[8] - 1],
});

const SHARE_AT_LEVEL = Float32Array.from({ length: 256 }, (_, level) => FLOOR * Math.expm1(level / LEVELS_PER_NAT));

/** The histogram that a signature was made from. */
export function sharesOf(signature: Uint8Array): Float32Array {
  const shares = new Float32Array(ROWS * COLUMNS);
  for (let i = 0; i < shares.length; i++) shares[i] = SHARE_AT_LEVEL[signature[HEADER_BYTES + i]];
  return shares;
}

/** The totals of a histogram's columns: how common each kind of angle is, at any distance. */
function angleShares(histogram: Float32Array): Float32Array {
  const totals = new Float32Array(COLUMNS);
  for (let row = 0; row < histogram.length; row += COLUMNS) {
    for (let column = 0; column < COLUMNS; column++) totals[column] += histogram[row + column];
  }
  return totals;
}

/** The log-likelihood of each kind of pair, and of each kind of angle, in a scan of a signature's object. */
const expectedOf = perSurface((signature: Uint8Array) => {
  const shares = sharesOf(signature);
  const pairLevels = new Uint8Array(signature.subarray(HEADER_BYTES));
  for (let row = 0; row < shares.length; row += COLUMNS) {
    const rounded = (ROUNDED_SHARE * shares.subarray(row, row + COLUMNS).reduce((sum, share) => sum + share)) / COLUMNS;
    const least = levelOf(rounded);
    for (let i = row; i < row + COLUMNS; i++) {
      if (pairLevels[i] < least) [pairLevels[i], shares[i]] = [least, rounded];
    }
  }
  return {
    pairLevels,
    angleLevels: angleShares(shares).map((share) => LEVELS_PER_NAT * Math.log1p(share / (ROWS * FLOOR))),
  };
});

/**
 * Rates signatures by the mean log-likelihood of a probe's distances, given their angles. The point of view decides
 * which angles a scan shows, so counting those would favour any flat object for a view of a flat side.
 * `ratio` is the probe's radius over the signature's.
 */
export const likelihoodFor = perSurface((probe) => {
  const histogram = pairHistogram(probe);
  const shares = angleShares(histogram);
  const total = shares.reduce((sum, share) => sum + share ** ANGLE_COMPRESSION, 0) || 1;
  const angles = shares.map((share) => share ** ANGLE_COMPRESSION / total);
  const weights = histogram.map((share, i) => share && (share * angles[i % COLUMNS]) / shares[i % COLUMNS]);
  const atShift = (levels: Uint8Array, rows: number): number => {
    const offset = rows * COLUMNS;
    const end = Math.min(weights.length, weights.length - offset);
    let sum = 0;
    for (let i = Math.max(0, -offset); i < end; i++) sum += weights[i] * levels[i + offset];
    return sum;
  };
  return (signature: Uint8Array, ratio: number): number => {
    const { pairLevels, angleLevels } = expectedOf(signature);
    const shift = -ROWS_PER_OCTAVE * Math.log2(ratio);
    const whole = Math.floor(shift);
    const ofPairs = (whole + 1 - shift) * atShift(pairLevels, whole) + (shift - whole) * atShift(pairLevels, whole + 1);
    const ofAngles = angleLevels.reduce((sum, level, column) => sum + level * angles[column], 0);
    return (ofPairs - ANGLE_DISCOUNT * ofAngles) / LEVELS_PER_NAT;
  };
});
