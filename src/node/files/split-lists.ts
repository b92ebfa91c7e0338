import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { archiveOf } from './archives.ts';
import { holdsShapes } from './read.ts';

export type Split = 'train' | 'test';

const LIST_NAME = /^(?:.*[_-])?(train|test)\.txt$/i;

/**
 * The side of each name in a folder's lists, such as ModelNet40's `modelnet40_train.txt`. That folder has lists
 * for ModelNet10 too, which repeat some of the names on the same sides.
 */
export async function readSplitLists(folder: string): Promise<Map<string, Split>> {
  const sides = new Map<string, Split>();
  if (archiveOf(folder)) return sides;
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => !entry.isDirectory());
  // Test lists come last, so that a name on both sides is never trained on.
  for (const split of ['train', 'test'] as const) {
    for (const { name } of files) {
      const path = join(folder, name);
      if (LIST_NAME.exec(name)?.[1].toLowerCase() !== split || (await holdsShapes(path))) continue;
      for (const line of readFileSync(path, 'utf8').split(/[\r\n]+/)) sides.set(line.trim(), split);
    }
  }
  return sides;
}
