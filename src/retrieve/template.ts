import type { Judge } from '../compare/decide.ts';
import { quantile } from '../geometry/measure.ts';
import { spatialOrder, thin, treeInOrder } from '../geometry/neighbours.ts';
import { fitPatches } from '../geometry/normals.ts';
import { gatherPoints, indicesWhere } from '../geometry/sample.ts';
import { movePoints, type Transform } from '../geometry/transform.ts';
import { EFFORT, loosePoses, placement } from '../register/align.ts';
import { findBoundary, type Surface } from '../surface/surface.ts';
import { rigidVariation, type Variation } from './compare-reliefs.ts';
import { pairWith, sampleRelief } from './relief.ts';
import type { Entry } from './shortlist.ts';

// When a gallery's entries all resemble each other, their signatures say little, but one alignment to their mean
// shape, the template, lays a probe on every one of them at once.

export const SEEDS = 16;
/** A smaller gallery is searched whole in no more time. */
const MIN_ENTRIES = 12;
const HUBS_TRIED = 4;
/** Scans that score this on each other are of one kind, and a template needs this many of them. */
const ONE_KIND = 0.5;
const MIN_MEMBERS = 5;
const TEMPLATE_DISCS = 2400;
/** A disc stays in the template if this share of its members have surface there. */
const COMMON_SHARE = 0.3;

/**
 * The keys of the scans that a gallery's template is made from. Being the lowest digests, they are a fair sample that
 * does not depend on the order of enrolling, and that changes ever more rarely as the gallery grows.
 */
export function templateSeeds(entries: Pick<Entry, 'key'>[]): string[] {
  const keys = [...new Set(entries.map(({ key }) => key))];
  return keys.length < MIN_ENTRIES ? [] : keys.sort().slice(0, SEEDS);
}

/** What lays the entries of a gallery on each other: their own mean shape, or that of a trained matcher. */
export interface Template {
  surface: Surface;
  head?: {
    variation: Variation;
    /** How it judges a probe against the entry that has this relief. */
    judge(relief: Uint8Array): Judge;
  };
  /** The digests of the scans that the head was trained on. */
  trainedOn?: string[];
}

export const variationOf = ({ surface, head }: Template): Variation => head?.variation ?? rigidVariation(surface);

interface Member {
  scan: Surface;
  onto: Transform;
  score: number;
}

/** A gallery's own template. Solids need none, as their signatures tell them apart. */
export const meanSurface = (scans: Surface[]): Surface | undefined => meanOfKind(scans.filter(({ open }) => open));

/** The mean shape of those of `scans` that resemble each other, if enough do. */
export function meanOfKind(scans: Surface[]): Surface | undefined {
  const total = (members: Member[]): number => members.reduce((sum, { score }) => sum + score, 0);
  const [family] = scans
    .slice(0, HUBS_TRIED)
    .map((hub) => ({ hub, members: membersOf(hub, scans) }))
    .sort((a, b) => total(b.members) - total(a.members));
  if (!family || family.members.length < MIN_MEMBERS) return undefined;
  // The first mean still leans toward the hub, so the scans are laid on it afresh.
  const first = meanShape(family.hub, family.members);
  const members = first ? membersOf(first, scans) : [];
  return first && members.length >= MIN_MEMBERS ? meanShape(first, members) : first;
}

function membersOf(hub: Surface, scans: Surface[]): Member[] {
  return scans.flatMap((scan) => {
    const pair = pairWith(hub, scan);
    const pose = pair && loosePoses(pair, EFFORT.quick)[0];
    return pose && pose.score >= ONE_KIND ? [{ scan, onto: placement(pair, pose.motion), score: pose.score }] : [];
  });
}

function meanShape(hub: Surface, members: Member[]): Surface | undefined {
  const areas = members.map(({ scan }) => scan.cover.length * scan.spacing ** 2);
  const spacing = Math.sqrt((1.2 * quantile(areas, 0.8)) / TEMPLATE_DISCS);
  const pooled = new Float32Array(members.reduce((sum, { scan }) => sum + scan.points.length, 0));
  let filled = 0;
  for (const { scan, onto } of members) {
    pooled.set(movePoints(scan.points, onto), filled);
    filled += scan.points.length;
  }
  // The members lie in a thick layer. Each round draws the discs toward its middle and evens them out again.
  let mean = discsOver(hub, pooled, spacing, 2.5);
  for (const blur of [2, 1.7]) {
    const reliefs = members.map(({ scan, onto }) => sampleRelief(mean, scan, onto).heights);
    const columns = Array.from(mean.cover, (_, i) => reliefs.map((heights) => heights[i]).filter(Number.isFinite));
    const common = indicesWhere(columns.length, (i) => columns[i].length >= COMMON_SHARE * members.length);
    if (common.length < TEMPLATE_DISCS / 8) return undefined;
    const middles = columns.map((heights) => heights.reduce((sum, height) => sum + height, 0) / heights.length);
    const { points, normals } = mean;
    const moved = points.map((part, i) => part + middles[Math.floor(i / 3)] * normals[i]);
    mean = discsOver(hub, gatherPoints(moved, common), spacing, blur);
  }
  return mean;
}

/** Discs `spacing` apart over some points, facing as the points do within `blur` spacings. */
function discsOver({ origin, radius, unit }: Surface, cloud: Float32Array, spacing: number, blur: number): Surface {
  const tree = treeInOrder(gatherPoints(cloud, spatialOrder(cloud)));
  const kept = thin(tree, 0.8 * spacing);
  // The comparison kernel takes heights four at a time.
  const count = kept.length - (kept.length % 4);
  const thinned = gatherPoints(tree.points, kept.subarray(0, count));
  const points = gatherPoints(thinned, spatialOrder(thinned));
  const discs = { points, normals: fitPatches(tree, points, { radius: blur * spacing }).normals, spacing };
  return {
    ...discs,
    roughness: new Float32Array(count),
    cover: new Float32Array(count).fill(1.3 * spacing),
    exposure: new Uint8Array(count).fill(30),
    boundary: findBoundary(discs),
    noise: 0,
    scannerError: 0,
    open: true,
    origin,
    radius,
    unit,
  };
}
