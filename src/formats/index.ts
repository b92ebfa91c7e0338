import { ShapeprintError } from '../errors.js';
import type { Shape } from '../geometry/shape.js';
import { checkLimit } from './limits.js';
import { unsupported } from './parsing/faults.js';
import { dropNonFinite } from './parsing/finite.js';
import { memorySource, type Source } from './source.js';

export interface ShapeFile {
  format: string;
  /** One shape, except in a file that holds a data set. */
  shapes: Shape[];
}

interface Reader {
  read(source: Source): Shape[] | Promise<Shape[]>;
}

interface Format {
  name: string;
  extensions: string[];
  load(): Promise<Reader>;
  reader?: Reader;
}

const FORMATS: Format[] = [
  { name: 'ply', extensions: ['ply'], load: () => import('./ply.js') },
  { name: 'stl', extensions: ['stl'], load: () => import('./stl.js') },
  { name: 'obj', extensions: ['obj'], load: () => import('./obj.js') },
  { name: 'off', extensions: ['off'], load: () => import('./off.js') },
  { name: 'pcd', extensions: ['pcd'], load: () => import('./pcd.js') },
];

function formatOf(name: string): Format | undefined {
  const extension = /\.(\w+)$/.exec(name.toLowerCase().replace(/\.gz$/, ''))?.[1] ?? '';
  return FORMATS.find(({ extensions }) => extensions.includes(extension));
}

/** Whether a file's name is that of a format that can be read. */
export const isShapeFile = (name: string): boolean => formatOf(name) !== undefined;

/** Reads the shapes of a file, in the format that the extension of `name` gives. */
export async function parseShapes(content: Uint8Array | Source, name: string): Promise<ShapeFile> {
  try {
    const source = content instanceof Uint8Array ? memorySource(content) : content;
    const format = formatOf(name);
    if (!format) throw unsupported('its extension is not that of a 3D format that can be read.');
    if (source.size === 0) throw new ShapeprintError('empty-file', 'the file is empty.');
    checkLimit('fileBytes', source.size, 'bytes');
    format.reader ??= await format.load();
    const shapes = (await format.reader.read(source)).map(dropNonFinite);
    if (shapes.length === 0 || shapes.some(({ positions }) => positions.length === 0)) {
      throw new ShapeprintError('too-few-points', 'it holds no valid points.');
    }
    return { format: format.name, shapes };
  } catch (error) {
    throw error instanceof ShapeprintError ? new ShapeprintError(error.code, `${name}: ${error.message}`) : error;
  }
}
