import type { Shape } from '../geometry/shape.js';
import { parseNpy } from './npy.js';
import { arraysHoldShapes, type NumberArray, readArrays } from './parsing/arrays.js';
import { unzip } from './parsing/zip.js';
import { memorySource, type ReadBeside, type Source } from './source.js';

async function listArrays(source: Source): Promise<NumberArray[]> {
  const members = Object.entries(await unzip(source, /\.npy$/));
  return members.flatMap(([name, bytes]) => parseNpy(memorySource(bytes), name.slice(0, -'.npy'.length)));
}

export const read = async (source: Source, readBeside: ReadBeside): Promise<Shape[]> =>
  readArrays(await listArrays(source), readBeside);

export const holdsShapes = async (source: Source): Promise<boolean> => arraysHoldShapes(await listArrays(source));
