import { adviceOn } from '../../duplicates/results.ts';
import { ShapeprintError } from '../../errors.ts';
import { thumbnailOfShape } from '../../picture/thumbnail.ts';
import { csvRow } from '../files/csv.ts';
import type { Input } from '../files/inputs.ts';
import { originOf, writeReport } from '../files/report.ts';
import { writeAtomically } from '../files/write.ts';
import { openGallery } from '../galleries/open.ts';
import { mapInOrder } from '../threads/pool.ts';
import { defineTask, type Work } from '../threads/task.ts';
import { type Item, type Settings, shapeReader } from './items.ts';
import type { Found, SearchOptions } from './search.ts';

/** A thousand thumbnails of this size make a report of about 8 MB. */
const THUMBNAIL_PIXELS = 176;

export async function writeDuplicatesReport(
  path: string,
  found: Found,
  inputs: Input[],
  options: SearchOptions,
): Promise<void> {
  const { groups, plates, revisions, items, failures } = found;
  const pngs = (
    await Array.fromAsync(mapInOrder(drawTask({ unit: options.unit }, 'drawing'), items, options))
  ).values();
  const drawn = groups.map((group) => ({
    ...group,
    files: group.files.map((file) => ({ ...file, png: pngs.next().value })),
  }));
  const origin = originOf(inputs, {
    Gallery: options.against && (await openGallery({ gallery: options.against })).name,
  });
  await writeReport(path, { kind: 'duplicates', groups: drawn, plates, revisions, origin }, failures);
}

const drawTask = defineTask(import.meta.url, ({ unit }: Settings): Work<Item, Uint8Array | undefined> => {
  const read = shapeReader(unit);
  return async (item) => {
    try {
      return thumbnailOfShape(await read(item), THUMBNAIL_PIXELS);
    } catch (thrown) {
      if (thrown instanceof ShapeprintError) return undefined;
      throw thrown;
    }
  };
});

const COLUMNS = ['group', 'file', 'shape', 'relation', 'scale', 'advice', 'other file', 'spare bytes', 'note'];
/** Without it, Excel takes the names for a legacy encoding. */
const BYTE_ORDER_MARK = '\uFEFF';

/** One row for each file of a group, then for each plate, revision and skipped file. */
export function sheetOf({ groups, plates, revisions, failures }: Found): string {
  const rows = [
    ...groups.flatMap((group, i) =>
      group.files.map((each) => {
        const spare = each.id === undefined ? group.spare.find(({ file }) => file === each.file) : undefined;
        return [
          i + 1,
          each.file,
          each.shape,
          each.relation,
          each.scale,
          adviceOn(each, group),
          spare?.copyOf,
          spare?.bytes,
        ];
      }),
    ),
    ...plates.map(({ plate, contains, count }) => [
      '',
      plate,
      '',
      'contains',
      '',
      'keep',
      contains,
      '',
      `${count} times`,
    ]),
    ...revisions.map(({ revisions: [first, second], changed, max }) => {
      const note = `${(100 * changed).toPrecision(2)}% changed, by up to ${Number(max.toPrecision(3))}`;
      return ['', second, '', 'revision', '', 'check', first, '', note];
    }),
    ...failures.map(({ file, error }) => ['', file, '', '', '', 'skipped', '', '', error.message]),
  ];
  return BYTE_ORDER_MARK + [COLUMNS, ...rows].map((row) => csvRow(COLUMNS.map((_, k) => row[k] ?? ''))).join('');
}

export const writeSheet = (path: string, found: Found): Promise<void> => writeAtomically(path, [sheetOf(found)]);
