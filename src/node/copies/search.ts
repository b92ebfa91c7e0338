import { kinFinder } from '../../duplicates/proportions.ts';
import type { Containment, DuplicateGroup, Revision } from '../../duplicates/results.ts';
import { type Failure, isFailure } from '../../results.ts';
import { openGallery } from '../galleries/open.ts';
import type { ShapeOptions } from '../threads/map-shapes.ts';
import { contentOf, defaultCopiesFolder, openCache } from './cache.ts';
import { ask, CANDIDATES, groupsOf, type Member } from './groups.ts';
import { type Holder, type Item, measureTask } from './items.ts';
import { adviseOn, setsOf } from './keep.ts';
import { Stages } from './stages.ts';

export interface SearchOptions extends ShapeOptions {
  /** A gallery whose entries the files are compared with too. */
  against?: string;
  /** Also find the pairs of meshes that are nearly the same. */
  revisions?: boolean;
  /** The folder that keeps answers between runs, or false for none. The user's cache folder by default. */
  cache?: string | false;
}

export interface Found {
  failures: Failure[];
  groups: DuplicateGroup[];
  plates: Containment[];
  revisions: (Revision & { png?: Uint8Array })[];
  /** The shapes of all the groups' files, in order. */
  items: Item[];
  /** How many of the inputs gave a shape. */
  compared: number;
}

/** How many earlier meshes each is tried as a revision of. */
const REVISIONS_TRIED = 8;

export async function searchCopies(inputs: Holder[], options: SearchOptions, isDrawn = false): Promise<Found> {
  const { cache: folder = defaultCopiesFolder(), against } = options;
  const entries = against === undefined ? [] : await entriesOf(against);
  using cache = folder && inputs.some(({ shape }) => !shape) ? openCache(folder, options) : undefined;
  const stages = new Stages(options, cache);
  const measured = await measure(stages, inputs, 'measuring');
  const { shapes = [], pieces = [] } = Object.groupBy(measured, ({ item }) =>
    item.piece === undefined ? 'shapes' : 'pieces',
  );
  const enrolled = await measure(stages, entries, 'reading the gallery');
  const members = [...nearestTo([...shapes, ...pieces], enrolled, options.revisions), ...shapes];
  const groups = (await groupsOf(stages, members)).filter((group) => group.some(({ item }) => !item.input.enrolled));

  const spares = new Set(groups.flatMap((group) => setsOf(group).flatMap((set) => set.slice(1))));
  const meshes = members.filter((member) => member.item.exact && !spares.has(member));
  const plates = await platesOf(stages, pieces, meshes);
  const revisions = options.revisions ? await revisionsAmong(stages, meshes, groups, isDrawn) : [];
  return {
    failures: [...stages.failures.values()],
    groups: groups.map(adviseOn),
    plates,
    revisions,
    items: groups.flat().map(({ item }) => item),
    compared: new Set(shapes.map(({ item }) => item.input)).size,
  };
}

async function entriesOf(gallery: string): Promise<Holder[]> {
  const opened = await openGallery({ gallery });
  const withSurface = new Set((await opened.surfaceKeys()).map(({ key }) => key));
  const scans = await opened.db.selectFrom('scans').select(['id', 'key']).orderBy('id').orderBy('key').execute();
  return scans
    .filter(({ key }) => withSurface.has(key))
    .map(({ id, key }) => ({ file: id, folders: [], enrolled: { gallery, key } }));
}

async function measure(stages: Stages, inputs: Holder[], stage: string): Promise<Member[]> {
  const found = await stages.run(measureTask, stage, inputs, contentOf);
  return found.flatMap((shapes, place) =>
    shapes.flatMap((facts) => (isFailure(facts) ? [] : { item: { ...facts, input: inputs[place] } })),
  );
}

/** The entries that could be kin of some shape. The rest of a gallery need not be compared with itself. */
function nearestTo(shapes: Member[], entries: Member[], withRevisions?: boolean): Member[] {
  const items = entries.map(({ item }) => item);
  const [copies, revisions] = [kinFinder(items, 'copy'), kinFinder(withRevisions ? items : [], 'revision')];
  const near = new Set(
    shapes.flatMap(({ item }) => [
      ...copies(item, items.length, item.exact ? 2 * CANDIDATES.mesh : CANDIDATES.cloud),
      ...revisions(item, items.length, REVISIONS_TRIED),
    ]),
  );
  return entries.filter((_, place) => near.has(place));
}

async function platesOf(stages: Stages, pieces: Member[], meshes: Member[]): Promise<Containment[]> {
  const find = kinFinder(
    meshes.map(({ item }) => item),
    'copy',
  );
  const lists = pieces.map((piece) => [
    piece,
    ...find(piece.item, meshes.length, CANDIDATES.mesh)
      .map((at) => meshes[at])
      .filter(({ item }) => item.key !== piece.item.key),
  ]);
  await ask(
    stages,
    lists.filter(({ length }) => length > 1),
    'comparing pieces',
  );
  const placed = pieces.flatMap(({ item, link }) =>
    link ? { plate: item.input.file, contains: link.original.item.input.file } : [],
  );
  return [...Map.groupBy(placed, (pair) => JSON.stringify(pair)).values()].map((same) => ({
    ...same[0],
    count: same.length,
  }));
}

async function revisionsAmong(
  stages: Stages,
  meshes: Member[],
  groups: Member[][],
  isDrawn: boolean,
): Promise<Found['revisions']> {
  const { reviseTask } = await import('./revisions.ts');
  const groupOf = new Map(groups.flatMap((group) => group.map((member) => [member, group])));
  const find = kinFinder(
    meshes.map(({ item }) => item),
    'revision',
  );
  const pairs = meshes.flatMap((second, place) =>
    (second.item.input.enrolled ? [] : find(second.item, place, REVISIONS_TRIED))
      .sort((a, b) => a - b)
      .map((at) => meshes[at])
      .filter((first) => !groupOf.get(first)?.includes(second))
      .map((first) => ({ first: first.item, second: second.item, isDrawn })),
  );
  const answers = await stages.run(
    reviseTask,
    'seeking revisions',
    pairs,
    ({ first, second }) => `${first.key} ${second.key} ${isDrawn}`,
  );
  return answers.flatMap((answer, place) => {
    const { first, second } = pairs[place];
    return !isFailure(answer) && answer.change
      ? { revisions: [first.input.file, second.input.file], ...answer.change }
      : [];
  });
}
