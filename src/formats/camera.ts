// The cameras of depth images: four numbers, or the files that BOP, Open3D and RealSense write.
import { ShapeprintError } from '../errors.ts';
import { checkLimit } from './limits.ts';
import { decodeText } from './source.ts';

/** `fx,fy,cx,cy` in pixels, as text or a list, or the bytes of an intrinsics file. */
export type CameraSource = string | readonly number[] | Uint8Array;

/** What a reader is told about a file besides its bytes. */
export interface Context {
  name: string;
  camera?: CameraSource;
}

/** A pinhole camera, in pixels. The middle of the first pixel is at (0, 0). */
export interface Camera {
  fx: number;
  fy: number;
  cx: number;
  cy: number;
  /** The millimetres that a pixel's value 1 stands for. */
  step: number;
  /** Of its images, where a file says so. */
  size?: string;
}

type Fields = Record<string, unknown>;

/** The cameras of a file, by the number of the image, or else one for each size of image. */
type Cameras = Map<number, Camera> | Camera[];

const BOP_IMAGE = /(^|[\\/])depth(_\w+)?[\\/]\d+\.png(\.gz)?$/i;

export const isPng = (name: string): boolean => /\.png(\.gz)?$/i.test(name);

/** Where a BOP scene keeps the camera of this image, if the path is that of a BOP depth image. */
export const sceneCameraOf = (path: string): string | undefined =>
  BOP_IMAGE.test(path) ? path.replace(BOP_IMAGE, '$1scene_camera$2.json') : undefined;

/** Whether a file is, by its name alone, a picture that no camera goes with. */
export const isMerePicture = (path: string, camera: unknown): boolean =>
  camera === undefined && isPng(path) && !sceneCameraOf(path);

export const sizeText = (width: number, height: number): string => `${width} × ${height}`;

const isSound = ({ fx, fy, cx, cy, step }: Camera): boolean =>
  [fx, fy, cx, cy, step].every(Number.isFinite) && fx > 0 && fy > 0 && step > 0;

/** Unlike `Number`, this makes no zero of null or of empty text. */
const numberIn = (value: unknown): number =>
  typeof value === 'number' || (typeof value === 'string' && value.trim()) ? Number(value) : Number.NaN;

function fromNumbers(given: string | readonly number[]): Camera {
  const numbers = (typeof given === 'string' ? given.split(',') : [given].flat()).map(numberIn);
  const [fx, fy, cx, cy] = numbers;
  const camera = { fx, fy, cx, cy, step: 1 };
  if (numbers.length === 4 && isSound(camera)) return camera;
  throw new ShapeprintError('bad-option', 'the camera needs four numbers, fx,fy,cx,cy, with fx and fy above 0.');
}

/**
 * `depth_scale` is metres a step to RealSense, millimetres a step to BOP and steps a metre to Open3D, and people mix
 * their layouts. For steps from 0.01 mm up to 10 mm, the three ranges do not meet.
 */
function stepOf(scale: number): number {
  if (scale < 0.01) return 1000 * scale;
  return scale < 100 ? scale : 1000 / scale;
}

/** BOP lists a matrix by rows and Open3D by columns. Either way, the entry across the diagonal from cx or cy is 0. */
function fromMatrix(matrix: unknown) {
  const k = [matrix].flat(2).map(numberIn);
  return { fx: k.length === 9 && k[8] === 1 ? k[0] : Number.NaN, fy: k[4], cx: k[2] + k[6], cy: k[5] + k[7] };
}

function fromFields(fields: Fields): Camera {
  const { fx, fy, ppx, ppy, cx = ppx, cy = ppy, cam_K, intrinsic_matrix: matrix = cam_K, depth_scale = 1 } = fields;
  const [width, height, scale] = [fields.width, fields.height, depth_scale].map(numberIn);
  return {
    ...(matrix ? fromMatrix(matrix) : { fx: numberIn(fx), fy: numberIn(fy), cx: numberIn(cx), cy: numberIn(cy) }),
    step: cam_K ? scale : stepOf(scale),
    ...(width > 0 && height > 0 && { size: sizeText(width, height) }),
  };
}

/** The `name,value` lines that the RealSense Viewer saves beside a frame. */
function frameNotes(text: string): Fields {
  const notes = Object.fromEntries(text.split(/\r?\n/).map((line) => line.toLowerCase().split(',', 2)));
  return { ...notes, width: notes['resolution x'], height: notes['resolution y'] };
}

function fieldsIn(text: string): Fields {
  try {
    return Object(JSON.parse(text));
  } catch {
    return frameNotes(text);
  }
}

/** The RealSense Viewer's calibration has names such as `rectified.2.fx`, with one number for each size of image. */
function rectifiedModes(fields: Fields): Fields[] {
  const modes = new Map<string, Fields>();
  for (const [key, value] of Object.entries(fields)) {
    const [, mode, name] = /^rectified\.(\d+)\.(\w+)$/.exec(key) ?? [];
    if (mode) modes.getOrInsert(mode, {})[name] = value;
  }
  return [...modes.values()].filter(({ width }) => numberIn(width) > 0);
}

function parseCameras(text: string): Cameras {
  const fields = fieldsIn(text);
  const cameras = [fields, Object(fields.intrinsic), ...rectifiedModes(fields)].map(fromFields).filter(isSound);
  if (cameras.length > 0) return cameras;
  const frames = Object.entries(fields)
    .filter(([key]) => /^\d+$/.test(key))
    .map(([key, frame]) => [Number(key), fromFields(Object(frame))] as const);
  if (frames.length > 0 && frames.every(([, camera]) => isSound(camera))) return new Map(frames);
  throw new ShapeprintError(
    'malformed',
    'the camera file is damaged, or holds no intrinsics as BOP, Open3D or RealSense write them.',
  );
}

/** One file serves the thousands of images of a scene, which are read one after another. */
let lastFile: { text: string; cameras: Cameras } | undefined;

/** Throws unless the source holds a camera. */
export function camerasIn(source: CameraSource): Cameras {
  if (!(source instanceof Uint8Array)) return [fromNumbers(source)];
  checkLimit('documentBytes', source.length, 'bytes in its camera file');
  const text = decodeText(source);
  if (lastFile?.text !== text) lastFile = { text, cameras: parseCameras(text) };
  return lastFile.cameras;
}

/** The cameras that may have taken the image of this name: none, if a scene's file does not list its number. */
export function camerasFor(source: CameraSource, name: string): Camera[] {
  const cameras = camerasIn(source);
  if (Array.isArray(cameras)) return cameras;
  const digits = /(?:^|[\\/])(\d+)\.png(?:\.gz)?$/i.exec(name)?.[1];
  if (!digits) return cameras.size === 1 ? [...cameras.values()] : [];
  const camera = cameras.get(Number(digits));
  return camera ? [camera] : [];
}
