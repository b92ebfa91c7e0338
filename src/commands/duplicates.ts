import { existsSync, realpathSync } from 'node:fs';
import { nearestInProportion } from '../duplicates/proportions.ts';
import type { Kinship } from '../duplicates/relate.ts';
import { compareTask, type Item, measureTask, type Settings, signTask } from '../node/copies/compare.ts';
import { findInputs, type Input, type Sources } from '../node/files/inputs.ts';
import { checkOutputs } from '../node/files/outputs.ts';
import type { ReportOptions } from '../node/files/report.ts';
import type { ShapeOptions } from '../node/threads/map-shapes.ts';
import { mapInOrder } from '../node/threads/pool.ts';
import type { Task } from '../node/threads/task.ts';
import { type Failure, isFailure, type Results, results } from '../results.ts';

export interface Duplicate extends Kinship {
  file: string;
  /** The shape's place in its file, from 0, if the file holds several. */
  shape?: number;
}

export interface DuplicateGroup {
  /** In input order, each against the first. */
  files: Duplicate[];
}

/** How many of the shapes nearest in proportion each is offered. The work grows with the files, not with their pairs. */
const CANDIDATES = { mesh: 6, cloud: 48 };

/** A shape, and what it is known to be a copy of. */
interface Member {
  item: Item;
  link?: Kinship & { original: Member };
}

/**
 * Groups the files that hold the same object, whatever their format, pose, triangulation, size or handedness.
 * Bad files come first in the results. No file is changed.
 *
 * @example for (const group of await duplicates('models/')) if (!isFailure(group)) console.log(group.files);
 */
export function duplicates(
  sources: Sources,
  options: ShapeOptions & ReportOptions = {},
): Results<DuplicateGroup | Failure> {
  async function* run() {
    const search = new CopySearch(options);
    const inputs = withoutRepeats(await findInputs(sources, options));
    checkOutputs({ 'duplicates report': options.report }, inputs, options);
    const members = await search.measure(inputs);
    await search.link(members);
    const groups = await search.confirm(families(members));
    const places = new Map(members.map((member, place) => [member, place]));
    groups.sort(([a], [b]) => Number(places.get(a)) - Number(places.get(b)));
    const found = {
      groups: groups.map((group) => ({ files: group.map(describe) })),
      failures: [...search.failures.values()],
    };
    if (options.report !== undefined) {
      const { writeDuplicatesReport } = await import('../node/copies/report.ts');
      await writeDuplicatesReport(options.report, { ...found, items: groups.flat().map(({ item }) => item) }, options);
    }
    yield* found.failures;
    yield* found.groups;
  }
  return results(run());
}

/** A file that is reached twice, by overlapping paths or through a link, is not a copy of itself that could be deleted. */
function withoutRepeats(inputs: Input[]): Input[] {
  const seen = new Set<string>();
  return inputs.filter(({ file, shape }) => {
    const path = shape || !existsSync(file) ? file : realpathSync.native(file);
    return !seen.has(path) && seen.add(path);
  });
}

function describe({ item: { input, shape }, link }: Member, place: number): Duplicate {
  const { relation, scale } = (place > 0 && link) || { relation: 'identical' as const, scale: 1 };
  return { file: input.file, ...(shape !== undefined && { shape }), relation, scale };
}

/** The members that links join, directly or not, in input order. */
function families(members: Member[]): Member[][] {
  const roots = new Map<Member, Member>();
  const byRoot = new Map<Member, Member[]>();
  for (const member of members) {
    let root = member;
    while (root.link) root = roots.get(root) ?? root.link.original;
    if (root !== member) roots.set(member, root);
    if (!byRoot.get(root)?.push(member)) byRoot.set(root, [member]);
  }
  return [...byRoot.values()];
}

class CopySearch {
  /** By message, since a file that goes bad may be met many times. */
  readonly failures = new Map<string, Failure>();

  private readonly options: ShapeOptions;

