import type { Shape } from '../geometry/shape.ts';
import { parseNpy } from './npy.ts';
import { arraysHoldShapes, type NumberArray, readArrays } from './parsing/arrays.ts';
import { unzip } from './parsing/zip.ts';
import { memorySource, type ReadBeside, type Source } from './source.ts';

async function listArrays(source: Source): Promise<NumberArray[]> {
  const members = Object.entries(await unzip(source, /\.npy$/));
  return members.flatMap(([name, bytes]) => parseNpy(memorySource(bytes), name.slice(0, -'.npy'.length)));
}

export const read = async (source: Source, readBeside: ReadBeside): Promise<Shape[]> =>
  readArrays(await listArrays(source), readBeside);

export const holdsShapes = async (source: Source): Promise<boolean> => arraysHoldShapes(await listArrays(source));
