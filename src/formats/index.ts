import { ShapeprintError } from '../errors.ts';
import type { Shape } from '../geometry/shape.ts';
import type { CameraSource, Context } from './camera.ts';
import { checkLimit } from './limits.ts';
import { naming, unsupported } from './parsing/faults.ts';
import { dropNonFinite } from './parsing/finite.ts';
import { decodeText, memorySource, type ReadBeside, readStart, type Source } from './source.ts';

export interface ShapeFile {
  format: string;
  /** One shape, except in a file that holds a data set. */
  shapes: Shape[];
}

export interface ParseOptions {
  /** Gives a glTF file its buffers and a data set its class names. Without it, nothing else is read. */
  readBeside?: ReadBeside;
  /** The camera of a depth image: `fx,fy,cx,cy` as text or a list, or the bytes of an intrinsics file. */
  camera?: CameraSource;
}

interface Reader {
  read(source: Source, readBeside: ReadBeside, context: Context): Shape[] | Promise<Shape[]>;
  /** For a format that holds other things too: whether this file is meant to be a shape. */
  holdsShapes?(source: Source, context: Context): boolean | Promise<boolean>;
}

interface Format {
  name: string;
  extensions: string[];
  load(): Promise<Reader>;
  /** In a folder: whether its files are taken without a look (the default), after one, or never. */
  taken?: 'by content' | 'never';
}

const FORMATS: Format[] = [
  { name: 'ply', extensions: ['ply'], load: () => import('./ply.ts') },
  { name: 'stl', extensions: ['stl'], load: () => import('./stl.ts') },
  { name: 'obj', extensions: ['obj'], load: () => import('./obj.ts') },
  { name: 'off', extensions: ['off', 'coff', 'noff'], load: () => import('./off.ts') },
  { name: 'pcd', extensions: ['pcd'], load: () => import('./pcd.ts') },
  { name: 'text', extensions: ['xyz', 'xyzn', 'xyzrgb', 'pts'], load: () => import('./table/index.ts') },
  {
    name: 'text',
    extensions: ['csv', 'tsv', 'txt', 'asc'],
    load: () => import('./table/index.ts'),
    taken: 'by content',
  },
  { name: 'npy', extensions: ['npy'], load: () => import('./npy.ts'), taken: 'by content' },
  { name: 'npy', extensions: ['npz'], load: () => import('./npz.ts'), taken: 'by content' },
  { name: 'hdf5', extensions: ['h5', 'hdf5'], load: () => import('./hdf5.ts'), taken: 'by content' },
  { name: 'las', extensions: ['las', 'laz'], load: () => import('./las/index.ts') },
  { name: 'e57', extensions: ['e57'], load: () => import('./e57/index.ts') },
  { name: 'ptx', extensions: ['ptx'], load: () => import('./ptx.ts'), taken: 'by content' },
  { name: 'gltf', extensions: ['gltf', 'glb'], load: () => import('./gltf/index.ts') },
  { name: '3mf', extensions: ['3mf'], load: () => import('./3mf/index.ts') },
  { name: 'step', extensions: ['step', 'stp'], load: () => import('./step.ts') },
  { name: 'iges', extensions: ['iges', 'igs'], load: () => import('./iges.ts') },
  { name: 'bnt', extensions: ['bnt'], load: () => import('./bnt.ts') },
  { name: 'abs', extensions: ['abs'], load: () => import('./abs.ts') },
  { name: 'png', extensions: ['png'], load: () => import('./png.ts'), taken: 'by content' },
  { name: 'lm3', extensions: ['lm3'], load: () => import('./lm3.ts'), taken: 'never' },
  {
    name: 'zip',
    extensions: ['zip'],
    load: async () => (await import('./zip.ts')).readerWith({ isSearchedFor, isMeantAsShape, parseShapes }),
    taken: 'never',
  },
];

export const EXTENSIONS = FORMATS.flatMap(({ extensions }) => extensions);

/** `import()` of a loaded module still costs more than reading a small file. */
const readers = new Map<Format, Promise<Reader>>();
const readerOf = (format: Format): Promise<Reader> => readers.getOrInsertComputed(format, format.load);

function formatOf(name: string): Format | undefined {
  const extension = /\.(\w+)$/.exec(name.toLowerCase().replace(/\.gz$/, ''))?.[1] ?? '';
  return FORMATS.find(({ extensions }) => extensions.includes(extension));
}

const LFS_POINTER = 'version https://git-lfs';

/** The file's own bytes, out of their gzip wrapping if they have one: browsers unpack files and keep the name. */
async function unwrap(source: Source): Promise<Source> {
  checkLimit('fileBytes', source.size, 'bytes');
  const start = readStart(source, LFS_POINTER.length);
  const gzipped = start.length >= 4 && start[0] === 0x1f && start[1] === 0x8b && start[2] === 8;
  const content = gzipped ? await (await import('./parsing/gzip.ts')).gunzip(source) : source;
  if (content.size === 0) throw new ShapeprintError('empty-file', 'the file is empty.');
  if (decodeText(start) === LFS_POINTER)
    throw unsupported('it is a Git LFS pointer, not the file. Run "git lfs pull".');
  return content;
}

/** Whether a file's name is that of a format that can be read. */
export const isShapeFile = (name: string): boolean => formatOf(name) !== undefined;

/** Whether a search looks at files of this name. */
export const isSearchedFor = (name: string): boolean => isShapeFile(name) && formatOf(name)?.taken !== 'never';

/**
 * Whether a file that was found in a folder is meant to be a shape. Where other files share its extension, `open`
 * is called for a look inside. A damaged file counts, so that reading it reports the damage.
 */
export async function isMeantAsShape(
  name: string,
  open: (look: (source: Source) => Promise<boolean>) => Promise<boolean>,
  camera?: CameraSource,
): Promise<boolean> {
  const format = formatOf(name);
  if (format?.taken !== 'by content') return isSearchedFor(name);
  if (format.name === 'png' && camera === undefined) return false;
  try {
    return await open(
      async (source) => (await (await readerOf(format)).holdsShapes?.(await unwrap(source), { name, camera })) ?? true,
    );
  } catch (error) {
    // An empty text file may be anything, and one with very wide rows is something else.
    const code = error instanceof ShapeprintError && error.code;
    return !(format.name === 'text' && (code === 'empty-file' || code === 'unsupported'));
  }
}

/** Reads the shapes of a file, in the format that the extension of `name` gives. */
export async function parseShapes(
  content: Uint8Array | Source,
  name: string,
  { readBeside = () => undefined, camera }: ParseOptions = {},
): Promise<ShapeFile> {
  try {
    const format = formatOf(name);
    if (!format) throw unsupported('its extension is not that of a 3D format that can be read.');
    const source = await unwrap(content instanceof Uint8Array ? memorySource(content) : content);
    const reader = await readerOf(format);
    const shapes = (await reader.read(source, readBeside, { name, camera })).map(dropNonFinite);
    if (shapes.length === 0 || shapes.some(({ positions }) => positions.length === 0)) {
      throw new ShapeprintError('too-few-points', 'it holds no valid points.');
    }
    return { format: format.name, shapes };
  } catch (error) {
    throw naming(name, error);
  }
}
