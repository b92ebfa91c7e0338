import { type Change, changeOf, type Version, versionOf } from '../../duplicates/revise.ts';
import { changePicture } from '../../picture/inspection.ts';
import { attempt, type Failure } from '../../results.ts';
import { defineTask, type Work } from '../threads/task.ts';
import { DISCS_BETWEEN_MESHES } from './compare.ts';
import { cacheOf, type Item, type Settings, shapeReader } from './items.ts';

export interface Versions {
  first: Item;
  second: Item;
  isDrawn: boolean;
}

export type Drawn = Change & { png?: Uint8Array };

/** Set so that the versions of one part stay prepared together. */
const VERSION_COORDINATES = 3e5;

export const reviseTask = defineTask(
  import.meta.url,
  ({ seed, unit }: Settings): Work<Versions, { change?: Drawn } | Failure> => {
    const read = shapeReader(unit);
    const versions = cacheOf<Version>(({ shape }) => VERSION_COORDINATES + 8 * shape.positions.length);
    const prepare = async (item: Item): Promise<Version> => {
      const version = versions.get(item.key) ?? versionOf(await read(item), { seed, meshDiscs: DISCS_BETWEEN_MESHES });
      versions.set(item.key, version);
      return version;
    };
    return ({ first, second, isDrawn }) =>
      attempt(second.input.file, async () => {
        const found = changeOf(
          await prepare(first),
          await prepare(second),
          Number(first.exact?.sag) + Number(second.exact?.sag),
        );
        if (!found) return {};
        const { inspection, ...change } = found;
        return { change: { ...change, ...(isDrawn && { png: changePicture(inspection) }) } };
      });
  },
);
