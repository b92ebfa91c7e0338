import type { Gallery, Stored } from '../gallery/gallery.js';
import { keyOf } from '../gallery/key.js';
import type { MatcherFile } from '../gallery/model.js';
import { storedSiamese } from '../gallery/siamese.js';
import type { SiameseModel } from '../learn/siamese.js';
import { decodeSurface, encodeSurface } from '../match/codec.js';
import { signatureOf } from '../match/signature.js';
import { prepareReference } from '../match/table.js';
import { checkId, DEFAULT_GALLERY, type GalleryOptions, galleries, refreshCaches } from './gallery.js';
import type { Input, Sources } from './inputs.js';
import { findLabelled, type LabelOptions, labelOf } from './labels.js';
import { mapShapes, type ShapeOptions, type ShapeWork } from './map-shapes.js';
import { type Failure, isFailure, type Results, results } from './results.js';

export interface EnrollOptions extends ShapeOptions, LabelOptions, GalleryOptions {
  /** A matcher from `train` with the task `match`. The gallery keeps it. */
  model?: string;
}

export interface Enrolled {
  file: string;
  id: string;
  /** False if this shape was enrolled under this id before. */
  added: boolean;
}

interface Prepared {
  id: string;
  key: string;
  /** Left out when the gallery has the shape already. */
  stored?: Stored;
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
    const { gallery: path = DEFAULT_GALLERY, seed, onWarning } = options;
    const { file: model, siamese } =
      options.model === undefined
        ? { file: undefined, siamese: await storedSiamese(await (await galleries()).openGalleryIfAny(path)) }
        : await readMatcher(options.model);
    const task = { module: import.meta.url, name: 'prepareTask', config: { path, seed, siamese }, stage: 'enrolling' };
    let gallery: Gallery | undefined;
    for await (const prepared of mapShapes<Prepared>(task, await find(siamese?.settings.method), options)) {
      if (isFailure(prepared)) {
        yield prepared;
        continue;
      }
      const { file, id, key, stored } = prepared;
      gallery ??= await (await galleries()).createGallery(path, model);
      const holders = await gallery.idsOf(key);
      const added = !holders.includes(id);
      if (added) await gallery.add(id, key, stored);
      if (added && holders.length > 0) {
        onWarning?.(`${file}: this shape is also enrolled as "${holders[0]}", so its scans will be ambiguous.`);
      }
      yield { file, id, added };
    }
    if (gallery) await refreshCaches(gallery, options);
  }
  return results(run());
}

/** The file's bytes, once they are known to hold a matcher. */
async function readMatcher(path: string): Promise<{ file: MatcherFile; siamese?: SiameseModel }> {
  const content = await (await import('./model.js')).readModelBytes(path);
  const model = (await import('../learn/model-file.js')).decodeModel(content, path, 'match');
  const siamese = (await import('../learn/siamese.js')).isSiamese(model) ? model : undefined;
  return { file: { name: siamese ? 'siamese' : 'model', content }, siamese };
}

export async function prepareTask(config: {
  path: string;
  seed?: number;
  siamese?: SiameseModel;
}): Promise<ShapeWork<Prepared>> {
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
