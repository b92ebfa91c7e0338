import { ShapeprintError } from '../../errors.ts';
import { cachesOf } from '../../gallery/derived.ts';
import type { Gallery, NewScan } from '../../gallery/gallery.ts';
import { keyOf } from '../../gallery/key.ts';
import { encodeMesh } from '../../gallery/mesh-codec.ts';
import { hasMesh } from '../../gallery/meshes.ts';
import type { MatcherFile } from '../../gallery/model.ts';
import { type Failure, failure, isFailure, type Results, results } from '../../results.ts';
import { decodeSurface } from '../../surface/codec.ts';
import type { Input } from '../files/inputs.ts';
import { type LabelOptions, labelOf } from '../files/labels.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../threads/map-shapes.ts';
import { defineTask } from '../threads/task.ts';
import { inBatches } from './batches.ts';
import { type Entrant, idTaken, nameInputs } from './naming.ts';
import { checkId, DEFAULT_GALLERY, type GalleryOptions, galleries, refreshCaches } from './open.ts';
import { type Target, targetOf } from './target.ts';

export interface EnrollOptions extends ShapeOptions, LabelOptions, GalleryOptions {
  /** A matcher from `train` with the task `match`. The gallery keeps it. */
  model?: string;
  /** Erases what each of these shapes' ids held before, once they are all in. */
  replace?: boolean;
  /** Hands the files to the gallery's workers, which must see them at the same paths. */
  queue?: boolean;
}

export interface Enrolled {
  file: string;
  id: string;
  /** False if this shape was enrolled under this id before. */
  added: boolean;
  /** With `replace`: how many scans its id has lost. */
  replaced?: number;
}

type Keyed = Enrolled & { key: string };

/** `find` is told the method of the gallery's matcher, which decides the files to take. */
export function enrollInputs(
  find: (method?: string) => Promise<Input[]>,
  options: EnrollOptions,
): Results<Enrolled | Failure> {
  async function* run() {
    const { gallery: path = DEFAULT_GALLERY, seed, unit } = options;
    const model = options.model === undefined ? undefined : await readMatcher(options.model);
    const target = { path, model, seed, unit };
    const entrants = await nameInputs(await find((await targetOf(target)).matcher.method), target, options);
    const { createGallery, isOnServer, openGalleryIfAny } = await galleries();
    if (options.queue && isOnServer(path)) await createGallery(path, model);
    const stream = options.queue
      ? (await import('./queued.ts')).runQueued<Keyed>(
          'enroll',
          entrants.map(({ stored: _, ...entrant }) => entrant),
          options,
        )
      : enrollEach(entrants, options, model);
    let enrolledAny = false;
    for await (const result of options.replace ? await replacing(stream, entrants, path, options) : stream) {
      enrolledAny ||= !isFailure(result);
      const { key: _, ...shown } = result as Keyed;
      yield shown;
    }
    if (enrolledAny) await refreshCaches(await openGalleryIfAny(path), options);
  }
  return results(run());
}

/** The old scans go only when the new ones are on disk, and stay if a file that was to take their place is bad. */
async function replacing(
  stream: AsyncIterable<Keyed | Failure>,
  entrants: Entrant[],
  path: string,
  { onWarning }: EnrollOptions,
) {
  const all = await Array.fromAsync(stream);
  const kept = new Map<string, Set<string>>();
  for (const result of all) if (!isFailure(result)) kept.getOrInsert(result.id, new Set()).add(result.key);
  const failed = new Set(all.filter(isFailure).map(({ file }) => file));
  for (const { file, label, shape, pathId, folders } of entrants.filter(({ file }) => failed.has(file))) {
    const id = (label ?? shape?.label ?? pathId ?? labelOf({ file, folders })).normalize();
    if (kept.delete(id)) onWarning?.(`"${id}" keeps its older scans, as ${file} could not be enrolled.`);
  }
  const removed = kept.size > 0 ? await (await (await galleries()).openGallery(path)).keepOnly(kept) : [];
  const counts = new Map(removed.map(({ id, scans }) => [id, scans]));
  return all.map((result) => (isFailure(result) ? result : { ...result, replaced: counts.get(result.id) ?? 0 }));
}

