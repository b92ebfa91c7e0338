// Where a file lay, and the ids that its path offers.
import { hash } from 'node:crypto';
import { resolve, sep } from 'node:path';
import type { Input } from '../files/inputs.ts';
import { asSplit, stemOf } from '../files/labels.ts';

export interface Origin {
  /** A digest of the folder's full path, which a gallery has no need to reveal. */
  folder: string;
  /** Ids for this file, the plainest first. */
  ofFile: string[];
  /** Ids for all of its folder, if that is what names it. */
  ofFolder: string[];
}

const DIGITS = 16;

/** The last one, two, three and more of some steps of a path. */
const endsOf = (steps: string[]): string[] => steps.map((_, i) => steps.slice(-1 - i).join('/'));

export function originOf({ file, folders, shape }: Input): Origin {
  // An upload's name is no path on this machine.
  const steps = (shape ? file.split('/') : resolve(file).split(sep)).map((step) => step.normalize());
  const name = steps.pop() as string;
  const above = steps.filter((step) => step && !asSplit(step));
  const [stem, ...withStem] = endsOf([...above, stemOf(name)]);
  return {
    folder: hash('sha256', JSON.stringify([Boolean(shape), above])).slice(0, DIGITS),
    ofFile: [
      stem,
      above.at(-1) ?? stem,
      withStem[0] ?? stem,
      above.at(-2) ?? stem,
      name,
      ...withStem.slice(1),
      [...above, name].join('/'),
    ],
    ofFolder: folders.some((folder) => !asSplit(folder)) ? endsOf(above) : [],
  };
}
