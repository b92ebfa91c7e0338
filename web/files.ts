import type { Status } from './api.ts';

/** The server takes a name with slashes for a path below a folder. */
const withPath = (file: File, path: string): File => new File([file], path);

export const pickedFiles = (list: FileList | null): File[] =>
  [...(list ?? [])].map((file) => withPath(file, file.webkitRelativePath || file.name));

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail));
    return [withPath(file, entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: File[][] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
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

/** In name order, and without what a folder holds besides 3D files, which need not be sent. */
export function shapeFiles(files: File[], { extensions }: Status): File[] {
  // The page sends no camera, so a folder's PNGs are only pictures.
  const sent = extensions.filter((extension) => extension !== 'png');
  const pattern = new RegExp(`^[^/]*$|\\.(${sent.join('|')})(\\.gz)?$`, 'i');
  return files.filter(({ name }) => pattern.test(name)).sort((a, b) => (a.name < b.name ? -1 : 1));
}