/** Stores each shape, and leaves the caches for the caller to refresh when all are in. */
export async function* enrollEach(
  entrants: Entrant[],
  options: EnrollOptions,
  model?: MatcherFile,
): AsyncGenerator<Keyed | Failure> {
  const { gallery: path = DEFAULT_GALLERY, seed, onWarning } = options;
  const task = prepareTask({ path, seed, model }, 'enrolling');
  let gallery: Gallery | undefined;
  for await (const batch of inBatches(mapShapes(task, entrants, options))) {
    const prepared = batch.filter((result): result is Prepared => !isFailure(result));
    if (prepared.length > 0) gallery ??= await (await galleries()).createGallery(path, model);
    const outcomes = gallery && (await storeNew(gallery, prepared, onWarning));
    for (const result of batch) yield isFailure(result) ? result : (outcomes?.get(result) as Keyed | Failure);
  }
}

type Prepared = { file: string; scan: NewScan };

/** Writes nothing if the gallery has all of it already. */
async function storeNew(gallery: Gallery, prepared: Prepared[], onWarning?: (message: string) => void) {
  const unheld: NewScan[] = [];
  for (const { file, scan } of prepared) {
    const { id, key } = scan;
    const holders = [...(await gallery.idsOf(key)), ...unheld.filter((other) => other.key === key).map(({ id }) => id)];
    const isHeld = holders.includes(id);
    if (isHeld && !scan.mesh) continue;
    if (!isHeld && holders.length > 0) {
      onWarning?.(`${file}: this shape is also enrolled as "${holders[0]}", so its scans will be ambiguous.`);
    }
    unheld.push(scan);
  }
  const added = new Set(unheld.length > 0 ? await gallery.addAll(unheld) : []);
  const outcomes = new Map<Prepared, Keyed | Failure>();
  for (const each of prepared) {
    const { file, scan } = each;
    const { id, key } = scan;
    const isLeftOut = unheld.includes(scan) && !added.has(scan) && !(await gallery.idsOf(key)).includes(id);
    outcomes.set(
      each,
      isLeftOut
        ? failure(file, idTaken(id, 'another shape has just taken'))
        : { file, id, added: added.has(scan), key },
    );
  }
  return outcomes;
}

/** The file's bytes, once they are known to hold a matcher. */
async function readMatcher(path: string): Promise<MatcherFile> {
  const content = await (await import('../files/model.ts')).readModelBytes(path);
  const model = (await import('../../methods.ts')).openModel(content, path, 'match');
  return { name: model.settings ? 'siamese' : 'model', content };
}

const prepareTask = defineTask(import.meta.url, async (target: Target): Promise<ShapeWork<{ scan: NewScan }>> => {
  const { gallery, matcher } = await targetOf(target);
  const started = new WeakSet<Input>();
  return async ({ shape, input }) => {
    const { pathId, origin, isAlone, stored } = input as Entrant;
    const isFirst = !started.has(input);
    started.add(input);
    const isByPath = pathId !== undefined && shape.label === undefined;
    const [id, key] = [checkId(isByPath ? pathId : labelOf(input, shape)), keyOf(shape)];
    const mesh = (await hasMesh(gallery.db, key)) ? undefined : encodeMesh(shape);
    const scan = { id, key, ...origin, mesh, isAlone: isByPath && isFirst && isAlone };
    const holders = await gallery.idsOf(key);
    // Only a file's first shape was compared with the others of its id.
    const isUnvetted = isByPath && !isFirst && matcher.aligns && !holders.includes(id);
    if (holders.length > 0 && !isUnvetted) return { scan };
    const { surface, code } = (isFirst && stored) || matcher.store(shape);
    if (isUnvetted && !decodeSurface(surface).viewpoint) {
      throw new ShapeprintError(
        'id-taken',
        `it holds several whole shapes and no labels, and "${id}" names its first. Give --id to enroll them as one object.`,
      );
    }
    const derived = cachesOf(surface).concat(code ? { kind: 'code', bytes: code } : []);
    return { scan: { ...scan, stored: { surface, derived } } };
  };
});
