import { readFile } from 'node:fs/promises';
import { ShapeprintError } from '../errors.js';
import { decodeModel, type Model } from '../learn/model-file.js';
import { systemCause } from './system-errors.js';

/** Reads a model file, and refuses one that was trained for a task other than `task`. */
export async function readModel<Kind extends Model>(path: string, task?: Kind['task']): Promise<Kind> {
  if (!path) throw new ShapeprintError('bad-option', 'give a model file. Make one with "shapeprint train".');
  const bytes = await readFile(path).catch((thrown: NodeJS.ErrnoException) => {
    const code = thrown.code === 'ENOENT' ? 'not-found' : 'unreadable';
    throw new ShapeprintError(code, `${path}: the model cannot be read: ${systemCause(thrown)}`);
  });
  return decodeModel<Kind>(bytes, path, task);
}
