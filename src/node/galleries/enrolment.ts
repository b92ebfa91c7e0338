import { cachesOf } from '../../gallery/derived.ts';
import type { Gallery, NewScan } from '../../gallery/gallery.ts';
import { keyOf } from '../../gallery/key.ts';
import { encodeMesh } from '../../gallery/mesh-codec.ts';
import { hasMesh } from '../../gallery/meshes.ts';
import type { MatcherFile } from '../../gallery/model.ts';
import { type Failure, isFailure, type Results, results } from '../../results.ts';
import type { Input } from '../files/inputs.ts';
import { type LabelOptions, labelOf } from '../files/labels.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../threads/map-shapes.ts';
import { defineTask } from '../threads/task.ts';
import { inBatches } from './batches.ts';
import { matcherOf } from './matcher.ts';
import { checkId, DEFAULT_GALLERY, type GalleryOptions, galleries, refreshCaches } from './open.ts';

export interface EnrollOptions extends ShapeOptions, LabelOptions, GalleryOptions {
  /** A matcher from `train` with the task `match`. The gallery keeps it. */
  model?: string;
  /** Hands the files to the gallery's workers, which must see them at the same paths. */
  queue?: boolean;
}

export interface Enrolled {
  file: string;
  id: string;
  /** False if this shape was enrolled under this id before. */
  added: boolean;
}

/** `find` is told the method of the gallery's matcher, which decides the files to take. */
export function enrollInputs(
  find: (method?: string) => Promise<Input[]>,
  options: EnrollOptions,
): Results<Enrolled | Failure> {
  async function* run() {
    const { gallery: path = DEFAULT_GALLERY } = options;
    const model = options.model === undefined ? undefined : await readMatcher(options.model);
    const inputs = await find((await matcherFor({ path, model })).method);
    const { createGallery, isOnServer, openGalleryIfAny } = await galleries();
    if (options.queue && isOnServer(path)) await createGallery(path, model);
    const stream = options.queue
      ? (await import('./queued.ts')).runQueued<Enrolled>('enroll', inputs, options)
      : enrollEach(inputs, options, model);
    let enrolledAny = false;
    for await (const result of stream) {
      enrolledAny ||= !isFailure(result);
      yield result;
    }
    if (enrolledAny) await refreshCaches(await openGalleryIfAny(path), options);
  }
  return results(run());
}

/** Stores each shape, and leaves the caches for the caller to refresh when all are in. */
export async function* enrollEach(
  inputs: Input[],
  options: EnrollOptions,
  model?: MatcherFile,
): AsyncGenerator<Enrolled | Failure> {
  const { gallery: path = DEFAULT_GALLERY, seed, onWarning } = options;
  const task = prepareTask({ path, seed, model }, 'enrolling');
  let gallery: Gallery | undefined;
  for await (const batch of inBatches(mapShapes(task, inputs, options))) {
    const scans = batch.filter((result): result is Prepared => !isFailure(result));
    if (scans.length > 0) gallery ??= await (await galleries()).createGallery(path, model);
    const added = gallery ? await storeNew(gallery, scans, onWarning) : [];
    for (const result of batch) {
      yield isFailure(result) ? result : { file: result.file, id: result.id, added: added.includes(result) };
    }
  }
}

type Prepared = NewScan & { file: string };

/** Writes nothing if the gallery has all of it already. */
async function storeNew(gallery: Gallery, scans: Prepared[], onWarning?: (message: string) => void) {
  const unheld: Prepared[] = [];
  for (const scan of scans) {
    const { file, id, key } = scan;
    const holders = [...(await gallery.idsOf(key)), ...unheld.filter((other) => other.key === key).map(({ id }) => id)];
    const isHeld = holders.includes(id);
    if (isHeld && !scan.mesh) continue;
    if (!isHeld && holders.length > 0) {
      onWarning?.(`${file}: this shape is also enrolled as "${holders[0]}", so its scans will be ambiguous.`);
    }
    unheld.push(scan);
  }
  return unheld.length > 0 ? gallery.addAll(unheld) : [];
}

interface Target {
  path: string;
  seed?: number;
  model?: MatcherFile;
}

async function matcherFor({ path, seed, model }: Target) {
  const { searchOf } = await import('../../gallery/search.ts');
  return matcherOf(await searchOf(await (await galleries()).openGalleryIfAny(path)), { seed }, model);
}

/** The file's bytes, once they are known to hold a matcher. */
async function readMatcher(path: string): Promise<MatcherFile> {
  const content = await (await import('../files/model.ts')).readModelBytes(path);
  const model = (await import('../../methods.ts')).openModel(content, path, 'match');
  return { name: model.settings ? 'siamese' : 'model', content };
}

const prepareTask = defineTask(import.meta.url, async (target: Target): Promise<ShapeWork<NewScan>> => {
  const [matcher, gallery] = [await matcherFor(target), await (await galleries()).openGalleryIfAny(target.path)];
  return async ({ shape, input }) => {
    const [id, key] = [checkId(labelOf(input, shape)), keyOf(shape)];
    const mesh = (await hasMesh(gallery.db, key)) ? undefined : encodeMesh(shape);
    if ((await gallery.idsOf(key)).length > 0) return { id, key, mesh };
    const { surface, code } = matcher.store(shape);
    const derived = cachesOf(surface).concat(code ? { kind: 'code', bytes: code } : []);
    return { id, key, stored: { surface, derived }, mesh };
  };
});
