import { randomUUID } from 'node:crypto';
import { mkdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ShapeprintError } from '../../errors.ts';
import { systemCause } from './system-errors.ts';

type Chunk = string | Uint8Array;
export type Contents = Chunk | Iterable<Chunk> | AsyncIterable<Chunk>;

/** Writes a whole file or nothing: if `contents` throws or the disk fills, an older file at `path` stays as it was. */
export async function writeAtomically(path: string, contents: Contents): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  if (existing && !existing.isFile()) {
    throw new ShapeprintError('write-failed', `${path}: this is a folder or a device, not a file.`);
  }
  const draft = join(dirname(target), `.${randomUUID()}.part`);
  try {
    await mkdir(dirname(target), { recursive: true });
    await writeFile(draft, contents, { flag: 'wx', mode: existing?.mode, flush: true });
    await rename(draft, target);
  } catch (thrown) {
    await rm(draft).catch(() => {});
    if (!(thrown instanceof Error && 'syscall' in thrown)) throw thrown;
    throw new ShapeprintError('write-failed', `${path}: cannot be written: ${systemCause(thrown)}`);
  }
}

/** Fails as `writeAtomically` would, but leaves `path` alone, so that long work can find out before it starts. */
export async function checkWritable(path: string): Promise<void> {
  const enough = new Error();
  const stopAtOnce = {
    [Symbol.iterator](): never {
      throw enough;
    },
  };
  await writeAtomically(path, stopAtOnce).catch((thrown) => {
    if (thrown !== enough) throw thrown;
  });
}