  constructor(options: ShapeOptions) {
    this.options = options;
  }

  private async *each<Job, Result>(
    task: (settings: Settings, stage: string) => Task<Job, Result>,
    stage: string,
    jobs: Job[],
  ): AsyncGenerator<[number, Result]> {
    if (jobs.length === 0) return;
    const { seed, unit } = this.options;
    let place = 0;
    for await (const result of mapInOrder(task({ seed, unit }, stage), jobs, this.options)) yield [place++, result];
  }

  private fail(failure: Failure): void {
    this.failures.set(failure.error.message, failure);
  }

  async measure(inputs: Input[]): Promise<Member[]> {
    const members: Member[] = [];
    for await (const [place, shapes] of this.each(measureTask, 'measuring', inputs)) {
      for (const shape of shapes) {
        if (isFailure(shape)) this.fail(shape);
        else members.push({ item: { ...shape, input: inputs[place] } });
      }
    }
    return members;
  }

  /** Links each mesh to an earlier mesh, and each cloud to a mesh or an earlier cloud: so no cloud joins two meshes. */
  async link(members: Member[]): Promise<void> {
    const firstByKey = new Map<string, Member>();
    for (const member of members) {
      const original = firstByKey.get(member.item.key);
      if (original) member.link = { original, relation: 'identical', scale: 1 };
      else firstByKey.set(member.item.key, member);
    }
    const distinct = [...firstByKey.values()];
    const [meshes, clouds] = [distinct.filter(({ item }) => item.exact), distinct.filter(({ item }) => !item.exact)];
    await this.ask(candidates([], meshes, CANDIDATES.mesh), 'comparing');
    const originals = meshes.filter(({ link }) => !link);
    const questions = candidates(originals, clouds, CANDIDATES.cloud);
    const offered = new Set(questions.flatMap(([, ...others]) => (others.length > 1 ? others : [])));
    const unsigned = originals.filter((mesh) => offered.has(mesh)).map(({ item }) => item);
    for await (const [place, signed] of this.each(signTask, 'describing', unsigned)) {
      if (isFailure(signed)) this.fail(signed);
      else unsigned[place].signature = signed;
    }
    await this.ask(questions, 'comparing clouds');
  }

  /** Splits families into groups in which each file is a copy of the first, since small differences can add up. */
  async confirm(open: Member[][]): Promise<Member[][]> {
    const groups: Member[][] = [];
    for (let left = open; left.length > 0; ) {
      const questions = left.flatMap(([first, ...rest]) =>
        rest.filter(({ link }) => link?.original !== first).map((member) => [member, first]),
      );
      await this.ask(questions, 'confirming');
      const isWith = (first: Member, member: Member): boolean => member === first || member.link?.original === first;
      for (const family of left) groups.push(family.filter((member) => isWith(family[0], member)));
      left = left
        .map((family) => family.filter((member) => !isWith(family[0], member)))
        .filter((rest) => rest.length > 1);
    }
    return groups.filter((group) => group.length > 1);
  }

  /** Each list is a member and then its possible originals. The member is linked to the first that it is a copy of. */
  private async ask(lists: Member[][], stage: string): Promise<void> {
    const questions = lists.map(([copy, ...others]) => ({
      copy: copy.item,
      originals: others.map(({ item }) => item),
    }));
    for await (const [place, { found, failures }] of this.each(compareTask, stage, questions)) {
      const [copy, ...others] = lists[place];
      if (found) copy.link = { ...found, original: others[found.original] };
      for (const failure of failures) this.fail(failure);
    }
  }
}

/** Each of `members` that has any, followed by its likeliest originals among `known` and the members before it. */
function candidates(known: Member[], members: Member[], limit: number): Member[][] {
  const all = [...known, ...members];
  const items = all.map(({ item }) => item);
  return members
    .map((member, i) => [
      member,
      ...nearestInProportion(member.item, items, known.length + i, limit).map((at) => all[at]),
    ])
    .filter((list) => list.length > 1);
}
