import { relateInOrder } from '../../duplicates/in-order.ts';
import { LARGE_MESH } from '../../duplicates/proportions.ts';
import { isTrueCopy, type Kinship, relate } from '../../duplicates/relate.ts';
import { type Specimen, specimenOf } from '../../duplicates/specimen.ts';
import { attempt, type Failure, isFailure } from '../../results.ts';
import { likelihoodFor, signatureOf } from '../../retrieve/signature.ts';
import { prepareSurface } from '../../surface/surface.ts';
import { defineTask, type Work } from '../threads/task.ts';
import { cacheOf, type Item, nameOf, type Settings, shapeReader } from './items.ts';

export const signTask = defineTask(import.meta.url, ({ seed, unit }: Settings): Work<Item, Uint8Array | Failure> => {
  const read = shapeReader(unit);
  return (item) => attempt(item.input.file, async () => signatureOf(prepareSurface(await read(item), { seed })));
});

/** Which of `originals` is `copy` a copy of? A piece must be a true one. */
export interface Question {
  copy: Item;
  originals: Item[];
}

export interface Answer {
  /** `original` is a place in the question's list. */
  found?: Kinship & { original: number };
  failures: Failure[];
}

/** A cloud's signature nearly names its object, so only this many are aligned with it. */
const ALIGNED_WITH_CLOUD = 4;

/** Between meshes the triangles themselves show small features, so the matcher needs only enough discs for a pose. */
export const DISCS_BETWEEN_MESHES = 4000;

/** A surface with its search structures weighs about as much as this many coordinates. */
const SURFACE_COORDINATES = 2e5;

export const compareTask = defineTask(import.meta.url, ({ seed, unit }: Settings): Work<Question, Answer> => {
  const read = shapeReader(unit);
  const specimens = cacheOf<Specimen>(({ points }) => SURFACE_COORDINATES + 8 * points.length);
  return async ({ copy, originals }) => {
    const meshDiscs = [copy, ...originals].every(({ exact }) => exact) ? DISCS_BETWEEN_MESHES : undefined;
    const prepare = async (item: Item): Promise<Specimen> => {
      const name = `${nameOf(item)} ${meshDiscs}`;
      const specimen = specimens.get(name) ?? specimenOf(await read(item), { seed, meshDiscs });
      specimens.set(name, specimen);
      return specimen;
    };
    const measured = async (proportions: Item) => ({ shape: await read(proportions), proportions });
    const kinshipTo = async (original: Item): Promise<Kinship | undefined> => {
      const isLarge = Number(copy.exact?.triangles) > LARGE_MESH;
      const inOrder = isLarge && relateInOrder(await measured(copy), await measured(original));
      return inOrder || relate(await prepare(copy), await prepare(original));
    };
    const places = await attempt(copy.input.file, async () => {
      await read(copy);
      return copy.exact || originals.length === 1 ? [...originals.keys()] : likeliest(await prepare(copy), originals);
    });
    if (isFailure(places)) return { failures: [places] };
    const failures: Failure[] = [];
    for (const place of places) {
      const original = originals[place];
      const outcome = await attempt(original.input.file, async () => ({ kinship: await kinshipTo(original) }));
      if (isFailure(outcome)) failures.push(outcome);
      else if (outcome.kinship && (copy.piece === undefined || isTrueCopy(outcome.kinship, copy, original))) {
        return { found: { original: place, ...outcome.kinship }, failures };
      }
    }
    return { failures };
  };
});

/** The likeliest by signature, and then the nearest in proportion, which a cloud's own points in another pose are. */
function likeliest({ surface }: Specimen, originals: Item[]): number[] {
  const likelihood = likelihoodFor(surface());
  const merits = originals.map(({ signature }) => (signature ? likelihood(signature, 1) : 0));
  const ranked = [...originals.keys()].sort((a, b) => merits[b] - merits[a]);
  return [...new Set([...ranked.slice(0, ALIGNED_WITH_CLOUD - 1), 0])];
}
