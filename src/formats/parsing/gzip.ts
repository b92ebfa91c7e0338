import { ShapeprintError } from '../../errors.js';
import { checkUnpacked, LIMITS } from '../limits.js';
import { memorySource, readBytes, type Source, viewOf } from '../source.js';
import { cutShort, malformed } from './faults.js';

/** No deflate stream does better. */
const BEST_RATIO = 1032;

/** Small, so that the unpacker is never far behind what it has been given. */
const PIECE_BYTES = 2 ** 16;

export async function gunzip(source: Source): Promise<Source> {
  // The last four bytes give the size, unless the file is cut short or has several members: a hint only.
  const hint = viewOf(readBytes(source, source.size - 4, 4)).getUint32(0, true);
  let bytes = new Uint8Array(Math.min(hint, BEST_RATIO * source.size, LIMITS.unpackedBytes));
  let length = 0;
  let fed = 0;
  const { readable, writable } = new DecompressionStream('gzip');
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  const feed = async (): Promise<void> => {
    while (fed < source.size) {
      const piece = readBytes(source, fed, Math.min(PIECE_BYTES, source.size - fed));
      fed += piece.length;
      await writer.write(piece as BufferSource);
    }
    await writer.close();
  };
  // Whatever stops the feeding reaches the loop below through the stream.
  feed().catch((error) => writer.abort(error).catch(() => {}));
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      const end = length + piece.value.length;
      checkUnpacked(end, fed);
      if (end > bytes.length) {
        const wider = new Uint8Array(Math.min(2 * end, LIMITS.unpackedBytes));
        wider.set(bytes.subarray(0, length));
        bytes = wider;
      }
      bytes.set(piece.value, length);
      length = end;
    }
  } catch (error) {
    if (error instanceof ShapeprintError) {
      await reader.cancel().catch(() => {});
      throw error;
    }
    const cut = (error as { code?: string }).code === 'Z_BUF_ERROR';
    throw cut ? cutShort('its gzip data ends early') : malformed('its gzip data is damaged.');
  }
  return memorySource(bytes.subarray(0, length));
}
