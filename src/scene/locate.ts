import { DEFAULT_THRESHOLD, scoreOf } from '../compare/decide.ts';
import type { Shape } from '../geometry/shape.ts';
import { compose, invert } from '../geometry/transform.ts';
import { placement } from '../register/align.ts';
import type { Index } from '../retrieve/shortlist.ts';
import { toUnitSize } from '../surface/surface.ts';
import { markBackground } from './background.ts';
import { type Claim, Claims } from './claims.ts';
import { type Hunt, hunterOf } from './hunt.ts';
import { type Image, imagesOf } from './image.ts';
import { partsOf } from './regions.ts';
import { byMerit, loneRegions, sightByVotes, sightRegion } from './search.ts';

export interface LocatedObject {
  id: string;
  /** From 0 to 1, as in `identify`. */
  score: number;
  /** A row-major 4×4 from the enrolled file's coordinates into the scene's, any change of units included. */
  pose: number[];
  /** The share of the object's outline that is in sight. */
  visible: number;
}

export interface Location {
  /** Best first. `key` names the enrolled scan. */
  objects: (LocatedObject & { key: string })[];
  /** The factor that was guessed from the scene's units to the gallery's, if one was. */
  guessedScale?: number;
}

/** Takes out the background, gathers poses in two ways, and lets the best claim their pixels. */
async function claimsIn(image: Image, hunt: Hunt, threshold: number): Promise<Claim[]> {
  markBackground(image, hunt.widest);
  const parts = partsOf(image);
  const claims = new Claims(image, hunt, parts, threshold);
  const voted = sightByVotes(image, hunt, parts);
  const sightings = [...voted];
  for (const region of loneRegions(image, hunt, parts)) {
    sightings.push(...(await sightRegion(image, hunt, region, voted)));
    for (const i of region) claims.isRetrieved[i] = 1;
  }
  await claims.settle(sightings.sort(byMerit));
  return claims.passed.filter(({ isAmbiguous }) => !isAmbiguous);
}

function objectOf(
  { pair, motion, odds, sighting: { quarry, visible } }: Claim,
  { toCamera }: Image,
): Location['objects'][0] {
  const toModel = compose(
    invert(toUnitSize(pair.reference)),
    placement(pair, motion),
    toUnitSize(pair.probe),
    toCamera,
  );
  const { id, key } = quarry.entry;
  return { id, score: scoreOf(odds), pose: [...Array.from(invert(toModel)), 0, 0, 0, 1], visible, key };
}

/** Returns a function that finds the entries of an index in a scene. */
export function locatorOf(index: Index, threshold = DEFAULT_THRESHOLD): (scene: Shape) => Promise<Location> {
  const huntIn = hunterOf(index);
  return async (scene) => {
    let best: Location = { objects: [] };
    for (const image of imagesOf(scene)) {
      const hunt = await huntIn(image, scene.unit);
      const objects = hunt ? (await claimsIn(image, hunt, threshold)).map((claim) => objectOf(claim, image)) : [];
      if (!hunt || objects.length <= best.objects.length) continue;
      best = {
        objects: objects.sort((a, b) => b.score - a.score),
        ...(hunt.guess !== 1 && { guessedScale: hunt.guess }),
      };
    }
    return best;
  };
}
