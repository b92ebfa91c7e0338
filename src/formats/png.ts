// biome-ignore-all lint/correctness/noNodejsModules: only zlib unpacks up to a limit.
// A depth image: a 16-bit grey PNG, whose camera turns each pixel into a point.
import { inflateSync } from 'node:zlib';
import { decode, hasPngSignature } from 'fast-png';
import { ShapeprintError } from '../errors.ts';
import type { Shape } from '../geometry/shape.ts';
import { type Camera, type Context, camerasFor, sizeText } from './camera.ts';
import { checkLimit, checkUnpacked } from './limits.ts';
import { trusting } from './parsing/decoders.ts';
import { cutShort, malformed, unsupported } from './parsing/faults.ts';
import { decodeText, type ReadBeside, readBytes, readStart, type Source, viewOf } from './source.ts';

/** The signature, and the IHDR chunk that must follow it. */
const HEADER_BYTES = 33;
/** A chunk's length, type and checksum. */
const CHUNK_FRAME_BYTES = 12;
const COLOUR_TYPE = { grey: 0, greyAndAlpha: 4 };

function readHeader(source: Source) {
  if (!hasPngSignature(readStart(source, HEADER_BYTES))) throw malformed('it does not start as a PNG image does.');
  const view = viewOf(readBytes(source, 0, HEADER_BYTES));
  return { width: view.getUint32(16), height: view.getUint32(20), bits: view.getUint8(24), type: view.getUint8(25) };
}

/** What keeps an image from being a depth image, if anything. */
function faultOf({ bits, type }: ReturnType<typeof readHeader>): string | undefined {
  if (type === COLOUR_TYPE.greyAndAlpha) return 'has an alpha channel';
  if (type !== COLOUR_TYPE.grey) return 'is in colour';
  return bits === 16 ? undefined : `has ${bits}-bit pixels`;
}

export const holdsShapes = (source: Source, { name, camera }: Context): boolean =>
  camera !== undefined && !faultOf(readHeader(source)) && camerasFor(camera, name).length > 0;

function cameraOf({ name, camera }: Context, size: string): Camera {
  if (camera === undefined) {
    throw unsupported(
      'a depth image needs its camera. Give --camera an intrinsics file or fx,fy,cx,cy, ' +
        'or keep the image in a "depth" folder beside a BOP scene_camera.json.',
    );
  }
  const cameras = camerasFor(camera, name);
  const fitting = cameras.find((each) => (each.size ?? size) === size);
  if (fitting) return fitting;
  throw new ShapeprintError(
    'bad-option',
    cameras.length === 0
      ? 'its camera file lists images by the number in their name, and has no camera for this one.'
      : `it has ${size} pixels, but its camera file is for ${cameras.map((each) => each.size).join(' or ')}.`,
  );
}

/** The chunks that hold the pixels, and the one that ends the file. */
function pixelChunks(bytes: Uint8Array): { chunks: Uint8Array[]; end: Uint8Array } {
  const [view, chunks] = [viewOf(bytes), [] as Uint8Array[]];
  for (let at = HEADER_BYTES; at + CHUNK_FRAME_BYTES <= bytes.length; ) {
    const chunk = bytes.subarray(at, at + CHUNK_FRAME_BYTES + view.getUint32(at));
    const type = decodeText(chunk.subarray(4, 8));
    if (type === 'IEND') return { chunks, end: chunk };
    if (type === 'IDAT') checkLimit('parts', chunks.push(chunk), 'or more chunks');
    at += chunk.length;
  }
  throw cutShort('the file ends before its image does');
}

/** The decoder unpacks whatever it is given, so it gets the pixels alone, once they are known to fit the header. */
function readDepths(source: Source, width: number, height: number): Promise<ArrayLike<number>> {
  checkLimit('points', width * height, 'pixels');
  const leastBytes = (2 * width + 1) * height;
  checkUnpacked(leastBytes, source.size);
  const bytes = readBytes(source);
  const { chunks, end } = pixelChunks(bytes);
  return trusting('image', () => {
    // Each row starts with one more byte, and interlacing makes about twice as many rows.
    const maxOutputLength = leastBytes + height + 7;
    const rows = inflateSync(Buffer.concat(chunks.map((chunk) => chunk.subarray(8, -4))), { maxOutputLength });
    if (rows.length < leastBytes) throw malformed('it holds fewer pixels than its header promises.');
    return decode(Buffer.concat([bytes.subarray(0, HEADER_BYTES), ...chunks, end]), { checkCrc: true }).data;
  });
}

function pointsOf(depths: ArrayLike<number>, width: number, { fx, fy, cx, cy, step }: Camera): Float64Array {
  const positions = new Float64Array(3 * depths.length);
  for (let row = 0, i = 0; i < depths.length; row++) {
    for (let column = 0; column < width; column++, i++) {
      const z = depths[i] === 0 ? Number.NaN : depths[i] * step;
      positions[3 * i] = ((column - cx) * z) / fx;
      positions[3 * i + 1] = ((row - cy) * z) / fy;
      positions[3 * i + 2] = z;
    }
  }
  return positions;
}

export async function read(source: Source, _: ReadBeside, context: Context): Promise<Shape[]> {
  const header = readHeader(source);
  const fault = faultOf(header);
  if (fault)
    throw unsupported(`it ${fault}, and a depth image is 16-bit grey. Save the raw depth, not a picture of it.`);
  const { width, height } = header;
  const camera = cameraOf(context, sizeText(width, height));
  const positions = pointsOf(await readDepths(source, width, height), width, camera);
  return [{ positions, unit: 'millimeter', focalLength: Math.sqrt(camera.fx * camera.fy) }];
}
