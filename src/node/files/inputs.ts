import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, extname, sep } from 'node:path';
import { ShapeprintError } from '../../errors.ts';
import { type Geometry, shapeOf } from '../../formats/memory.ts';
import { isHidden } from '../../formats/source.ts';
import type { Shape } from '../../geometry/shape.ts';
import { attempt, type Failure, failure, isFailure } from '../../results.ts';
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
  /** Which files to take from a folder; 3D files by default. */
  accepts?: (path: string) => boolean | Promise<boolean>;
}

/** Lists the files under `sources`, in an order that does not depend on the file system. */
export const findInputs = async (sources: Sources, options?: FindOptions): Promise<Input[]> =>
  (await findEach(sources, options)).flat();

/** The same, in one list for each source. */
export async function findEach(sources: Sources, options: FindOptions = {}) {
  const only = options.method && (await import('../../methods.ts')).methodOf(options).only;
  const isOfKind = (path: string) => extname(path.replace(/\.gz$/i, '')).toLowerCase() === only;
  const camera = await checkCamera(options);
  const { include, accepts = only ? isOfKind : (path: string) => holdsShapes(path, { camera }) } = options;
  const included = await globTest([include ?? []].flat());
  const search = async (source: Source, place: number): Promise<Input[]> => {
    if (typeof source !== 'string') return [asInput(source, place)];
    const zip = archiveOf(source);
    const isZip = zip?.member === '';
    if (!isZip && !isFolder(source)) return [asInput(source, place)];
    const found: Input[] = [];
    for (const input of isZip ? await walkArchive(zip, { camera }) : walk(source, [], [])) {
      if (input.error || (included(input.folders, input.file) && (await accepts(input.file)))) found.push(input);
    }
    if (found.length > 0) return found;
    const kind = only || '3D';
    const where = isZip ? 'archive' : 'folder';
    const cause = include?.length
      ? `no ${kind} file in this ${where} matches ${include}.`
      : `this ${where} holds no ${kind} files.`;
    return [refuse({ file: source, folders: [] }, new ShapeprintError('not-found', cause))];
  };
  const found: Input[][] = [];
  for (const [place, source] of [sources].flat().entries()) found.push(await search(source, place));
  return camera ? found.map((inputs) => inputs.map((input) => ({ ...input, camera }))) : found;
}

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
  const matches = picomatch(globs, { nocase: true, dot: true });
  return (folders, file) =>
    [basename(file), [...folders, basename(file)].join('/'), file].some((path) => matches(path));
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
