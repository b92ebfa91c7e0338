import { posix } from 'node:path';
import { ShapeprintError } from '../errors.ts';
import { isMeantAsShape, parseShapes } from '../formats/index.ts';
import { isHidden, memorySource } from '../formats/source.ts';
import type { Shape } from '../geometry/shape.ts';
import { type Failure, failure, isFailure, orThrow } from '../results.ts';

/** A file of a request. Its name gives the format and appears in results; nothing is ever opened by it. */
export interface Upload {
  name: string;
  bytes: Uint8Array;
  /** For a depth image: `fx,fy,cx,cy`, or an intrinsics file. */
  camera?: string | Uint8Array;
  /** The files that it refers to, such as a glTF file's buffers, by their paths from it. */
  beside?: Map<string, Uint8Array>;
}

export interface Named {
  file: string;
  shape: Shape;
  /** From 0, if the file holds several. */
  place?: number;
}

export const parseUpload = ({ name, bytes, camera, beside }: Upload) =>
  parseShapes(bytes, name, { camera, readBeside: (path) => beside?.get(posix.normalize(path).normalize()) });

export async function shapeIn(upload: Upload): Promise<Shape> {
  const { shapes } = await parseUpload(upload);
  if (shapes.length === 1) return shapes[0];
  throw new ShapeprintError('unsupported', `${upload.name}: it holds ${shapes.length} shapes, and one is needed here.`);
}

/** Every shape of every file. A name with a slash came from a folder, where other files are passed over. */
export async function shapesIn(uploads: Upload[]): Promise<(Named | Failure)[]> {
  const read: (Named | Failure)[][] = [];
  for (const upload of uploads) {
    const { name, bytes, camera } = upload;
    const [, ...below] = name.split('/');
    if (below.some(isHidden)) continue;
    if (below.length > 0 && !(await isMeantAsShape(name, (look) => look(memorySource(bytes)), camera))) continue;
    try {
      const { shapes } = await parseUpload(upload);
      read.push(shapes.map((shape, place) => ({ file: name, shape, ...(shapes.length > 1 && { place }) })));
    } catch (thrown) {
      read.push([failure(name, thrown)]);
    }
  }
  return read.flat();
}

/** The library calls shapes in memory `#0`, `#1` and so on. This puts the names of their files back. */
const withNames = (text: string, names: string[]): string =>
  text.replace(/^#(\d+)/, (_, place) => names[Number(place)]);

export function named<Result extends { file: string }>(result: Result | Failure, names: string[]): Result | Failure {
  const file = withNames(result.file, names);
  if (!isFailure(result)) return { ...result, file };
  return { file, error: { ...result.error, message: withNames(result.error.message, names) } };
}

/** Runs a library function on the one shape of an upload. */
export async function overShape<Result extends { file: string }>(
  upload: Upload,
  call: (shape: Shape) => PromiseLike<(Result | Failure)[]>,
): Promise<Result> {
  const [result] = await call(await shapeIn(upload));
  return orThrow(named(result, [upload.name]));
}
