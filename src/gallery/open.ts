import { existsSync } from 'node:fs';
import { ShapeprintError } from '../errors.js';
import { METHOD_VERSION } from '../match/version.js';
import { Gallery } from './gallery.js';
import { keepModel, type MatcherFile } from './model.js';
import { createTables, type Database, FORMAT_VERSION } from './schema.js';
import { connect, connectToMemory, createFile, hasMarkerTable, isBlank, keepPrivate, notAGallery } from './sqlite.js';
import { upgradeCaches } from './upgrade.js';

/** Opens a gallery that exists. A foreign or newer file is refused before anything is written. */
export async function openGallery(path: string): Promise<Gallery> {
  const db = connect(checked(path));
  return (await isBlank(db)) ? emptyGallery(path) : accept(path, db);
}

/** Opens a gallery, or stands an empty one in for it without making a file. */
export const openGalleryIfAny = (path: string): Promise<Gallery> =>
  existsSync(checked(path)) ? openGallery(path) : emptyGallery(path);

/** Opens a gallery, making it first if there is none, and gives it `model`. Several processes may do so at once. */
export async function createGallery(path: string, model?: MatcherFile): Promise<Gallery> {
  createFile(checked(path));
  const db = connect(path);
  if (await isBlank(db)) {
    keepPrivate(path);
    await db.transaction().execute(async (change) => {
      if (!(await hasMarkerTable(change))) await createTables(change, METHOD_VERSION);
    });
  }
  const gallery = await accept(path, db);
  if (model) await keepModel(gallery, model);
  return gallery;
}

async function emptyGallery(path: string): Promise<Gallery> {
  const db = connectToMemory(path);
  await createTables(db, METHOD_VERSION);
  return new Gallery(path, db);
}

function checked(path: string): string {
  // The rest of a URL may hold a password, so only its scheme is repeated.
  const scheme = /^[a-z][\w+.-]+:\/\//i.exec(path)?.[0];
  if (scheme) throw new ShapeprintError('unsupported', `a gallery must be a file, and ${scheme} names a server.`);
  if (path === '') throw new ShapeprintError('bad-option', "the gallery's path is empty.");
  return path;
}

async function accept(path: string, db: Database): Promise<Gallery> {
  const about = (await hasMarkerTable(db)) && (await db.selectFrom('shapeprint').selectAll().executeTakeFirst());
  if (!about || !Number.isInteger(about.format)) throw notAGallery(path);
  if (about.format > FORMAT_VERSION || about.method > METHOD_VERSION) {
    throw new ShapeprintError('bad-gallery', `${path}: a newer shapeprint made this gallery. Upgrade to open it.`);
  }
  const gallery = new Gallery(path, db);
  if (about.method < METHOD_VERSION) await upgradeCaches(gallery);
  return gallery;
}
