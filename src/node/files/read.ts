import { closeSync, constants, existsSync, fstatSync, openSync, readSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ShapeprintError } from '../../errors.ts';
import { type CameraSource, camerasIn, isMerePicture, isPng, sceneCameraOf } from '../../formats/camera.ts';
import { isMeantAsShape, isShapeFile, parseShapes, type ShapeFile } from '../../formats/index.ts';
import { naming, quote } from '../../formats/parsing/faults.ts';
import { memorySource, piecesOf, type ReadBeside, readBytes, type Source } from '../../formats/source.ts';
import type { Members } from '../../formats/zip.ts';
import type { Shape } from '../../geometry/shape.ts';
import { type Archive, archiveOf } from './archives.ts';
import { systemCause } from './system-errors.ts';

export interface ReadOptions {
  /** The camera of depth images: the path of an intrinsics file, or `fx,fy,cx,cy` as text or a list. */
  camera?: string | readonly number[];
}

/** The most that one system call is asked for. */
const READ_BYTES = 2 ** 30;
/** Up to here, reading a file whole costs less than a few calls for its pieces. */
const SMALL_FILE_BYTES = 2 ** 16;

function openFile(path: string, shownAs: string): number {
  try {
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') throw new ShapeprintError('not-found', `${shownAs}: there is no such file.`);
    throw new ShapeprintError('unreadable', `${shownAs}: ${systemCause(error)}`);
  }
}

function fileSource(descriptor: number, size: number): Source {
  const copyTo = (target: Uint8Array, start: number): void => {
    for (let done = 0; done < target.length; ) {
      const length = readSync(descriptor, target, done, Math.min(target.length - done, READ_BYTES), start + done);
      if (length === 0) throw new ShapeprintError('truncated', 'the file became shorter while it was read.');
      done += length;
    }
  };
  if (size > SMALL_FILE_BYTES) return { size, copyTo, allocate: (bytes) => Buffer.allocUnsafeSlow(bytes).buffer };
  // From Node's pool, since making and collecting a buffer costs as much as reading a small file.
  const { buffer, byteOffset } = Buffer.allocUnsafe(size);
  const bytes = new Uint8Array(buffer, byteOffset, size);
  copyTo(bytes, 0);
  return memorySource(bytes);
}

/** Reads are synchronous: parsing holds the thread anyway, and a trip to the I/O pool costs more than a small file. */
function openSource(path: string, shownAs = path): Source & Disposable {
  const descriptor = openFile(path, shownAs);
  const close = (): void => closeSync(descriptor);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new ShapeprintError('unreadable', `${shownAs}: this is not a file.`);
    return Object.assign(fileSource(descriptor, stats.size), { [Symbol.dispose]: close });
  } catch (error) {
    close();
    throw error;
  }
}

function isWithin(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== '..' && !isAbsolute(steps);
}

/** Reads a file that `path` refers to. Links are followed first, so that none leads out of the folder. */
function readBeside(path: string, name: string): Uint8Array | undefined {
  const wanted = join(dirname(path), name);
  if (!existsSync(wanted)) return undefined;
  const real = realpathSync(wanted);
  // A cache may hold both files as links into one store.
  if (!isWithin(realpathSync(dirname(path)), real) && dirname(real) !== dirname(realpathSync(path))) {
    throw new ShapeprintError('unsupported', `${quote(name)} links to a file outside its folder, and is not loaded.`);
  }
  using source = openSource(real, quote(name));
  return readBytes(source);
}

/** The directory of the zip that was last opened, as its members are read one after another. */
let lastArchive: { version: string; members: Members } | undefined;

async function inArchive<T>(
  path: string,
  { archive, version }: Archive,
  use: (source: Source, members: Members) => T,
): Promise<T> {
  const { listMembers } = await import('../../formats/parsing/zip.ts');
  using source = openSource(archive);
  try {
    if (lastArchive?.version !== version) lastArchive = { version, members: listMembers(source) };
    return use(source, lastArchive.members);
  } catch (error) {
    throw naming(path, error);
  }
}

/** The names of a zip's members that may be 3D files. */
export async function listArchive(found: Archive, { camera }: ReadOptions): Promise<string[]> {
  const { namesIn } = await import('../../formats/zip.ts');
  return inArchive(found.archive, found, (source, members) =>
    namesIn(source, members, (name) => isShapeFile(name) && !isMerePicture(name, camera) && !/\.zip$/i.test(name)),
  );
}

async function withFile<T>(path: string, use: (source: Source, readBeside: ReadBeside) => Promise<T>): Promise<T> {
  const found = archiveOf(path);
  if (found?.member) {
    const { openMember } = await import('../../formats/zip.ts');
    const { content, readBeside } = await inArchive(path, found, (source, members) =>
      openMember(source, members, found.member),
    );
    return use(content, readBeside);
  }
  using source = openSource(path);
  return await use(source, (name) => readBeside(path, name));
}

const readWhole = (path: string): Promise<Uint8Array> => withFile(path, async (source) => readBytes(source));

/** The SHA-256 of a file, which may be in a zip. */
export const digestOf = (path: string): Promise<string> =>
  withFile(path, async (source) => {
    const hash = (await import('node:crypto')).createHash('sha256');
    for (const piece of piecesOf(source)) hash.update(piece);
    return hash.digest('hex');
  });

const isPath = (camera: unknown): camera is string =>
  typeof camera === 'string' && !/^[\d\s.e+-]*,[\d\s.,e+-]*$/i.test(camera);

/** Checks the camera that the user gave, and returns it in a form that holds in any working folder. */
export async function checkCamera({ camera }: ReadOptions): Promise<ReadOptions['camera']> {
  if (camera === undefined) return undefined;
  const source = isPath(camera) ? await readWhole(camera) : camera;
  try {
    camerasIn(source);
  } catch (error) {
    throw isPath(camera) ? naming(camera, error) : error;
  }
  return isPath(camera) ? resolve(camera) : camera;
}

/** The camera that was given, or else that of the BOP scene in which an image lies. */
async function cameraFor(path: string, { camera }: ReadOptions): Promise<CameraSource | undefined> {
  if (!isPng(path) && !/\.zip$/i.test(path)) return undefined;
  if (camera !== undefined) return isPath(camera) ? readWhole(camera) : camera;
  const sceneCamera = sceneCameraOf(resolve(path));
  try {
    return sceneCamera && (await readWhole(sceneCamera));
  } catch (error) {
    if ((error as ShapeprintError).code === 'not-found') return undefined;
    throw error;
  }
}

/** Reads all shapes of a file. */
export const readShapes = (path: string, options: ReadOptions = {}): Promise<ShapeFile> =>
  withFile(path, async (source, readBeside) =>
    parseShapes(source, path, { readBeside, camera: await cameraFor(path, options) }),
  );

/** Whether a file that was found in a folder is a 3D file, sound or damaged, and not a README or a list. */
export async function holdsShapes(path: string, options: ReadOptions = {}): Promise<boolean> {
  // A camera file that cannot be read counts as a damaged one, so that reading the image reports it.
  const camera = await cameraFor(path, options).catch(() => new Uint8Array());
  return isMeantAsShape(path, (look) => withFile(path, look), camera);
}

/** Reads a file that holds exactly one shape. */
export async function readShape(path: string, options?: ReadOptions): Promise<Shape> {
  const { shapes } = await readShapes(path, options);
  if (shapes.length === 1) return shapes[0];
  throw new ShapeprintError('unsupported', `${path}: it holds ${shapes.length} shapes, and one is needed here.`);
}
