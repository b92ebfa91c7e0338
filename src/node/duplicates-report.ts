import { ShapeprintError } from '../errors.js';
import { thumbnailOfShape } from '../picture/thumbnail.js';
import type { Failure } from '../results.js';
import type { Item } from './compare-copies.js';
import type { DuplicateGroup } from './duplicates.js';
import { loadShapes, type ShapeOptions } from './map-shapes.js';
import { mapInOrder } from './pool.js';
import { writeReport } from './report.js';
import type { Work } from './task.js';

/** A thousand thumbnails of this size make a report of about 8 MB. */
const THUMBNAIL_PIXELS = 176;

/** `items` are the shapes of all the groups' files, in order. */
export async function writeDuplicatesReport(
  path: string,
  { groups, items, failures }: { groups: DuplicateGroup[]; items: Item[]; failures: Failure[] },
  options: ShapeOptions,
): Promise<void> {
  const task = { module: import.meta.url, name: 'drawTask', stage: 'drawing' };
  const pngs: (Uint8Array | undefined)[] = [];
  for await (const png of mapInOrder<Item, Uint8Array | undefined>(task, items, options)) pngs.push(png);
  const drawn = groups.map(({ files }) => files.map((file) => ({ ...file, png: pngs.shift() })));
  await writeReport(path, { kind: 'duplicates', groups: drawn }, failures);
}

export function drawTask(): Work<Item, Uint8Array | undefined> {
  return async ({ input, shape = 0 }) => {
    try {
      return thumbnailOfShape((await loadShapes(input)).shapes[shape], THUMBNAIL_PIXELS);
    } catch (thrown) {
      if (thrown instanceof ShapeprintError) return undefined;
      throw thrown;
    }
  };
}
