import { statSync } from 'node:fs';
import { isTrueCopy } from '../../duplicates/relate.ts';
import type { Duplicate, DuplicateGroup } from '../../duplicates/results.ts';
import { scaleBetween } from '../../surface/scale.ts';
import type { Member } from './groups.ts';
import type { Item } from './items.ts';

/** A feature must be about this many of a cloud's spacings wide to hold enough of its points to show. */
const FEATURE_SPACINGS = 5;
/** Sizes that differ by a smaller share are one size. */
const SAME_SIZE = 5e-4;

/** CAD before a mesh before a cloud, then a sound mesh, then the most triangles, then a stated unit. */
const gradeOf = ({ isCad, exact, unit }: Item): number[] =>
  [isCad, exact !== undefined, exact?.isSound ?? false, exact?.triangles ?? 0, unit !== undefined].map(Number);

function isBetter(a: Member, b: Member): boolean {
  const [own, other] = [gradeOf(a.item), gradeOf(b.item)];
  return (own.map((grade, i) => grade - other[i]).find(Boolean) ?? 0) > 0;
}

/** Where the sure links from a member end, and what they add up to. */
function descentOf(member: Member) {
  const descent = { root: member, isMirrored: false, scale: 1 };
  for (let link = member.sure; link; link = link.original.sure) {
    descent.root = link.original;
    descent.isMirrored = descent.isMirrored !== (link.relation === 'mirrored');
    descent.scale *= link.scale;
  }
  return descent;
}

function areInterchangeable(a: Member, b: Member): boolean {
  const [own, other] = [descentOf(a), descentOf(b)];
  if (own.root !== other.root || own.isMirrored !== other.isMirrored) return false;
  const scale = own.scale / other.scale;
  const isSameSize = Math.abs(scale / (scaleBetween(a.item, b.item, 1) as number) - 1) < SAME_SIZE;
  return isSameSize || isTrueCopy({ relation: 'rescaled', scale }, a.item, b.item);
}

/** The files of a group in sets of which any can stand for the others, each with its best file first. */
export function setsOf(group: Member[]): Member[][] {
  const sets: Member[][] = [];
  for (const member of group.filter(({ item }) => !item.input.enrolled)) {
    const set = sets.find(([best]) => areInterchangeable(member, best));
    if (!set) sets.push([member]);
    else if (isBetter(member, set[0])) set.unshift(member);
    else set.push(member);
  }
  return sets;
}

function bytesOf({ input }: Item): number {
  try {
    return input.shape ? 0 : statSync(input.file).size;
  } catch {
    // A file in a zip has no size of its own.
    return 0;
  }
}

function describe({ item: { input, shape }, link }: Member, place: number): Duplicate {
  const { relation, scale } = (place > 0 && link) || { relation: 'identical' as const, scale: 1 };
  return {
    file: input.file,
    ...(shape !== undefined && { shape }),
    ...(input.enrolled && { id: input.file }),
    relation,
    scale,
  };
}

/** A group with a file in it, and what to keep of it. A file that holds other shapes too is never spare. */
export function adviseOn(group: Member[]): DuplicateGroup {
  const [files, sets] = [group.map(describe), setsOf(group)];
  const [keep] = sets.find(([{ item }]) => item.exact) ?? sets[0];
  const spare = sets.flatMap(([best, ...rest]) =>
    rest
      .filter(({ item }) => item.shape === undefined)
      .map(({ item }) => ({ file: item.input.file, copyOf: best.item.input.file, bytes: bytesOf(item) })),
  );
  const widths = group.map(({ item }, i) => FEATURE_SPACINGS * (item.spacing ?? 0) * item.radius * files[i].scale);
  const restsOnCloud = new Set(group.map((member) => descentOf(member).root)).size > 1;
  return {
    files,
    keep: keep.item.input.file,
    spare,
    spareBytes: spare.reduce((sum, { bytes }) => sum + bytes, 0),
    ...(restsOnCloud && { resolution: widths.reduce((most, width) => Math.max(most, width)) }),
  };
}
