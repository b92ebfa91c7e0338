import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { ShapeprintError } from '../errors.js';
import { parseShapes, type ShapeFile } from '../formats/index.js';
import type { Source } from '../formats/source.js';
import type { Shape } from '../geometry/shape.js';

/** The most that one system call is asked for. */
const READ_BYTES = 2 ** 30;

function openFile(path: string): number {
  try {
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') throw new ShapeprintError('not-found', `${path}: there is no such file.`);
    throw new ShapeprintError('unreadable', `${path}: the file cannot be opened (${code}).`);
  }
}

function fileSource(descriptor: number, size: number): Source {
  const copyTo = (target: Uint8Array, start: number): void => {
    for (let done = 0; done < target.length; ) {
      const length = readSync(descriptor, target, done, Math.min(target.length - done, READ_BYTES), start + done);
      if (length === 0) throw new ShapeprintError('truncated', 'the file became shorter while it was read.');
      done += length;
    }
  };
  return { size, copyTo };
}

/** Reads are synchronous: parsing holds the thread anyway, and a trip to the I/O pool costs more than a small file. */
async function withFile<T>(path: string, use: (source: Source) => Promise<T>): Promise<T> {
  const descriptor = openFile(path);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new ShapeprintError('unreadable', `${path}: this is not a file.`);
    return await use(fileSource(descriptor, stats.size));
  } finally {
    closeSync(descriptor);
  }
}

/** Reads all shapes of a file. */
export const readShapes = (path: string): Promise<ShapeFile> => withFile(path, (source) => parseShapes(source, path));

/** Reads a file that holds exactly one shape. */
export async function readShape(path: string): Promise<Shape> {
  const { shapes } = await readShapes(path);
  if (shapes.length === 1) return shapes[0];
  throw new ShapeprintError('unsupported', `${path}: it holds ${shapes.length} shapes, and one is needed here.`);
}
