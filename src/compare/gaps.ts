import { quantile } from '../geometry/measure.ts';
import { nearest } from '../geometry/neighbours.ts';
import { evenIndices, gatherPoints, gatherValues } from '../geometry/sample.ts';
import { DisjointSets } from '../geometry/sets.ts';
import type { Pair } from '../register/align.ts';
import { perSurface, treeOf } from '../surface/derived.ts';
import type { Deviations } from '../surface/deviation.ts';
import type { Surface } from '../surface/surface.ts';

// A scanner's errors tail off smoothly from the bulk of the gaps. A difference in shape stands clear of that tail.

/** The gaps between a scan and a reference, from the common to the rare. */
export interface Spread {
  median: number;
  /** What most of the scan is within. */
  bulk: number;
  /** What all but its edges and its worst patches are within. */
  tail: number;
  /** The gap of the worst small patch. */
  peak: number;
}

const SHARES = { bulk: 0.85, tail: 0.97 };
/** In radii: the discs themselves are no truer than this. */
const FINEST = 0.0006;
/** A scan frays where it stops, and errs this many times as much there. */
const FRAYING = 2;
/** An edge that errs by more than this many times its own roughness is not the scanner's doing. */
const MAX_EDGE_GAIN = 2;
const SAMPLES = 1500;
/** The nearest discs of each, itself first. */
const NEIGHBOURS = 9;
/** The smallest patch that counts. Fewer discs may be spikes that cleaning missed. */
const PATCH_DISCS = 10;
/** In spacings: discs that are farther apart are not joined. */
const JOINED = 3;

/** A disc is its own first neighbour, so -1 there marks one that has not been looked up. */
const knownNeighbours = perSurface(({ cover }) => new Int32Array(NEIGHBOURS * cover.length).fill(-1));

/** The table of neighbours, with at least those of `discs` filled in. Most discs of a good fit are never asked for. */
function neighboursOf(surface: Surface, discs: Uint32Array): Int32Array {
  const known = knownNeighbours(surface);
  const lacking = discs.filter((disc) => known[NEIGHBOURS * disc] < 0);
  if (lacking.length === 0) return known;
  const { indices } = nearest(
    treeOf(surface),
    gatherPoints(surface.points, lacking),
    NEIGHBOURS,
    JOINED * surface.spacing,
  );
  for (let at = 0; at < indices.length; at++)
    known[NEIGHBOURS * lacking[(at / NEIGHBOURS) | 0] + (at % NEIGHBOURS)] = indices[at];
  return known;
}

/** The gap of each of some discs as far as two of its neighbours bear it out. The wall of a thin part is one row of discs. */
export function sharedGaps(probe: Surface, gaps: Float32Array, discs: Uint32Array): Float32Array {
  const neighbours = neighboursOf(probe, discs);
  return new Float32Array(discs.length).map((_, i) => {
    let [largest, second] = [0, 0];
    for (let at = NEIGHBOURS * discs[i] + 1; at < NEIGHBOURS * (discs[i] + 1) && neighbours[at] >= 0; at++) {
      const gap = gaps[neighbours[at]];
      second = Math.max(second, Math.min(gap, largest));
      largest = Math.max(gap, largest);
    }
    return Math.min(gaps[discs[i]], second);
  });
}

const sampleOf = (discs: Uint32Array): Uint32Array => evenIndices(discs.length, SAMPLES).map((i) => discs[i]);

const gapAt = (gaps: Float32Array, sample: Uint32Array, share: number): number =>
  Math.hypot(quantile(gatherValues(gaps, sample), share), FINEST);

/**
 * The gaps of the `compared` discs, and 0 for the others, evened out so that one allowance suits them all.
 * Scanners err more at edges. How much more this one does is read from the edges of this scan.
 */
export function evenGaps(
  { probe, reference, ratio }: Pair,
  deviations: Deviations,
  compared: Uint32Array,
): Float32Array {
  const gaps = new Float32Array(deviations.gaps.length);
  const isCloud = reference.roughness.some(Boolean);
  for (const i of compared) {
    // An unseen wall may drop straight from the edge of a partial reference.
    if (reference.open && reference.boundary[deviations.discs[i]]) continue;
    // A cloud's discs are only as true as the surface is flat round them. A mesh's are exact.
    const bend = isCloud ? Math.max(reference.roughness[deviations.discs[i]], ratio * probe.roughness[i]) : 0;
    const blur = 2 * Math.max(0, bend - reference.scannerError);
    gaps[i] = Math.max(0, deviations.gaps[i] - blur) / (probe.boundary[i] ? FRAYING : 1);
  }
  const sample = sampleOf(compared);
  const { roughness } = probe;
  const least = quantile(gatherValues(roughness, sample), SHARES.bulk);
  const atEdges = Float32Array.from(
    sample.filter((i) => roughness[i] > least),
    (i) => gaps[i] / roughness[i],
  );
  const gain = Math.min(quantile(atEdges, SHARES.bulk), MAX_EDGE_GAIN * ratio) / gapAt(gaps, sample, SHARES.bulk);
  for (const i of compared) gaps[i] /= Math.sqrt(1 + (gain * roughness[i]) ** 2);
  return gaps;
}

export const bulkOf = (gaps: Float32Array, compared: Uint32Array): number =>
  gapAt(gaps, sampleOf(compared), SHARES.bulk);

export function spreadOf(probe: Surface, gaps: Float32Array, compared: Uint32Array): Spread {
  const sample = sampleOf(compared);
  const [bulk, tail] = [SHARES.bulk, SHARES.tail].map((share) => gapAt(gaps, sample, share));
  const shared = sharedGaps(
    probe,
    gaps,
    compared.filter((i) => gaps[i] > tail),
  ).sort();
  return {
    median: quantile(gatherValues(gaps, sample), 0.5),
    bulk,
    tail,
    peak: Math.max(tail, shared.at(-PATCH_DISCS) ?? 0),
  };
}

/** For each disc, a number that it shares with all the discs that are joined to it. */
export const piecesOf = perSurface((surface): Uint32Array => {
  const sets = new DisjointSets(surface.cover.length);
  const all = evenIndices(surface.cover.length, surface.cover.length);
  sets.joinNeighbours(neighboursOf(surface, all));
  return all.map((i) => sets.rootOf(i));
});
