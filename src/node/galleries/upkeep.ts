// `gallery check`, `export` and `import`.
import { existsSync } from 'node:fs';
import { mkdir, mkdtempDisposable, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ShapeprintError } from '../../errors.ts';
import { copyGallery, type GalleryCopy } from '../../gallery/copy.ts';
import type { Gallery } from '../../gallery/gallery.ts';
import { checkGallery, type GalleryCheck } from '../../gallery/inspect.ts';
import { createGallery, isOnServer } from '../../gallery/open.ts';
import { systemCause } from '../files/system-errors.ts';
import type { RunOptions } from '../threads/pool.ts';
import { DEFAULT_GALLERY, type GalleryOptions, openGallery, refreshCaches } from './open.ts';

type Options = GalleryOptions & RunOptions;

async function progressThrough(gallery: Gallery, stage: string, { onProgress, signal }: Options) {
  // Damage is reported by the reading that follows.
  const total = await gallery.countScans().catch(() => 0);
  return (done: number): void => {
    signal?.throwIfAborted();
    onProgress?.({ stage, done, total: Math.max(done, total) });
  };
}

export async function check(options: Options): Promise<GalleryCheck> {
  const gallery = await openGallery(options);
  return checkGallery(gallery, await progressThrough(gallery, 'checking', options));
}

async function copy(from: Gallery, address: string, options: Options): Promise<GalleryCopy> {
  const onBatch = await progressThrough(from, 'copying', options);
  const to = await createGallery(address);
  const copied = await copyGallery(from, to, { onBatch, onWarning: options.onWarning });
  await refreshCaches(to, options);
  return copied;
}

export const importFrom = async (source: string, options: Options): Promise<GalleryCopy> =>
  copy(await openGallery({ gallery: source }), options.gallery ?? DEFAULT_GALLERY, options);

export async function exportTo(file: string, options: Options): Promise<GalleryCopy> {
  if (isOnServer(file)) throw new ShapeprintError('bad-option', 'an export is a file. To fill a server, use import.');
  const refuseIfTaken = (): void => {
    if (existsSync(file)) throw new ShapeprintError('write-failed', `${file}: this exists already. Choose a new name.`);
  };
  refuseIfTaken();
  const from = await openGallery(options);
  try {
    await mkdir(dirname(file), { recursive: true });
    await using folder = await mkdtempDisposable(`${file}.part-`);
    const draft = join(folder.path, 'draft');
    const copied = await copy(from, draft, options);
    refuseIfTaken();
    await rename(draft, file);
    return copied;
  } catch (thrown) {
    if (!(thrown instanceof Error && 'syscall' in thrown)) throw thrown;
    throw new ShapeprintError('write-failed', `${file}: cannot be written: ${systemCause(thrown)}`);
  }
}
