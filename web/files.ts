import { isPng } from '../src/formats/camera.ts';
import { attachBuffers, attachCameras, depthImages, lacksCamera, renamed } from './companions.ts';
import { unreadable } from './problems.ts';

export const pickedFiles = (list: FileList | null): File[] =>
  [...(list ?? [])].map((file) => renamed(file, file.webkitRelativePath || file.name));

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((done, fail) =>
      (entry as FileSystemFileEntry).file(done, () => fail(unreadable(entry.name))),
    );
    return [renamed(file, entry.fullPath.slice(1))];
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

/** In name order, and without what comes along with 3D files. A file that is given alone is always sent. */
export async function shapeFiles(files: File[], { extensions }: { extensions: string[] }): Promise<File[]> {
  if (files.length === 0) throw new Error('That holds no files.');
  const images = await depthImages(files);
  const used = new Set([...(await attachBuffers(files)), ...attachCameras(images, files)]);
  const shape = new RegExp(`\\.(${extensions.join('|')})(\\.gz)?$`, 'i');
  function isWanted(file: File): boolean {
    const { name } = file;
    if (!name.includes('/')) return files.length === 1 || images.has(file) || !/\.(mtl|png|jpe?g)$/i.test(name);
    return (isPng(name) ? images.has(file) : shape.test(name)) && !/\/(\.|__MACOSX\/)/.test(name);
  }
  const found = files.filter((file) => isWanted(file) && !used.has(file));
  if (found.length === 0) throw new Error('That holds no 3D files.');
  // Among a folder's models, an image with no camera is a texture.
  const usable = found.filter((file) => !(file.name.includes('/') && lacksCamera(file)));
  return (usable.length > 0 ? usable : found).sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function save(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href));
}
