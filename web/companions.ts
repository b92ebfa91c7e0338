// The files that go with a 3D file: a glTF file's buffers, and a depth image's camera.
import { isPng, sceneCameraOf } from '../src/formats/camera.ts';

type Companion = [field: 'beside' | 'camera', file: File];

const companions = new WeakMap<File, Companion[]>();

/** What follows a file in a request. A buffer is named by its path from the file. */
export const companionsOf = (file: File): Companion[] => companions.get(file) ?? [];

export const bytesOf = (files: File[]): number =>
  files
    .flatMap((file) => [file, ...companionsOf(file).map(([, other]) => other)])
    .reduce((sum, { size }) => sum + size, 0);

/** The server takes a name with slashes for a path below a folder. */
export function renamed(file: File, path: string): File {
  const copy = new File([file], path);
  companions.set(copy, companionsOf(file));
  return copy;
}

const folderOf = ({ name }: File): string => name.slice(0, name.lastIndexOf('/') + 1);

/** The server says what is wrong with a glTF file that cannot be parsed. */
const buffersOf = (file: File): Promise<string[]> =>
  file
    .text()
    .then((text) => JSON.parse(text).buffers.map(({ uri = '' }) => uri.replace(/(%[\da-f]{2})+/gi, decodeURIComponent)))
    .catch(() => []);

/** Gives each glTF file its buffers, and returns those. */
export async function attachBuffers(files: File[]): Promise<File[]> {
  const byName = new Map(files.map((file) => [file.name.normalize(), file]));
  const used: File[] = [];
  for (const file of files.filter(({ name }) => /\.gltf$/i.test(name))) {
    for (const uri of new Set(await buffersOf(file))) {
      const path = uri.replaceAll('\\', '/').replace(/^\.\//, '');
      const buffer = byName.get((folderOf(file) + path).normalize());
      if (!buffer) continue;
      companions.set(file, [...companionsOf(file), ['beside', renamed(buffer, path)]]);
      used.push(buffer);
    }
  }
  return used;
}

/** Where a PNG's header has its bits a pixel and its colour type, and those of 16-bit grey. */
const DEPTH = { at: 24, bytes: '16,0' };

export async function depthImages(files: File[]): Promise<Set<File>> {
  const images = new Set<File>();
  for (const file of files.filter(({ name }) => isPng(name))) {
    const bytes = await file
      .slice(DEPTH.at, DEPTH.at + 2)
      .bytes()
      .then(String, () => DEPTH.bytes);
    if (bytes === DEPTH.bytes) images.add(file);
  }
  return images;
}

/** BOP and Open3D write JSON. The RealSense Viewer also writes a CSV file for each frame. */
export const mayBeCamera = ({ name }: File): boolean => /(\.json|metadata\.csv)$/i.test(name);

export const lacksCamera = (file: File): boolean => isPng(file.name) && companionsOf(file).length === 0;

export function withCamera(image: File, camera: File): File {
  const copy = renamed(image, image.name);
  companions.set(copy, [['camera', camera]]);
  return copy;
}

/** Gives each depth image its BOP scene's camera, or the one in its own folder if no other could be meant. */
export function attachCameras(images: Set<File>, files: File[]): File[] {
  const cameras = images.size > 0 ? files.filter(mayBeCamera) : [];
  const byFolder = Map.groupBy(cameras, folderOf);
  const byName = new Map(cameras.map((file) => [file.name, file]));
  for (const image of images) {
    const near = byFolder.get(folderOf(image)) ?? [];
    const stem = image.name.replace(/\.png$/i, '');
    const camera =
      byName.get(sceneCameraOf(image.name) ?? '') ??
      byName.get(`${stem}.json`) ??
      byName.get(`${stem}_metadata.csv`) ??
      [near, near.filter(({ name }) => /(camera|intrinsic|calib)[^/]*$/i.test(name))].find(
        ({ length }) => length === 1,
      )?.[0];
    if (camera) companions.set(image, [['camera', camera]]);
  }
  return cameras;
}
