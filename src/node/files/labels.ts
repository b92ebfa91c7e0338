import { basename, dirname, extname } from 'node:path';
import { ShapeprintError } from '../../errors.ts';
import type { Shape } from '../../geometry/shape.ts';
import { type FindOptions, findEach, type Input, refuse, type Sources } from './inputs.ts';
import { readSplitLists, type Split } from './split-lists.ts';

export type { Split };

/** Ways to name files other than by their folder or stem. Give at most one. */
export interface LabelOptions {
  /** The same label for every file. */
  id?: string;
  /** Its first group, matched on the file's name, is the label. */
  idPattern?: string | RegExp;
  /** A CSV file with the columns `file` and `label`; its paths are relative to it. */
  labels?: string;
}

/** Finds files and applies the user's labels. With `split`, keeps that side of a data set that has sides. */
export async function findLabelled(sources: Sources, options: FindOptions & LabelOptions, split?: Split) {
  const labelFor = await labeller(options);
  const found = await Promise.all((await findEach(sources, options)).map(withLists));
  return found
    .flatMap((inputs) => (split ? selectSplit(inputs, split) : inputs))
    .map((input): Input => {
      if (input.error || !labelFor) return input;
      const named = labelFor.find(input.file);
      return named?.label
        ? { ...input, ...named }
        : refuse(input, new ShapeprintError('bad-data-set', labelFor.whenMissing));
    });
}

/** A shape's label or id: the user's, else the file's own, else its folder, else its stem. */
export function labelOf(input: Input, shape?: Pick<Shape, 'label'>): string {
  const stated = input.label ?? shape?.label;
  if (!hasPath(input) && !stated) {
    throw new ShapeprintError('bad-option', 'a shape in memory has no name: set its label, or give an id.');
  }
  // macOS spells accented file names in decomposed form; keyboards and other systems do not.
  return (stated ?? input.folders.findLast((folder) => !asSplit(folder)) ?? stemOf(input.file)).normalize();
}

/** A shape in memory has none, but an upload has its name. */
export const hasPath = ({ file, shape }: Input): boolean => !shape || !/^#\d+$/.test(file);

export function stemOf(file: string): string {
  const name = basename(file).replace(/\.gz$/i, '');
  return basename(name, extname(name));
}

export const asSplit = (name: string): Split | undefined =>
  (['train', 'test'] as const).find((split) => split === name.toLowerCase());

/** HDF5 data sets have no folders, and name their sides as in `ply_data_train0.h5`. */
const HDF5_SIDE = /(?<![a-z])(train|test)(?:ing)?(?![a-z]).*\.(?:h5|hdf5)(?:\.gz)?$/i;

export const splitOf = ({ folders, file, listedIn }: Input): Split | undefined =>
  folders.map(asSplit).findLast(Boolean) ?? asSplit(HDF5_SIDE.exec(basename(file))?.[1] ?? '') ?? listedIn;

/** Marks the files that a train or test list beside their class's folder names. */
async function withLists(inputs: Input[]): Promise<Input[]> {
  const rootOf = ({ file, folders, error }: Input) => (folders.length > 0 && !error ? dirname(dirname(file)) : '');
  const lists = new Map<string, Map<string, Split>>();
  for (const root of new Set(inputs.map(rootOf))) if (root) lists.set(root, await readSplitLists(root));
  return inputs.map((input) => {
    const listedIn = lists.get(rootOf(input))?.get(stemOf(input.file));
    return listedIn ? { ...input, listedIn } : input;
  });
}

export function selectSplit(inputs: Input[], split: Split): Input[] {
  const side = inputs.some((input) => splitOf(input) === split) ? split : undefined;
  const kept = inputs.filter((input) => splitOf(input) === side || (input.error && !splitOf(input)));
  if (kept.length > 0) return kept;
  const other = split === 'train' ? 'test' : 'train';
  throw new ShapeprintError(
    'bad-data-set',
    `${inputs[0].file}: this data set has ${other} files only, and ${split} files are needed.`,
  );
}

interface Labeller {
  find: (file: string) => Pick<Input, 'label' | 'object'> | undefined;
  whenMissing: string;
}

async function labeller({ id, idPattern, labels }: LabelOptions): Promise<Labeller | undefined> {
  if ([id, idPattern, labels].filter((option) => option !== undefined).length > 1) {
    throw new ShapeprintError('bad-option', 'give only one of --id, --id-pattern and --labels.');
  }
  if (id !== undefined) return { find: () => ({ label: id.trim() }), whenMissing: 'the id is empty.' };
  if (idPattern !== undefined) {
    const pattern = compile(idPattern);
    return {
      find: (file) => ({ label: pattern.exec(basename(file))?.[1] }),
      whenMissing: `the first group of ${pattern.source} matches nothing in this file's name.`,
    };
  }
  if (labels === undefined) return undefined;
  const { readLabelList } = await import('./label-list.ts');
  return { find: await readLabelList(labels), whenMissing: `${labels} gives this file no label.` };
}

function compile(pattern: string | RegExp): RegExp {
  try {
    // A global or sticky pattern would carry its place from one name to the next.
    return new RegExp(pattern, typeof pattern === 'string' ? '' : pattern.flags.replace(/[gy]/g, ''));
  } catch (thrown) {
    throw new ShapeprintError('bad-option', `--id-pattern: ${(thrown as Error).message}.`);
  }
}
