import type { Kinship } from './relate.ts';
import type { Change } from './revise.ts';

export interface Duplicate extends Kinship {
  file: string;
  /** The shape's place in its file, from 0, if the file holds several. */
  shape?: number;
  /** Present for an entry of the gallery, whose `file` is its id too. */
  id?: string;
}

/** A file that another can stand for. */
export interface Spare {
  file: string;
  copyOf: string;
  bytes: number;
}

export interface DuplicateGroup {
  /** In input order, each against the first. */
  files: Duplicate[];
  /** The file that is best to keep. */
  keep: string;
  /** Never a mirror image or another size of the file that it is a copy of. */
  spare: Spare[];
  spareBytes: number;
  /** If the group rests on a cloud: the width of a feature that it could have missed, in the first file's units. */
  resolution?: number;
}

/** A file, such as a build plate, of which some pieces are copies of another file. */
export interface Containment {
  plate: string;
  contains: string;
  count: number;
}

export interface Revision extends Change {
  revisions: [string, string];
}

export type Advice = 'keep' | 'spare' | 'enrolled' | 'mirror image' | 'other size' | 'check';

/** What to do with a file. One to check is a cloud, or shares its file with other shapes. */
export function adviceOn(
  { file, id, relation }: Duplicate,
  { keep, spare }: Pick<DuplicateGroup, 'keep' | 'spare'>,
): Advice {
  if (id !== undefined) return 'enrolled';
  if (spare.some((each) => each.file === file)) return 'spare';
  if (file === keep) return 'keep';
  if (relation === 'mirrored') return 'mirror image';
  if (relation === 'rescaled') return 'other size';
  return spare.some(({ copyOf }) => copyOf === file) ? 'keep' : 'check';
}
