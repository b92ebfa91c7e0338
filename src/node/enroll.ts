import type { Gallery, NewScan } from '../gallery/gallery.js';
import { keyOf } from '../gallery/key.js';
import type { MatcherFile } from '../gallery/model.js';
import { storedSiamese } from '../gallery/siamese.js';
import type { SiameseModel } from '../learn/siamese.js';
import { decodeSurface, encodeSurface } from '../match/codec.js';
import { signatureOf } from '../match/signature.js';
import { prepareReference } from '../match/table.js';
import { type Failure, isFailure, type Results, results } from '../results.js';
import { checkId, DEFAULT_GALLERY, type GalleryOptions, galleries, refreshCaches } from './gallery.js';
import type { Input, Sources } from './inputs.js';
import { findLabelled, type LabelOptions, labelOf } from './labels.js';
import { mapShapes, type ShapeOptions, type ShapeWork } from './map-shapes.js';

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
      ? (await import('./queued.js')).runQueued<Enrolled>('enroll', inputs, options)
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
  const task = { module: import.meta.url, name: 'prepareTask', config: { path, seed, siamese }, stage: 'enrolling' };
  let gallery: Gallery | undefined;
  for await (const prepared of mapShapes<NewScan>(task, inputs, options)) {
    if (isFailure(prepared)) {
      yield prepared;
      continue;
    }
    const { file, id, key } = prepared;
    gallery ??= await (await galleries()).createGallery(path, model);
    const holders = await gallery.idsOf(key);
    const added = !holders.includes(id) && (await gallery.addAll([prepared])) > 0;
    if (added && holders.length > 0) {
      onWarning?.(`${file}: this shape is also enrolled as "${holders[0]}", so its scans will be ambiguous.`);
    }
    yield { file, id, added };
  }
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
  const content = await (await import('./model.js')).readModelBytes(path);
  const model = (await import('../learn/model-file.js')).decodeModel(content, path, 'match');
  const siamese = (await import('../learn/siamese.js')).isSiamese(model) ? model : undefined;
  return { file: { name: siamese ? 'siamese' : 'model', content }, siamese };
}

export async function prepareTask(config: {
  path: string;
  seed?: number;
  siamese?: SiameseModel;
}): Promise<ShapeWork<NewScan>> {
  const { path, seed, siamese } = config;
  const codeOf = siamese && (await import('../learn/siamese.js')).coderOf(siamese);
  const gallery = await (await galleries()).openGalleryIfAny(path);
  return async ({ shape, input }) => {
    const [id, key] = [checkId(labelOf(input, shape)), keyOf(shape)];
    if ((await gallery.idsOf(key)).length > 0) return { id, key };
    const code = codeOf && new Uint8Array(codeOf(shape).buffer);
    if (siamese?.settings.method === 'landmarks')
      return { id, key, stored: { surface: new Uint8Array(), signature: new Uint8Array(), code } };
    const surface = encodeSurface(prepareReference(shape, { seed }));
    return { id, key, stored: { surface, signature: signatureOf(decodeSurface(surface)), code } };
  };
}
