import { kinFinder } from '../../duplicates/proportions.ts';
import type { Kinship } from '../../duplicates/relate.ts';
import { isFailure } from '../../results.ts';
import { compareTask, signTask } from './compare.ts';
import { type Item, nameOf } from './items.ts';
import type { Stages } from './stages.ts';

export type Link = Kinship & { original: Member };

/** A shape, and what it is known to be a copy of. */
export interface Member {
  item: Item;
  link?: Link;
  /** The link that it was first given, if vertices or triangles confirm that. */
  sure?: Link;
}

/** How many of the shapes nearest in proportion each is offered. The work grows with the files, not with their pairs. */
export const CANDIDATES = { mesh: 6, cloud: 48 };

/** The groups of two or more, in input order. Each member's link leads to the first of its group. */
export async function groupsOf(stages: Stages, members: Member[]): Promise<Member[][]> {
  await link(stages, members);
  for (const member of members) {
    const { item, link } = member;
    if (link && ((item.exact && link.original.item.exact) || ['identical', 'moved'].includes(link.relation)))
      member.sure = link;
  }
  const places = new Map(members.map((member, place) => [member, place]));
  return (await confirm(stages, families(members))).sort(([a], [b]) => Number(places.get(a)) - Number(places.get(b)));
}

/** Links each mesh to an earlier mesh, and each cloud to a mesh or an earlier cloud: so no cloud joins two meshes. */
async function link(stages: Stages, members: Member[]): Promise<void> {
  const firstByKey = new Map<string, Member>();
  for (const member of members) {
    // An entry without its triangles has the key of its file, but less to show.
    const name = `${member.item.key} ${Boolean(member.item.exact)}`;
    const original = firstByKey.getOrInsert(name, member);
    if (original !== member) member.link = { original, relation: 'identical', scale: 1 };
  }
  const distinct = [...firstByKey.values()];
  const [meshes, clouds] = [distinct.filter(({ item }) => item.exact), distinct.filter(({ item }) => !item.exact)];
  await ask(stages, candidates([], meshes, CANDIDATES.mesh), 'comparing');
  const originals = meshes.filter(({ link }) => !link);
  const questions = candidates(originals, clouds, CANDIDATES.cloud);
  const offered = new Set(questions.flatMap(([, ...others]) => (others.length > 1 ? others : [])));
  const unsigned = originals.filter((mesh) => offered.has(mesh)).map(({ item }) => item);
  for (const [place, signed] of (await stages.run(signTask, 'describing', unsigned, nameOf)).entries()) {
    if (!isFailure(signed)) unsigned[place].signature = signed;
  }
  await ask(stages, questions, 'comparing clouds');
}

/** The members that links join, directly or not, in input order. */
function families(members: Member[]): Member[][] {
  const roots = new Map<Member, Member>();
  const rootOf = (member: Member): Member => {
    let root = member;
    while (root.link) root = roots.get(root) ?? root.link.original;
    if (root !== member) roots.set(member, root);
    return root;
  };
  return [...Map.groupBy(members, rootOf).values()];
}

/** Splits families into groups in which each file is a copy of the first, since small differences can add up. */
async function confirm(stages: Stages, open: Member[][]): Promise<Member[][]> {
  const groups: Member[][] = [];
  for (let left = open; left.length > 0; ) {
    const questions = left.flatMap(([first, ...rest]) =>
      rest.filter(({ link }) => link?.original !== first).map((member) => [member, first]),
    );
    await ask(stages, questions, 'confirming');
    const isWith = (first: Member, member: Member): boolean => member === first || member.link?.original === first;
    for (const family of left) groups.push(family.filter((member) => isWith(family[0], member)));
    left = left
      .map((family) => family.filter((member) => !isWith(family[0], member)))
      .filter((rest) => rest.length > 1);
  }
  return groups.filter((group) => group.length > 1);
}

/** Each list is a member and then its possible originals. The member is linked to the first that it is a copy of. */
export async function ask(stages: Stages, lists: Member[][], stage: string): Promise<void> {
  const questions = lists.map(([copy, ...others]) => ({ copy: copy.item, originals: others.map(({ item }) => item) }));
  const answers = await stages.run(compareTask, stage, questions, ({ copy, originals }) =>
    [copy, ...originals].map((item) => `${nameOf(item)} ${item.exact ? 'mesh' : item.radius}`).join(),
  );
  for (const [place, { found }] of answers.entries()) {
    const [copy, ...others] = lists[place];
    if (found) copy.link = { ...found, original: others[found.original] };
  }
}

/** Each of `members` that has any, followed by its likeliest originals among `known` and the members before it. */
function candidates(known: Member[], members: Member[], limit: number): Member[][] {
  const all = [...known, ...members];
  const find = kinFinder(
    all.map(({ item }) => item),
    'copy',
  );
  return members
    .map((member, i) => [member, ...find(member.item, known.length + i, limit).map((at) => all[at])])
    .filter((list) => list.length > 1);
}
