import { compose, scaling } from '../geometry/transform.ts';
import { EFFORT, exactScore, type Pair, type Pose, posesByRegion, posesNear, searchPoses } from '../register/align.ts';
import type { Index, Prospect } from '../retrieve/shortlist.ts';
import { perSurface } from '../surface/derived.ts';
import type { Surface } from '../surface/surface.ts';

/** An entry with its rough poses, best first. */
export interface Lead extends Prospect {
  pair: Pair;
  poses: Pose[];
  /** Higher for a lead that is more likely to be right. */
  promise: number;
}

/** Where several entries hold all of a view, this favours the one that it says most about. */
const LIKELIHOOD_WEIGHT = 0.02;
/** Leads whose promise is within this of the best all get a verdict, since a small feature may decide. */
export const PROMISE_MARGINS = { usual: 0.035, wide: 0.2 };
const MAX_FINALISTS = 14;

/** A view shows at least about this share of a solid's area, unless part of it is hidden. */
const VIEW_SHARE = 0.2;
const SHORTFALL_WEIGHT = 0.1;

const areaOf = perSurface(({ exposure, spacing }) => exposure.filter(Boolean).length * spacing ** 2);

/** A small, blurred view fits somewhere on any large object, so that counts for less. */
const shortfall = ({ probe, reference, ratio }: Pair): number =>
  SHORTFALL_WEIGHT * Math.max(0, Math.log((VIEW_SHARE * areaOf(reference)) / (ratio ** 2 * areaOf(probe))));

const byPromise = (leads: Lead[]): Lead[] => leads.toSorted((a, b) => b.promise - a.promise);

/** Lays a probe roughly on each prospect. */
export async function register(
  probe: Surface,
  prospects: Prospect[],
  index: Index,
  isOfKind: boolean,
): Promise<Lead[]> {
  const references = await index.load(prospects.map(({ entry }) => entry.key));
  return prospects.map((prospect, i) => {
    const { ratio, onto, merit } = prospect;
    const pair = { probe, reference: references[i], ratio };
    const searched = onto ? [] : searchPoses(pair, EFFORT.quick);
    if (!isOfKind)
      return {
        ...prospect,
        pair,
        poses: searched,
        promise: exactScore(pair, searched) + LIKELIHOOD_WEIGHT * merit - shortfall(pair),
      };
    // Among leads that the template places, all are scored as those are.
    const poses = posesNear(pair, onto ? compose(onto, scaling(1 / ratio)) : searched[0].motion);
    return { ...prospect, pair, poses, promise: poses[0].score };
  });
}

/** The leads again, with the best of those on sheets aligned region by region. */
export const realigned = (leads: Lead[]): Lead[] =>
  byPromise(leads).map((lead, rank) => {
    if (rank >= MAX_FINALISTS || !lead.pair.reference.open) return lead;
    const poses = posesByRegion(lead.pair, lead.poses[0].motion);
    return { ...lead, poses, promise: poses[0].score };
  });

/** The leads that could win, and enough others to list `wanted` ids. */
export function finalists(leads: Lead[], wanted: number, margin: number): Lead[] {
  const ranked = byPromise(leads);
  const ids = new Set<string>();
  return ranked.filter(({ entry: { id }, promise }, rank) => {
    const contends = rank < MAX_FINALISTS && promise >= ranked[0].promise - margin;
    return (contends || (ids.size < wanted && !ids.has(id))) && ids.add(id);
  });
}
