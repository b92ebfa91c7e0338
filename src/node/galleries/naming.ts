// Chooses the ids of files that have only their paths to go by, so that different objects never share one.
import { basename } from 'node:path';
import { ShapeprintError } from '../../errors.ts';
import type { Gallery, ScanRow } from '../../gallery/gallery.ts';
import { type Input, refuse } from '../files/inputs.ts';
import { hasPath, labelOf, stemOf } from '../files/labels.ts';
import { mapInOrder, type RunOptions } from '../threads/pool.ts';
import type { Member, Sorted, Survey } from './objects.ts';
import { type Origin, originOf } from './origin.ts';
import { type Target, targetOf } from './target.ts';

/** An input on its way into a gallery. */
export interface Entrant extends Input {
  /** What the gallery records of where it lay. */
  origin?: Pick<ScanRow, 'file' | 'folder'>;
  /** Its id, unless the file states one. */
  pathId?: string;
  /** Nothing else had that id, and nothing may have by the time that it is stored. */
  isAlone?: boolean;
  /** Made already, to see what it is. */
  stored?: Survey['stored'];
}

/** A file whose id is being chosen. */
interface Claim extends Origin {
  entrant: Entrant;
  id: string;
  /** The id of its folder or stem, then those that it has moved on to. */
  tried: string[];
  /** The id that this same file is enrolled under, if its path gave it. */
  earlier?: string;
  /** Null if it takes no part. */
  survey?: Survey | null;
  /** The object that it was last found to show. */
  object?: Sorted;
}

type Options = RunOptions & { replace?: boolean };

/** About 150 MB. Any further surface is made again when its turn comes. */
const SURFACES_KEPT = 1000;

/** Most enrolments have no two files of one name, and need none of this code. */
const comparing = () => import('./objects.ts');

export const idTaken = (id: string, holder: string): ShapeprintError =>
  new ShapeprintError(
    'id-taken',
    `its path gives the id "${id}", which ${holder}. Give it another name, or an id with --id or --labels.`,
  );

export async function nameInputs(inputs: Input[], target: Target, options: Options): Promise<Entrant[]> {
  const entrants = inputs.map((input): Entrant => ({ ...input }));
  const claims = entrants.flatMap((entrant): Claim[] => {
    if (entrant.error || !hasPath(entrant)) return [];
    const [origin, id] = [originOf(entrant), labelOf(entrant)];
    entrant.origin = { file: entrant.file, folder: origin.folder };
    return entrant.label === undefined ? [{ ...origin, entrant, id, tried: [id] }] : [];
  });
  const { gallery } = await targetOf(target);
  await resume(claims, gallery);
  // Ids that were chosen to tell some files apart may be those of others.
  for (let ids = claims.map(({ id }) => id); ids.length > 0; ) {
    ids = await settle(
      new Set(ids),
      claims.filter(({ entrant }) => !entrant.error),
      { gallery, target, options },
    );
  }
  for (const { entrant, id, object } of claims)
    Object.assign(entrant, { pathId: id, isAlone: !object && !options.replace });
  return entrants;
}

/** A file keeps the id that an earlier enrolment chose for it or its folder, and a new one is named as its like were. */
async function resume(claims: Claim[], gallery: Gallery): Promise<void> {
  const rows = await gallery.scansWhere(
    'folder',
    claims.map(({ folder }) => folder),
  );
  const byFile = Map.groupBy(rows, ({ folder, file }) => `${folder}/${basename(file ?? '').normalize()}`);
  const usedIn = new Set(rows.map(({ folder, id }) => `${folder}/${id}`));
  const byStem = new Set(
    rows.filter(({ id, file }) => id === stemOf(file ?? '').normalize()).map(({ folder }) => folder),
  );
  /** For each usual id that was given up: the place in `ofFile` of the ids that were taken instead. */
  const styles = new Map<string, number>();
  for (const claim of claims) {
    const {
      folder,
      entrant,
      ofFile,
      ofFolder,
      tried: [usual],
    } = claim;
    const ids = byFile.get(`${folder}/${basename(entrant.file).normalize()}`)?.map(({ id }) => id);
    claim.earlier = [usual, ...ofFile, ...ofFolder].find((id) => ids?.includes(id));
    if (claim.earlier !== usual && ofFile.includes(claim.earlier as string))
      styles.set(usual, ofFile.indexOf(claim.earlier as string));
  }
  for (const claim of claims) {
    const { folder, ofFile, ofFolder, earlier, id: usual } = claim;
    const style = styles.get(usual) ?? (ofFolder.length > 0 && byStem.has(folder) ? 0 : -1);
    claim.id = earlier ?? ofFolder.find((id) => usedIn.has(`${folder}/${id}`)) ?? ofFile[style] ?? usual;
    claim.tried.push(claim.id);
  }
}

