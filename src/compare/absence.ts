import { dotAt } from '../geometry/measure.js';
import { evenIndices, indicesWhere } from '../geometry/sample.js';
import { invert, normalised, type Transform, type Vector } from '../geometry/transform.js';
import { SIGHT_LINES, visibility } from '../geometry/visibility.js';
import { solvePositive } from '../kernels/matrix.js';
import type { Pair } from '../register/align.js';
import { sightMasksOf } from '../register/target.js';
import { deviationsFrom, gatherDiscs, moveDiscs } from '../surface/deviation.js';
import type { Surface } from '../surface/surface.js';

/** What the reference has that the probe does not show. */
export interface Absence {
  /** The share of the reference that should show in the probe and does not. */
  missing: number;
  /** The share of the reference that a whole probe lacks where its own surface is intact, so not for want of a view. */
  lacking: number;
}

/** A disc of the reference that the probe lies on, and how densely the scan's points fall there. */
export interface Sighting {
  disc: number;
  density: number;
}

/** A direction to look from, and whether it sees each disc of the reference. */
interface View {
  line: Float32Array;
  sees(disc: number): boolean;
}

/** A whole scan shows whatever can be seen from this many of the thirty directions. */
export const WELL_EXPOSED = 7;
/** A scan that leaves out no more than this share of what it should show has the reference's outline. */
export const CLEAN_OUTLINE = 0.02;
/** Of a solid, a small missing feature counts. Of a sheet, only how much is missing. */
const SAMPLES = { solid: 2500, sheet: 400 };
/** A scan is one view if one direction sees this share of it. */
const SINGLE_VIEW_SHARE = 0.6;
/** The cosine of the steepest tilt at which a view is sure to show a face, though its direction is only estimated. */
const MIN_FACING = 0.45;
/** Pulls a fitted direction away from those in which the scan shows no face. */
const RIDGE = 0.01;
const VIEWS_TRIED = 4;

/** `onto` takes the probe's surface onto the reference's. A gap past `limit` leaves a disc missing. */
export function measureAbsence(pair: Pair, onto: Transform, limit: number, sightings: Sighting[]): Absence {
  const { probe, reference, ratio } = pair;
  const samples = evenIndices(reference.cover.length, SAMPLES[reference.open ? 'sheet' : 'solid']);
  const among = (expected: Uint32Array): Absence => {
    const found = deviationsFrom(probe, moveDiscs(gatherDiscs(reference, expected), invert(onto)), limit / ratio);
    const allowance = (i: number): number =>
      (limit + 2 * reference.roughness[expected[i]]) / ratio + 2 * probe.roughness[found.discs[i]];
    const missing = indicesWhere(expected.length, (i) => found.gaps[i] > allowance(i));
    const lacking = probe.open ? [] : missing.filter((i) => !probe.boundary[found.discs[i]]);
    return {
      missing: expected.length ? missing.length / expected.length : 1,
      lacking: lacking.length / samples.length,
    };
  };
  let least: Absence | undefined;
  for (const { line, sees } of probe.open && !reference.open ? likelyViews(reference, sightings) : []) {
    const absence = among(
      samples.filter((i) => sees(i) && Math.abs(dotAt(reference.normals, i, line, 0)) > MIN_FACING),
    );
    if (!least || absence.missing < least.missing) least = absence;
    if (least.missing <= 2 * CLEAN_OUTLINE) break;
  }
  return least ?? among(samples.filter((i) => reference.exposure[i] >= WELL_EXPOSED));
}

/** The directions from which one view of a solid could have given these sightings, the likeliest first. */
function* likelyViews(reference: Surface, sightings: Sighting[]): Generator<View> {
  const masks = sightMasksOf(reference);
  const shareSeen = (sees: View['sees']): number =>
    sightings.filter(({ disc }) => sees(disc)).length / (sightings.length || 1);
  const ranked = SIGHT_LINES.flatMap((line, k) =>
    [1, -1].map((side, bit) => {
      const sees = (disc: number): boolean => ((masks[disc] >>> (2 * k + bit)) & 1) === 1;
      return { line: Float32Array.from(line, (part) => side * part), sees, share: shareSeen(sees) };
    }),
  ).sort((a, b) => b.share - a.share);
  for (const rough of ranked.slice(0, VIEWS_TRIED).filter(({ share }) => share > 0)) {
    const line = fitLine(reference, sightings, rough.line);
    const seen = visibility(reference, [line]);
    const sees = (disc: number): boolean => (seen[disc] & 1) === 1;
    if (shareSeen(sees) >= SINGLE_VIEW_SHARE) yield { line: Float32Array.from(line), sees };
    else if (rough.share >= SINGLE_VIEW_SHARE) yield rough;
  }
}

/** A scanner's points thin out with the cosine of the tilt, so least squares on the density gives its direction. */
function fitLine({ normals }: Surface, sightings: Sighting[], rough: Float32Array): Vector {
  const system = new Float64Array(9).map((_, i) => (i % 4 ? 0 : RIDGE * sightings.length));
  const side = [0, 0, 0];
  for (const { disc, density } of sightings) {
    const outward = Math.sign(dotAt(normals, disc, rough, 0));
    for (let i = 0; i < 9; i++) system[i] += normals[3 * disc + (i % 3)] * normals[3 * disc + Math.floor(i / 3)];
    for (let k = 0; k < 3; k++) side[k] += outward * density * normals[3 * disc + k];
  }
  const line = solvePositive(system, side);
  return normalised(line?.some(Boolean) ? line : rough);
}
