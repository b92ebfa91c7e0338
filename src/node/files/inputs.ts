import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, extname, sep } from 'node:path';
import { ShapeprintError } from '../../errors.ts';
import { type Geometry, shapeOf } from '../../formats/memory.ts';
import { isHidden } from '../../formats/source.ts';
import type { Shape } from '../../geometry/shape.ts';
import { attempt, type Failure, failure, isFailure } from '../../results.ts';
import { inSpareThread } from '../threads/pool.ts';
import { defineTask, startTask } from '../threads/task.ts';
import { type Archive, archiveOf } from './archives.ts';
import { checkCamera, holdsShapes, listArchive, type ReadOptions } from './read.ts';
import { systemCause } from './system-errors.ts';

/** A file, a folder or zip to search, or a shape in memory. */
export type Source = string | Geometry;
export type Sources = Source | Source[];

/** One file or shape to work on. */
export interface Input extends ReadOptions {
  /** The path as given or found. A shape in memory goes by its place in the list: `#0`, `#1`. */
  file: string;
  /** The folders between the one that was searched and the file. */
  folders: string[];
  shape?: Shape;
  /** The label or id that the user gave; it beats one that the file states. */
  label?: string;
  /** The object that it shows, where a list says that several files show one. */
  object?: string;
  /** The side of a data set that a list puts it on. */
  listedIn?: 'train' | 'test';
  /** Why this input cannot be used, when that is known before it is read. */
  error?: Failure['error'];
}

export interface FindOptions extends ReadOptions {
  /** Globs that narrow the search of a folder. One without a slash is matched on the file's name. */
  include?: string | string[];
  /** The method that the files are for, which may take one kind only. */
  method?: string;
  signal?: AbortSignal;
  /** Hears how many files of a folder were passed over, as they hold no shapes. */
  onPassedOver?: (count: number) => void;
}

/** Lists the files under `sources`, in an order that does not depend on the file system. */
export const findInputs = async (sources: Sources, options?: FindOptions): Promise<Input[]> =>
  (await findEach(sources, options)).flat();

/** The same, in one list for each source. */
export async function findEach(sources: Sources, options: FindOptions = {}) {
  const { include = [], method, signal } = options;
  const camera = await checkCamera(options);
  const task = searchTask({ globs: [include].flat(), method, camera }, 'searching');
  const all = [sources].flat();
  const isSearched = all.map(
    (source) => typeof source === 'string' && (isFolder(source) || archiveOf(source)?.member === ''),
  );
  // Telling an array file from a shape may take reading it, which only another thread can be stopped in.
  using thread = signal && isSearched.includes(true) ? await inSpareThread(task, signal) : undefined;
  const search = thread?.work ?? (await startTask(task));
  const found: Input[][] = [];
  for (const [place, source] of all.entries()) {
    const { inputs, passedOver = 0 } = isSearched[place]
      ? await search(source as string)
      : { inputs: [asInput(source, place)] };
    found.push(inputs);
    options.onPassedOver?.(passedOver);
  }
  return camera ? found.map((inputs) => inputs.map((input) => ({ ...input, camera }))) : found;
}

interface Wanted extends ReadOptions {
  globs: string[];
  method?: string;
}

const searchTask = defineTask(import.meta.url, async ({ globs, method, camera }: Wanted) => {
  const only = method && (await import('../../methods.ts')).methodOf({ method }).only;
  const accepts = (path: string) =>
    only ? extname(path.replace(/\.gz$/i, '')).toLowerCase() === only : holdsShapes(path, { camera });
  const included = await globTest(globs);
  return async (source: string): Promise<{ inputs: Input[]; passedOver?: number }> => {
    let passedOver = 0;
    const zip = archiveOf(source);
    const found: Input[] = [];
    for (const input of zip ? await walkArchive(zip, { camera }) : walk(source, [], [])) {
      if (!input.error && !included(input.folders, input.file)) continue;
      if (input.error || (await accepts(input.file))) found.push(input);
      else passedOver++;
    }
    if (found.length > 0) return { inputs: found, passedOver };
    const [kind, where] = [only || '3D', zip ? 'archive' : 'folder'];
    const cause = globs.length
      ? `no ${kind} file in this ${where} matches ${globs}.`
      : `this ${where} holds no ${kind} files.`;
    return { inputs: [refuse({ file: source, folders: [] }, new ShapeprintError('not-found', cause))], passedOver };
  };
});

/** A file or a shape that was given directly, at `place` in a list. */
export function asInput(source: Source, place: number): Input {
  if (typeof source === 'string') return { file: source, folders: [] };
  const input = { file: `#${place}`, folders: [] };
  try {
    return { ...input, shape: shapeOf(source) };
  } catch (thrown) {
    return refuse(input, thrown);
  }
}

export const refuse = (input: Input, cause: unknown): Input => ({ ...input, ...failure(input.file, cause) });

async function globTest(globs: string[]): Promise<(folders: string[], file: string) => boolean> {
  if (globs.length === 0) return () => true;
  if (globs.includes('')) throw new ShapeprintError('bad-option', '--include needs a glob, such as "*.stl".');
  const { default: picomatch } = await import('picomatch');
  // macOS spells accented file names in decomposed form; keyboards do not.
  const matches = picomatch(
    globs.map((glob) => glob.normalize()),
    { nocase: true, dot: true },
  );
  return (folders, file) =>
    [basename(file), [...folders, basename(file)].join('/'), file].some((path) => matches(path.normalize()));
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // The reader reports a missing or forbidden file.
    return false;
  }
}

/** A zip is searched as if its innermost folder that holds all the models had been named. */
async function walkArchive(found: Archive, options: ReadOptions): Promise<Input[]> {
  const names = await attempt(found.archive, () => listArchive(found, options));
  if (isFailure(names)) return [{ folders: [], ...names }];
  const paths = names.map((name) => name.split('/'));
  // Notes, lists and pictures share the extensions of 3D files, and say nothing about where the models lie.
  const models = paths.filter((_, i) => !/\.(txt|csv|png)$/i.test(names[i]));
  const [first = [''], last = first] = models.length > 0 ? [models[0], models.at(-1)] : [paths[0], paths.at(-1)];
  const shared = first.findIndex((step, i) => step !== last[i] || i === first.length - 1);
  return paths.map((steps) => ({ file: [found.archive, ...steps].join(sep), folders: steps.slice(shared, -1) }));
}

function* walk(folder: string, folders: string[], ancestors: string[]): Generator<Input> {
  try {
    const real = realpathSync.native(folder);
    if (ancestors.includes(real)) return;
    const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !isHidden(name));
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const file = folder.endsWith(sep) ? folder + entry.name : folder + sep + entry.name;
      const isLink = entry.isSymbolicLink();
      if (isLink ? isFolder(file) : entry.isDirectory()) {
        yield* walk(file, [...folders, entry.name], [...ancestors, real]);
      } else if (isLink || entry.isFile()) yield { file, folders };
    }
  } catch (thrown) {
    yield refuse({ file: folder, folders }, new ShapeprintError('unreadable', systemCause(thrown)));
  }
}
