import { LRUCache } from 'lru-cache';
import { piecesOf } from '../../duplicates/pieces.ts';
import { type Proportions, proportionsOf } from '../../duplicates/proportions.ts';
import { ShapeprintError } from '../../errors.ts';
import type { Gallery } from '../../gallery/gallery.ts';
import { keyOf } from '../../gallery/key.ts';
import type { Shape } from '../../geometry/shape.ts';
import { invert, movePoints } from '../../geometry/transform.ts';
import { attempt, type Failure, isFailure } from '../../results.ts';
import { toUnitSize } from '../../surface/surface.ts';
import type { Input } from '../files/inputs.ts';
import { openGallery } from '../galleries/open.ts';
import { loadShapes, type ShapeOptions } from '../threads/map-shapes.ts';
import { defineTask, type Work } from '../threads/task.ts';

// The shapes that `duplicates` compares. They are read again when they are needed, so that few are held at once.

/** A file, a shape in memory, or a scan of a gallery under its id. */
export interface Holder extends Input {
  enrolled?: { gallery: string; key: string };
  /** The place of a shape in memory in the file that it came from. */
  place?: number;
}

/** What is kept of a shape between the stages. */
export interface Facts extends Proportions {
  key: string;
  /** Its place in its file, if that holds several. */
  shape?: number;
  isCad: boolean;
  /** For a piece of a shape: its place among the pieces. */
  piece?: number;
}

export interface Item extends Facts {
  input: Holder;
}

export type Settings = Pick<ShapeOptions, 'seed' | 'unit'>;

const CAD_FORMATS = ['step', 'iges'];

function loader(unit: Settings['unit']) {
  let opened: Promise<Gallery> | undefined;
  return async (input: Holder): Promise<{ format: string; shapes: Shape[] }> => {
    if (!input.enrolled) return loadShapes(input, unit);
    const { key } = input.enrolled;
    opened ??= openGallery(input.enrolled);
    const mesh = await (await opened).mesh(key);
    if (mesh) return { format: 'gallery', shapes: [mesh] };
    const surface = await (await opened).surface(key);
    const positions = movePoints(surface.points, invert(toUnitSize(surface)), new Float64Array(surface.points.length));
    return { format: 'gallery', shapes: [{ positions, unit: surface.unit }] };
  };
}

/** Gives each shape of an input, followed by its pieces. */
export const measureTask = defineTask(
  import.meta.url,
  ({ seed, unit }: Settings): Work<Holder, (Facts | Failure)[]> => {
    const load = loader(unit);
    return async (input) => {
      const loaded = await attempt(input.file, () => load(input));
      if (isFailure(loaded)) return [loaded];
      const found: (Facts | Failure)[] = [];
      for (const [place, shape] of loaded.shapes.entries()) {
        const key = input.enrolled?.key ?? keyOf(shape);
        const about = {
          key,
          shape: loaded.shapes.length > 1 ? place : input.place,
          isCad: CAD_FORMATS.includes(loaded.format),
        };
        const whole = await attempt(input.file, () => ({ ...about, ...proportionsOf(shape, { seed }) }));
        found.push(whole);
        for (const [piece, part] of (isFailure(whole) || input.enrolled ? [] : piecesOf(shape)).entries()) {
          const facts = await attempt(input.file, () => ({ ...about, ...proportionsOf(part), piece }));
          // A stray triangle without area is no piece.
          if (!isFailure(facts)) found.push(facts);
        }
      }
      return found;
    };
  },
);

/** Tells a piece from its shape. */
export const nameOf = ({ key, piece }: Facts): string => (piece === undefined ? key : `${key}/${piece}`);

/** What a thread keeps of the shapes that it has read, and again of those that it has prepared, in coordinates. */
const KEPT_COORDINATES = 4e6;

/** Keeps the latest value too, however large. */
export const cacheOf = <Value extends object>(coordinates: (value: Value) => number) =>
  new LRUCache<string, Value>({
    maxSize: KEPT_COORDINATES,
    sizeCalculation: (value) => Math.min(KEPT_COORDINATES / 2, coordinates(value)),
  });

export function shapeReader(unit: Settings['unit']): (item: Item) => Promise<Shape> {
  const load = loader(unit);
  const kept = cacheOf<Shape[]>((shapes) => shapes.reduce((sum, { positions }) => sum + positions.length, 1));
  const held = async (name: string, make: () => Promise<Shape[]>): Promise<Shape[]> => {
    const shapes = kept.get(name) ?? (await make());
    kept.set(name, shapes);
    return shapes;
  };
  async function whole({ input, shape: place, key }: Item): Promise<Shape> {
    const read = async () => (await load(input)).shapes;
    const shape =
      place === undefined || input.shape ? (await read())[0] : (await held(`file ${input.file}`, read))[place];
    if (shape && (input.enrolled || input.shape || keyOf(shape) === key)) return shape;
    throw new ShapeprintError('unreadable', `${input.file}: the file changed while it was being compared.`);
  }
  return async (item) =>
    item.piece === undefined
      ? (await held(item.key, async () => [await whole(item)]))[0]
      : (await held(`pieces ${item.key}`, async () => piecesOf(await whole(item))))[item.piece];
}
