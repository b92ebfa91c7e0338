import { centroid } from '../geometry/measure.ts';
import { gatherPoints } from '../geometry/sample.ts';
import { withResident } from '../kernels/runtime.ts';
import { EFFORT, searchPoses } from '../register/align.ts';
import { likelihoodFor } from '../retrieve/signature.ts';
import type { Surface } from '../surface/surface.ts';
import { cutOut, poseFor } from './cut-out.ts';
import type { Hunt } from './hunt.ts';
import type { Image } from './image.ts';
import type { Quarry } from './quarry.ts';
import { maskOf, type Parts, regionsOf, widthOf, widthsOf } from './regions.ts';
import { byPromise, guessesFrom, type Sighting, sight } from './sightings.ts';
import { castVotes } from './votes.ts';

// Two ways to poses. Votes need no object to stand apart. Retrieval does, and then tells look-alikes far better.

/** A region of fewer pixels holds no pair that is worth a vote, or too little to retrieve by. */
const FEWEST_PIXELS = { votes: 100, retrieval: 300 };
const GUESSES_PER_POLL = 70;
const MAX_REGIONS = 10;
/** The mean of a round region's normals is at least this much shorter than one. */
const ROUND = 0.2;
/** A view's radius, in the model's. */
const RATIO = { least: 0.55, most: 1.3 };
/** This share of the models of a likely size are aligned. */
const ALIGNED = { share: 1 / 5, most: 24, voted: 2 };
const ROUGH_SCORE = 0.4;
/** A sighting is of some pixels if this share of its points are on them. */
const OVERLAP = 0.6;

export const byMerit = (a: Sighting, b: Sighting): number => b.merit - a.merit;

/** The mean of a value over the pixels that a sighting shows. */
export const meanOver = ({ shown }: Sighting, values: Uint8Array): number =>
  shown.reduce((sum, i) => sum + values[i], 0) / shown.length;

/** Among sightings, best first, the first of each id that lies on some pixels. */
export function* sightingsOn(image: Image, pixels: Uint32Array, sightings: Sighting[]): Generator<Sighting> {
  const [mask, ids] = [maskOf(image, pixels), new Set<string>()];
  for (const sighting of sightings) {
    const { id } = sighting.quarry.entry;
    if (ids.has(id) || !(meanOver(sighting, mask) > OVERLAP)) continue;
    ids.add(id);
    yield sighting;
  }
}

export function sightByVotes(image: Image, { polls }: Hunt, { things, lumps }: Parts): Sighting[] {
  const regions = regionsOf(image, things).filter(({ length }) => length > FEWEST_PIXELS.votes);
  const electorate = { regions, lumpWidths: widthsOf(image, lumps) };
  const sightings = withResident([image.packed], () =>
    polls.flatMap((poll) => {
      const poses = castVotes(poll, image, electorate);
      const guesses = poll.quarries.flatMap((quarry, i) => guessesFrom(image, quarry, poses[i])).sort(byPromise);
      return guesses.slice(0, GUESSES_PER_POLL).map(({ quarry, pose }) => sight(image, quarry, pose));
    }),
  );
  return sightings.filter(({ merit }) => merit > 0).sort(byMerit);
}

/** Aligns a view with the models that its signature suggests, and with those of `also`. */
export async function sightByRetrieval(image: Image, hunt: Hunt, probe: Surface, also: Quarry[]): Promise<Sighting[]> {
  const likelihood = likelihoodFor(probe);
  const ratioTo = ({ radius }: Quarry): number => probe.radius / radius;
  const likely = hunt.quarries
    .filter((quarry) => ratioTo(quarry) > RATIO.least && ratioTo(quarry) < RATIO.most)
    .map((quarry) => ({ quarry, merit: likelihood(quarry.entry.signature, ratioTo(quarry)) }))
    .sort((a, b) => b.merit - a.merit)
    .map(({ quarry }) => quarry);
  const chosen = [
    ...new Set([...likely.slice(0, Math.min(ALIGNED.most, Math.ceil(ALIGNED.share * likely.length))), ...also]),
  ];
  const references = await hunt.load(chosen.map(({ entry }) => entry.key));
  return withResident([image.packed], () =>
    chosen.flatMap((quarry, i) =>
      searchPoses({ probe, reference: references[i], ratio: ratioTo(quarry) }, EFFORT.quick)
        .filter(({ score }, rank) => score > ROUGH_SCORE && rank < 2)
        .map(({ motion }) => sight(image, quarry, poseFor(probe, quarry, motion), true)),
    ),
  );
}

/** The regions that stand apart and could be one object each, the nearest and largest first. */
export function loneRegions(image: Image, { widest }: Hunt, { apart }: Parts): Uint32Array[] {
  const { normals, pixels } = image;
  // A flat region is more often a piece of a wall or a floor than an object.
  const bulgeOf = (region: Uint32Array): number => 1 - Math.hypot(...centroid(gatherPoints(normals, region)));
  const weightOf = (region: Uint32Array): number => Math.min(bulgeOf(region), ROUND) / pixels[4 * region[0] + 2] ** 2;
  return apart
    .filter((region) => region.length > FEWEST_PIXELS.retrieval && widthOf(image, region) < widest)
    .map((region) => ({ region, weight: weightOf(region) * region.length ** 0.25 }))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MAX_REGIONS)
    .map(({ region }) => region);
}

/** Retrieves for a region, and aligns again the models that were voted for there. */
export function sightRegion(image: Image, hunt: Hunt, region: Uint32Array, voted: Sighting[]): Promise<Sighting[]> {
  const also = sightingsOn(image, region, voted)
    .take(ALIGNED.voted)
    .map(({ quarry }) => quarry);
  return sightByRetrieval(image, hunt, cutOut(image, region).probe, [...also]);
}
