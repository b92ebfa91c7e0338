import { ShapeprintError } from '../../errors.js';
import { checkUnpacked, LIMITS } from '../limits.js';
import { memorySource, readBytes, type Source, viewOf } from '../source.js';
import { WINDOW_BYTES } from './binary.js';
import { cutShort, malformed } from './faults.js';

/** No deflate stream does better. */
const BEST_RATIO = 1032;

function streamOf(source: Source): ReadableStream<BufferSource> {
  let offset = 0;
  return new ReadableStream({
    pull(controller) {
      const length = Math.min(WINDOW_BYTES, source.size - offset);
      controller.enqueue(readBytes(source, offset, length) as BufferSource);
      offset += length;
      if (offset === source.size) controller.close();
    },
  });
}

export async function gunzip(source: Source): Promise<Source> {
  // The last four bytes give the size, unless the file is cut short or has several members: a hint only.
  const hint = viewOf(readBytes(source, source.size - 4, 4)).getUint32(0, true);
  let bytes = new Uint8Array(Math.min(hint, BEST_RATIO * source.size, LIMITS.unpackedBytes));
  let length = 0;
  const reader = streamOf(source).pipeThrough(new DecompressionStream('gzip')).getReader();
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      const end = length + piece.value.length;
      checkUnpacked(end, source.size);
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
      await reader.cancel();
      throw error;
    }
    const cut = (error as { code?: string }).code === 'Z_BUF_ERROR';
    throw cut ? cutShort('its gzip data ends early') : malformed('its gzip data is damaged.');
  }
  return memorySource(bytes.subarray(0, length));
}
