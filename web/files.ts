import { unreadable } from './problems.ts';

/** The server takes a name with slashes for a path below a folder. */
const withPath = (file: File, path: string): File => new File([file], path);

export const pickedFiles = (list: FileList | null): File[] =>
  [...(list ?? [])].map((file) => withPath(file, file.webkitRelativePath || file.name));

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((done, fail) =>
      (entry as FileSystemFileEntry).file(done, () => fail(unreadable(entry.name))),
    );
    return [withPath(file, entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: File[][] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((done, fail) =>
      reader.readEntries(done, () => fail(unreadable(entry.name))),
    );
    if (entries.length === 0) return found.flat();
    found.push(...(await Promise.all(entries.map(filesUnder))));
  }
}

export async function droppedFiles({ items }: DataTransfer): Promise<File[]> {
  const found = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(found)).flat();
}

const companions = new WeakMap<File, File[]>();

/** The files that were given with this one, and that it refers to, named by their paths from it. */
export const besideOf = (file: File): File[] => companions.get(file) ?? [];

/** The server says what is wrong with a glTF file that cannot be parsed. */
const buffersOf = (file: File): Promise<string[]> =>
  file
    .text()
    .then((text) => JSON.parse(text).buffers.map(({ uri = '' }) => uri.replace(/(%[\da-f]{2})+/gi, decodeURIComponent)))
    .catch(() => []);

/** Gives each glTF file its buffers, and returns those. */
async function attachBuffers(files: File[]): Promise<Set<File>> {
  const byName = new Map(files.map((file) => [file.name.normalize(), file]));
  const used = new Set<File>();
  for (const file of files.filter(({ name }) => /\.gltf$/i.test(name))) {
    const folder = file.name.slice(0, file.name.lastIndexOf('/') + 1);
    for (const uri of new Set(await buffersOf(file))) {
      const path = uri.replaceAll('\\', '/').replace(/^\.\//, '');
      const buffer = byName.get((folder + path).normalize());
      if (!buffer) continue;
      companions.set(file, [...besideOf(file), withPath(buffer, path)]);
      used.add(buffer);
    }
  }
  return used;
}

/** In name order, and without what comes along with 3D files. A file that is given alone is always sent. */
export async function shapeFiles(files: File[], { extensions }: { extensions: string[] }): Promise<File[]> {
  if (files.length === 0) throw new Error('That holds no files.');
  const buffers = await attachBuffers(files);
  // The page sends no camera, so a folder's PNGs are only pictures.
  const shape = new RegExp(`\\.(${extensions.filter((each) => each !== 'png').join('|')})(\\.gz)?$`, 'i');
  const isWanted = ({ name }: File): boolean =>
    name.includes('/')
      ? shape.test(name) && !/\/(\.|__MACOSX\/)/.test(name)
      : files.length === 1 || !/\.(mtl|png|jpe?g)$/i.test(name);
  const found = files.filter((file) => isWanted(file) && !buffers.has(file));
  if (found.length === 0) throw new Error('That holds no 3D files.');
  return found.sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function save(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href));
}

export function renamed(file: File, path: string): File {
  const copy = withPath(file, path);
  companions.set(copy, besideOf(file));
  return copy;
}
