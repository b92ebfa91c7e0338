import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ShapeprintError } from '../../errors.ts';
import { systemCause } from './system-errors.ts';

type Chunk = string | Uint8Array;
export type Contents = Chunk | Iterable<Chunk> | AsyncIterable<Chunk>;

/** Windows renames no file that is open elsewhere, and a virus scanner opens each new one for a moment. */
const RENAME_WAITS_MS = process.platform === 'win32' ? [10, 50, 200, 1000] : [];

async function renameWhenFree(from: string, to: string, [wait, ...later] = RENAME_WAITS_MS): Promise<void> {
  await rename(from, to).catch(async (thrown: NodeJS.ErrnoException) => {
    if (!wait || !['EPERM', 'EACCES', 'EBUSY'].includes(thrown.code ?? '')) throw thrown;
    await sleep(wait);
    await renameWhenFree(from, to, later);
  });
}

/**
 * Writes a whole file or nothing: if `contents` throws or the disk fills, an older file at `path` stays as it was.
 * A thread passes the `tag` of `draftsOf`.
 */
export async function writeAtomically(path: string, contents: Contents, tag = ''): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  if (existing && !existing.isFile()) {
    throw new ShapeprintError('write-failed', `${path}: this is a folder or a device, not a file.`);
  }
  const draft = join(dirname(target), `.${tag}${randomUUID()}.part`);
  try {
    // On Windows, making a drive's root is an error, even though it is there.
    if (!existsSync(dirname(target))) await mkdir(dirname(target), { recursive: true });
    await writeFile(draft, contents, { flag: 'wx', mode: existing?.mode, flush: true });
    await renameWhenFree(draft, target);
  } catch (thrown) {
    await rm(draft).catch(() => {});
    if (!(thrown instanceof Error && 'syscall' in thrown)) throw thrown;
    throw new ShapeprintError('write-failed', `${path}: cannot be written: ${systemCause(thrown)}`);
  }
}

/** A thread that is stopped while it writes one of `paths` leaves a draft. Disposing of this removes those with its tag. */
export function draftsOf(paths: string[]): { tag: string } & AsyncDisposable {
  const tag = randomUUID();
  const sweep = async (): Promise<void> => {
    for (const folder of new Set(paths.map(dirname))) {
      const names = await readdir(folder).catch(() => []);
      await Promise.allSettled(
        names.filter((name) => name.startsWith(`.${tag}`)).map((name) => rm(join(folder, name))),
      );
    }
  };
  return { tag, [Symbol.asyncDispose]: sweep };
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
