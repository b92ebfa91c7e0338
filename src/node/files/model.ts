import { readFile } from 'node:fs/promises';
import { ShapeprintError } from '../../errors.ts';
import type { Model, ModelBytes } from '../../learn/model-file.ts';
import { openModel } from '../../methods.ts';
import { systemCause } from './system-errors.ts';

export async function readModelBytes(path: string): Promise<Uint8Array> {
  if (!path) throw new ShapeprintError('bad-option', 'give a model file. Make one with "shapeprint train".');
  return readFile(path).catch((thrown: NodeJS.ErrnoException) => {
    const code = thrown.code === 'ENOENT' ? 'not-found' : 'unreadable';
    throw new ShapeprintError(code, `${path}: the model cannot be read: ${systemCause(thrown)}`);
  });
}

/** Reads a model file, and refuses one that was trained for a task other than `task`. */
export async function readModel<Kind extends Model>(model: string | ModelBytes, task?: Kind['task']): Promise<Kind> {
  if (typeof model === 'object') return openModel<Kind>(model, undefined, task);
  return openModel<Kind>(await readModelBytes(model), model, task);
}
