import type { Shape } from '../geometry/shape.ts';
import { parseNpy } from './npy.ts';
import { arraysHoldShapes, type NumberArray, readArrays } from './parsing/arrays.ts';
import { unzip } from './parsing/zip.ts';
import { memorySource, type ReadBeside, type Source } from './source.ts';

const listArrays = (source: Source): NumberArray[] =>
  unzip(source, /\.npy$/).flatMap(([name, unpack]) => parseNpy(memorySource(unpack()), name.slice(0, -'.npy'.length)));

export const read = (source: Source, readBeside: ReadBeside): Shape[] => readArrays(listArrays(source), readBeside);

export const holdsShapes = (source: Source): boolean => arraysHoldShapes(listArrays(source));
