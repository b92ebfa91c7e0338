import { LRUCache } from 'lru-cache';
import { isMesh } from '../../duplicates/centred.ts';
import { type Proportions, proportionsOf } from '../../duplicates/proportions.ts';
import { type Kinship, relate } from '../../duplicates/relate.ts';
import { type Specimen, specimenOf } from '../../duplicates/specimen.ts';
import { ShapeprintError } from '../../errors.ts';
import { keyOf } from '../../gallery/key.ts';
import type { Shape } from '../../geometry/shape.ts';
import { attempt, type Failure, failure, isFailure } from '../../results.ts';
import { likelihoodFor, signatureOf } from '../../retrieve/signature.ts';
import { prepareSurface } from '../../surface/surface.ts';
import type { Input } from '../files/inputs.ts';
import { loadShapes, type ShapeOptions } from '../threads/map-shapes.ts';
import { defineTask, type Work } from '../threads/task.ts';

// The work of `duplicates` in each thread. Shapes are read again when they are needed, so that few are held at once.

/** One shape of an input. */
export interface Item extends Proportions {
  input: Input;
  /** Its place in its file, if that holds several. */
  shape?: number;
  key: string;
}

export type Settings = Pick<ShapeOptions, 'seed' | 'unit'>;

export const measureTask = defineTask(
  import.meta.url,
  ({ seed, unit }: Settings): Work<Input, (Omit<Item, 'input'> | Failure)[]> => {
    return async (input) => {
      const loaded = await attempt(input.file, () => loadShapes(input, unit));
      if (isFailure(loaded)) return [loaded];
      const itemOf = (shape: Shape, place: number) => ({
        key: keyOf(shape),
        ...proportionsOf(shape, { seed }),
        ...(loaded.shapes.length > 1 && { shape: place }),
      });
      return Promise.all(loaded.shapes.map((shape, place) => attempt(input.file, () => itemOf(shape, place))));
    };
  },
);

/** What a thread keeps of the shapes that it has read, and again of those that it has prepared, in coordinates. */
const KEPT_COORDINATES = 4e6;
/** A surface with its search structures weighs about as much as this many coordinates. */
const SURFACE_COORDINATES = 2e5;

/** Keeps the latest value too, however large. */
const cacheOf = <Value extends object>(coordinates: (value: Value) => number) =>
  new LRUCache<string, Value>({
    maxSize: KEPT_COORDINATES,
    sizeCalculation: (value) => Math.min(KEPT_COORDINATES / 2, coordinates(value)),
  });

function shapeReader(unit: Settings['unit']): (item: Item) => Promise<Shape> {
  const files = cacheOf<Shape[]>((shapes) => shapes.reduce((sum, { positions }) => sum + positions.length, 1));
  return async ({ input, shape: place, key }) => {
    const shapes = files.get(input.file) ?? (await loadShapes(input, unit)).shapes;
    if (place !== undefined) files.set(input.file, shapes);
    const shape = shapes[place ?? 0];
    if (shape && keyOf(shape) === key) return shape;
    throw new ShapeprintError('unreadable', `${input.file}: the file changed while it was being compared.`);
  };
}

export const signTask = defineTask(import.meta.url, ({ seed, unit }: Settings): Work<Item, Uint8Array | Failure> => {
  const read = shapeReader(unit);
  return (item) => attempt(item.input.file, async () => signatureOf(prepareSurface(await read(item), { seed })));
});

/** Which of `originals` is `copy` a copy of? */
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
const DISCS_BETWEEN_MESHES = 4000;

export const compareTask = defineTask(import.meta.url, ({ seed, unit }: Settings): Work<Question, Answer> => {
  const read = shapeReader(unit);
  const specimens = cacheOf<Specimen>(({ points }) => SURFACE_COORDINATES + 8 * points.length);
  return async ({ copy, originals }) => {
    const failures: Failure[] = [];
    const meshDiscs = [copy, ...originals].every(({ exact }) => exact) ? DISCS_BETWEEN_MESHES : undefined;
    const prepare = async (item: Item): Promise<Specimen | undefined> => {
      try {
        const name = `${item.key} ${meshDiscs}`;
        const specimen = specimens.get(name) ?? specimenOf(await read(item), { seed, meshDiscs });
        specimens.set(name, specimen);
        return specimen;
      } catch (thrown) {
        failures.push(failure(item.input.file, thrown));
        return undefined;
      }
    };
    const own = await prepare(copy);
    if (!own) return { failures };
    for (const place of isMesh(own) || originals.length === 1 ? originals.keys() : likeliest(own, originals)) {
      const other = await prepare(originals[place]);
      const kinship = other && relate(own, other);
      if (kinship) return { found: { original: place, ...kinship }, failures };
    }
    return { failures };
  };
});

/** The nearest in proportion, which a cloud's own points in another pose are, and then the likeliest by signature. */
function likeliest({ surface }: Specimen, originals: Item[]): number[] {
  const likelihood = likelihoodFor(surface());
  const merits = originals.map(({ signature }) => (signature ? likelihood(signature, 1) : 0));
  const ranked = [...originals.keys()].sort((a, b) => merits[b] - merits[a]);
  return [...new Set([...ranked.slice(0, ALIGNED_WITH_CLOUD - 1), 0])];
}
