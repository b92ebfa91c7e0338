import { existsSync } from 'node:fs';
import { ShapeprintError } from '../errors.ts';
import { METHOD_VERSION } from '../recognise/version.ts';
import type { Place } from './engine.ts';
import { Gallery } from './gallery.ts';
import { keepModel, type MatcherFile } from './model.ts';
import { createTables, type Database, FORMAT_VERSION } from './schema.ts';
import { connect, connectToMemory, createFile, isBlank, keepPrivate, notAGallery, sqlite } from './sqlite.ts';

/** Opens a gallery that exists. A foreign or newer one is refused before anything is written. */
export async function openGallery(address: string): Promise<Gallery> {
  if (isOnServer(address)) {
    const { place, db } = await onServer(address);
    return (await place.engine.hasMarkerTable(db)) ? accept(place, db) : emptyGallery(place);
  }
  const db = connect(address);
  return (await isBlank(db)) ? emptyGallery(inFile(address)) : accept(inFile(address), db);
}

/** Opens a gallery, or stands an empty one in for it without making a file. */
export const openGalleryIfAny = async (address: string): Promise<Gallery> =>
  isOnServer(address) || existsSync(address) ? openGallery(address) : emptyGallery(inFile(address));

/** Opens a gallery, making it first if there is none, and gives it `model`. Several processes may do so at once. */
export async function createGallery(address: string, model?: MatcherFile): Promise<Gallery> {
  const gallery = await (isOnServer(address) ? createOnServer(address) : createInFile(address));
  if (model) await keepModel(gallery, model);
  return gallery;
}

async function createOnServer(address: string): Promise<Gallery> {
  const { place, db, postgres } = await onServer(address);
  if (!(await place.engine.hasMarkerTable(db))) await postgres.createOnServer(db, place);
  return accept(place, db);
}

async function createInFile(path: string): Promise<Gallery> {
  const isNew = createFile(path);
  const db = connect(path);
  if (await isBlank(db)) {
    // A network share may refuse any change of mode.
    if (!isNew) keepPrivate(path);
    await db.transaction().execute(async (change) => {
      if (!(await sqlite.hasMarkerTable(change))) await createTables(change, sqlite);
    });
  }
  return accept(inFile(path), db);
}

async function emptyGallery(place: Place): Promise<Gallery> {
  const db = connectToMemory(place.name);
  await createTables(db, sqlite);
  return new Gallery({ ...place, engine: sqlite }, db);
}

/** Whether an address is a PostgreSQL URL. Otherwise it is a path. */
export function isOnServer(address: string): boolean {
  if (/^postgres(ql)?:/i.test(address)) return true;
  // The rest of a URL may hold a password, so only its scheme is repeated.
  const scheme = /^[a-z][\w+.-]+:\/\//i.exec(address)?.[0];
  if (scheme) throw new ShapeprintError('unsupported', `a gallery is a file or a postgres:// URL, not ${scheme}.`);
  // Taken for a path, these would put their password in a file's name.
  if (/(^|\s)(host|hostaddr|dbname|password)\s*=.*\s\w+\s*=|postgres(ql)?:\/\//i.test(address)) {
    throw new ShapeprintError('bad-option', 'write a gallery on a server as postgres://user@host/database.');
  }
  if (address === '') throw new ShapeprintError('bad-option', "the gallery's path is empty.");
  return false;
}

const inFile = (path: string): Place => ({ address: path, name: path, engine: sqlite });

async function onServer(address: string) {
  const postgres = await import('./postgres.ts');
  const place = postgres.placeOnServer(address);
  return { place, db: postgres.connectToServer(place), postgres };
}

async function accept(place: Place, db: Database): Promise<Gallery> {
  const about =
    (await place.engine.hasMarkerTable(db)) && (await db.selectFrom('shapeprint').selectAll().executeTakeFirst());
  if (!about || !Number.isInteger(about.format)) throw notAGallery(place.name);
  if (about.format > FORMAT_VERSION || about.method > METHOD_VERSION) {
    throw new ShapeprintError(
      'bad-gallery',
      `${place.name}: a newer shapeprint made this gallery. Upgrade to open it.`,
    );
  }
  const gallery = new Gallery(place, db);
  if (about.format < FORMAT_VERSION || about.method < METHOD_VERSION)
    await (await import('./upgrade.ts')).upgrade(gallery);
  return gallery;
}
