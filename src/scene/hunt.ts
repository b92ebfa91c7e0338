import { ShapeprintError } from '../errors.ts';
import { cloudMoments, quantile } from '../geometry/measure.ts';
import { evenIndices } from '../geometry/sample.ts';
import type { Unit } from '../geometry/shape.ts';
import type { Entry, Index } from '../retrieve/shortlist.ts';
import { sizeOf } from '../retrieve/signature.ts';
import { scaleBetween, UNIT_GUESSES } from '../surface/scale.ts';
import { type Image, inPixels, pixelsOfKind, pointsAt, THING } from './image.ts';
import { type Quarry, quarryOf } from './quarry.ts';
import { type Poll, pollOf } from './votes.ts';

/** What is sought in one scene. */
export interface Hunt extends Pick<Index, 'load'> {
  quarries: Quarry[];
  polls: Poll[];
  /** No quarry is wider. */
  widest: number;
  /** The factor that was guessed from the scene's units to the gallery's. */
  guess: number;
}

/** Each takes about half a megabyte, and a few milliseconds of every scene. */
const MAX_QUARRIES = 2000;
/** A model is sought if its radius would cover this many pixels, and is no more than this many times the scene's. */
const RADIUS = { pixels: 8, scenes: 3 };
const SAMPLES = 2000;
/** The depth that this share of a scene is nearer than. */
const NEAR = 0.05;
const LOADED_AT_ONCE = 64;

/** Returns a function that prepares a hunt. It keeps its tables for the next scene. */
export function hunterOf(index: Index): (image: Image, unit?: Unit) => Promise<Hunt | undefined> {
  const known = new Map<Entry, Quarry>();
  const polls = new Map<number, Poll>();

  async function quarriesOf(sought: { entry: Entry; scale: number }[]): Promise<Quarry[]> {
    const lacking = sought.filter(({ entry, scale }) => known.get(entry)?.scale !== scale);
    for (let first = 0; first < lacking.length; first += LOADED_AT_ONCE) {
      const some = lacking.slice(first, first + LOADED_AT_ONCE);
      const surfaces = await index.load(some.map(({ entry }) => entry.key));
      for (const [i, { entry, scale }] of some.entries()) known.set(entry, quarryOf(entry, surfaces[i], scale));
    }
    return sought.map(({ entry }) => known.get(entry) as Quarry).filter(({ anchors }) => anchors.masks.length > 0);
  }

  function pollFor([spacing, quarries]: [number, Quarry[]]): Poll {
    const kept = polls.get(spacing)?.quarries;
    if (kept?.length !== quarries.length || kept.some((quarry, i) => quarry !== quarries[i]))
      polls.set(spacing, pollOf(quarries));
    return polls.get(spacing) as Poll;
  }

  return async (image, unit) => {
    const things = pixelsOfKind(image, THING);
    const points = pointsAt(
      image,
      evenIndices(things.length, SAMPLES).map((i) => things[i]),
    );
    const least =
      RADIUS.pixels /
      inPixels(
        image,
        1,
        quantile(
          points.filter((_, i) => i % 3 === 2),
          NEAR,
        ),
      );
    const { radius } = cloudMoments(points);
    for (const guess of [1, ...UNIT_GUESSES]) {
      const sought = index.entries.flatMap((entry) => {
        const size = sizeOf(entry.signature);
        const scale = scaleBetween({ radius, unit }, size, guess);
        return scale && size.radius / scale > least && size.radius / scale < RADIUS.scenes * radius
          ? [{ entry, scale }]
          : [];
      });
      if (sought.length > MAX_QUARRIES) {
        const cause = `${sought.length} enrolled scans are of a size to be in this scene, and locate takes ${MAX_QUARRIES}`;
        throw new ShapeprintError('unsupported', `${cause}. Enroll those that may be there in a gallery of their own.`);
      }
      const quarries = await quarriesOf(sought);
      if (quarries.length === 0) continue;
      const widest = 2 * Math.max(...quarries.map(({ reach }) => reach));
      const bySpacing = Map.groupBy(quarries, ({ anchors }) => anchors.spacing);
      return { quarries, polls: Array.from(bySpacing, pollFor), widest, guess, load: index.load };
    }
    return undefined;
  };
}