/** Looks into those of `ids` that several claim or the gallery has. Returns the ids that files have moved on to. */
async function settle(
  ids: Set<string>,
  claims: Claim[],
  { gallery, target, options }: { gallery: Gallery; target: Target; options: Options },
): Promise<string[]> {
  const heldAs = Map.groupBy(await gallery.scansWhere('id', [...ids]), ({ id }) => id);
  const contested = () =>
    [
      ...Map.groupBy(
        claims.filter(({ id, survey }) => ids.has(id) && survey !== null),
        ({ id }) => id,
      ),
    ].flatMap(([id, rivals]) => {
      // What is about to be replaced is no rival, but an id that the user could not foresee replaces nothing.
      const isReplaced = options.replace && rivals.some(({ tried, earlier }) => tried[0] === id || earlier === id);
      const held = isReplaced ? [] : (heldAs.get(id) ?? []);
      const isOneObject = rivals.every(({ object }, i) => (object ? object === rivals[0].object : i === 0));
      return held.length > 0 || !isOneObject ? { id, rivals, held } : [];
    });
  await surveyAll(
    contested().flatMap(({ rivals }) => rivals.filter(({ survey }) => !survey)),
    target,
    options,
  );
  const groups = contested().filter(
    ({ rivals, held }) => !rivals.every(({ survey }) => held.some(({ key }) => key === survey?.key)),
  );
  if (groups.length === 0) return [];
  const namesakes = groups.map(({ rivals, held }) => ({ held, members: rivals.map(asMember) }));
  const sorted = await Array.fromAsync(
    mapInOrder((await comparing()).sortTask(target, 'comparing'), namesakes, options),
  );
  return groups.flatMap(({ id, rivals }, i) => tellApart(id, rivals, sorted[i], options));
}

async function surveyAll(claims: Claim[], target: Target, options: Options): Promise<void> {
  if (claims.length === 0) return;
  let place = 0;
  for await (const found of mapInOrder(
    (await comparing()).surveyTask(target, 'reading'),
    claims.map(({ entrant }) => entrant),
    options,
  )) {
    if (place < SURFACES_KEPT) claims[place].entrant.stored = found?.stored;
    claims[place++].survey = found ? { ...found, stored: undefined } : null;
  }
}

const asMember = ({ entrant: { stored: _, ...input }, survey, folder, ofFolder }: Claim): Member => ({
  ...(survey as Survey),
  input,
  folder: ofFolder.length > 0 ? folder : undefined,
});

/** Leaves an id to one of its objects at most. The others move on to ids of their own, which it returns, or are refused. */
function tellApart(id: string, rivals: Claim[], objects: Sorted[], { onWarning }: Options): string[] {
  const claimsOf = ({ places }: Sorted) => places.map((place) => rivals[place]);
  for (const object of objects) for (const claim of claimsOf(object)) claim.object = object;
  if (objects.length === 1) return [];
  const isFolder = (object: Sorted) => !object.hasWhole && claimsOf(object)[0].ofFolder.length > 0;
  const wasHere = (object: Sorted) => claimsOf(object).some(({ earlier }) => earlier === id);
  const folders = objects.filter((object) => !object.isHeld && isFolder(object));
  const keeper =
    objects.find(({ isHeld }) => isHeld) ?? objects.find(wasHere) ?? (folders.length === 1 ? folders[0] : undefined);
  const offers = (object: Sorted) =>
    new Set(claimsOf(object)[0]?.[object.isHeld || !isFolder(object) ? 'ofFile' : 'ofFolder']);
  const offered = Map.groupBy(
    objects.flatMap((object) => [...offers(object)]),
    (offer) => offer,
  );
  const moved: string[] = [];
  for (const object of objects.filter((each) => each !== keeper)) {
    const claims = claimsOf(object);
    // Only the user knows whether it is another object, or a new revision of the one that is enrolled.
    const mayBeRevision = keeper?.isHeld && (wasHere(object) || (objects.length === 2 && claims[0].tried[0] === id));
    const isFree = (offer: string) =>
      offered.get(offer)?.length === 1 && claims.every(({ tried }) => !tried.includes(offer));
    const own = mayBeRevision ? undefined : offers(object).values().find(isFree);
    const holder = mayBeRevision
      ? 'is enrolled for a shape that this does not match (--replace takes its place)'
      : 'a different shape has too';
    for (const claim of claims) {
      if (own) Object.assign(claim, { id: own, tried: [...claim.tried, own] });
      else Object.assign(claim.entrant, refuse(claim.entrant, idTaken(id, holder)));
    }
    if (own) moved.push(own);
  }
  if (moved.length > 0 && rivals.some(({ tried }) => tried[0] === id)) {
    onWarning?.(
      `"${id}" would name ${objects.length} different objects, so they get ids of their own, such as "${moved[0]}". To choose, give --id or --labels.`,
    );
  }
  return moved;
}
