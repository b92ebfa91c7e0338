import { ShapeprintError } from '../../errors.ts';
import type { DuplicatesReport } from '../../evaluate/report.ts';
import { thumbnailOfShape } from '../../picture/thumbnail.ts';
import type { Failure } from '../../results.ts';
import { writeReport } from '../files/report.ts';
import { loadShapes, type ShapeOptions } from '../threads/map-shapes.ts';
import { mapInOrder } from '../threads/pool.ts';
import { defineTask, type Work } from '../threads/task.ts';
import type { Item } from './compare.ts';

/** A thousand thumbnails of this size make a report of about 8 MB. */
const THUMBNAIL_PIXELS = 176;

/** `items` are the shapes of all the groups' files, in order. */
export async function writeDuplicatesReport(
  path: string,
  {
    groups,
    items,
    failures,
  }: { groups: { files: DuplicatesReport['groups'][number] }[]; items: Item[]; failures: Failure[] },
  options: ShapeOptions,
): Promise<void> {
  const task = drawTask(undefined, 'drawing');
  const pngs: (Uint8Array | undefined)[] = [];
  for await (const png of mapInOrder(task, items, options)) pngs.push(png);
  const drawn = groups.map(({ files }) => files.map((file) => ({ ...file, png: pngs.shift() })));
  await writeReport(path, { kind: 'duplicates', groups: drawn }, failures);
}

const drawTask = defineTask(import.meta.url, (): Work<Item, Uint8Array | undefined> => {
  return async ({ input, shape = 0 }) => {
    try {
      return thumbnailOfShape((await loadShapes(input)).shapes[shape], THUMBNAIL_PIXELS);
    } catch (thrown) {
      if (thrown instanceof ShapeprintError) return undefined;
      throw thrown;
    }
  };
});
