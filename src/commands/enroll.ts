import { type Gallery, type NewScan, withCaches } from '../gallery/gallery.ts';
import { keyOf } from '../gallery/key.ts';
import { encodeMesh } from '../gallery/mesh-codec.ts';
import { hasMesh } from '../gallery/meshes.ts';
import type { MatcherFile } from '../gallery/model.ts';
import { storedSiamese } from '../gallery/siamese.ts';
import type { SiameseModel } from '../learn/siamese.ts';
import type { Input, Sources } from '../node/files/inputs.ts';
import { findLabelled, type LabelOptions, labelOf } from '../node/files/labels.ts';
import { checkId, DEFAULT_GALLERY, type GalleryOptions, galleries, refreshCaches } from '../node/galleries/open.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../node/threads/map-shapes.ts';
import { defineTask } from '../node/threads/task.ts';
import { type Failure, isFailure, type Results, results } from '../results.ts';
import { encodeSurface } from '../surface/codec.ts';
import { prepareReference } from '../surface/readings.ts';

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

/**
 * Adds shapes to a gallery, which is made if there is none. A shape is on disk by the time its result is given.
 *
 * @example await enroll('parts/', { gallery: 'parts.db' });
 */
export const enroll = (sources: Sources, options: EnrollOptions = {}): Results<Enrolled | Failure> =>
  enrollInputs((method) => findLabelled(sources, { ...options, method }), options);

/** `find` is told the method of the gallery's Siamese matcher, which decides the files to take. */
export function enrollInputs(
  find: (method?: string) => Promise<Input[]>,
  options: EnrollOptions,
): Results<Enrolled | Failure> {
  async function* run() {
    const { gallery: path = DEFAULT_GALLERY } = options;
    const matcher = await matcherFor(options);
    const inputs = await find(matcher.siamese?.settings.method);
    const { createGallery, isOnServer, openGalleryIfAny } = await galleries();
    if (options.queue && isOnServer(path)) await createGallery(path, matcher.file);
    const stream = options.queue
      ? (await import('../node/galleries/queued.ts')).runQueued<Enrolled>('enroll', inputs, options)
      : enrollEach(inputs, options, matcher);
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
  matcher?: Matcher,
): AsyncGenerator<Enrolled | Failure> {
  const { gallery: path = DEFAULT_GALLERY, seed, onWarning } = options;
  const { file: model, siamese } = matcher ?? (await matcherFor(options));
  const task = prepareTask({ path, seed, siamese }, 'enrolling');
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

/** Waiting for the disk takes as long as preparing a shape, so the shapes of this much time share a commit. */
const COMMIT = { ms: 200, shapes: 256 };

async function* inBatches<T>(items: AsyncIterable<T>): AsyncGenerator<T[]> {
  const batch: T[] = [];
  let dueMs = 0;
  for await (const item of items) {
    if (batch.push(item) < COMMIT.shapes && performance.now() < dueMs) continue;
    yield batch.splice(0);
    dueMs = performance.now() + COMMIT.ms;
  }
  yield batch;
}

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

interface Matcher {
  /** Left out when none is given. */
  file?: MatcherFile;
  siamese?: SiameseModel;
}

const matcherFor = async ({ model, gallery = DEFAULT_GALLERY }: EnrollOptions): Promise<Matcher> =>
  model === undefined
    ? { siamese: await storedSiamese(await (await galleries()).openGalleryIfAny(gallery)) }
    : readMatcher(model);

/** The file's bytes, once they are known to hold a matcher. */
async function readMatcher(path: string): Promise<Matcher> {
  const content = await (await import('../node/files/model.ts')).readModelBytes(path);
  const model = (await import('../learn/model-file.ts')).decodeModel(content, path, 'match');
  const siamese = (await import('../learn/siamese.ts')).isSiamese(model) ? model : undefined;
  return { file: { name: siamese ? 'siamese' : 'model', content }, siamese };
}

const prepareTask = defineTask(
  import.meta.url,
  async (config: { path: string; seed?: number; siamese?: SiameseModel }): Promise<ShapeWork<NewScan>> => {
    const { path, seed, siamese } = config;
    const codeOf = siamese && (await import('../learn/siamese.ts')).coderOf(siamese);
    const gallery = await (await galleries()).openGalleryIfAny(path);
    return async ({ shape, input }) => {
      const [id, key] = [checkId(labelOf(input, shape)), keyOf(shape)];
      const mesh = (await hasMesh(gallery.db, key)) ? undefined : encodeMesh(shape);
      if ((await gallery.idsOf(key)).length > 0) return { id, key, mesh };
      const code = codeOf && new Uint8Array(codeOf(shape).buffer);
      const isLandmarks = siamese?.settings.method === 'landmarks';
      const surface = isLandmarks ? new Uint8Array() : encodeSurface(prepareReference(shape, { seed }));
      return { id, key, stored: { ...withCaches(surface), code }, mesh };
    };
  },
);
