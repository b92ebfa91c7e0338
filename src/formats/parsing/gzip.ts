// biome-ignore-all lint/correctness/noNodejsModules: DecompressionStream stops after a file's first member.
import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { ShapeprintError } from '../../errors.ts';
import { checkUnpacked, LIMITS } from '../limits.ts';
import { memorySource, PIECE_BYTES, piecesOf, readBytes, type Source, viewOf } from '../source.ts';
import { cutShort, malformed } from './faults.ts';

/** No deflate stream does better. */
const BEST_RATIO = 1032;

const damaged = (): ShapeprintError => malformed('its gzip data is damaged.');

/** The contents of all of a file's members, which zeros may follow. */
export async function gunzip(source: Source): Promise<Source> {
  // The last four bytes give the size, unless the file is cut short or has several members: a hint only.
  const hint = viewOf(readBytes(source, source.size - 4, 4)).getUint32(0, true);
  let bytes = new Uint8Array(Math.min(hint, BEST_RATIO * source.size, LIMITS.unpackedBytes));
  let length = 0;
  const unpacker = createGunzip({ chunkSize: PIECE_BYTES });
  Readable.from(piecesOf(source))
    .on('error', (error) => unpacker.destroy(error))
    .pipe(unpacker);
  try {
    for await (const piece of unpacker as AsyncIterable<Uint8Array>) {
      const end = length + piece.length;
      checkUnpacked(end, unpacker.bytesWritten);
      if (end > bytes.length) {
        const wider = new Uint8Array(Math.min(2 * end, LIMITS.unpackedBytes));
        wider.set(bytes.subarray(0, length));
        bytes = wider;
      }
      bytes.set(piece, length);
      length = end;
    }
  } catch (error) {
    if (error instanceof ShapeprintError) throw error;
    throw (error as { code?: string }).code === 'Z_BUF_ERROR' ? cutShort('its gzip data ends early') : damaged();
  }
  // zlib stops at the first zero after a member, which may be a hole in the file and not its padding.
  if (piecesOf(source, unpacker.bytesWritten).some((piece) => piece.some(Boolean))) throw damaged();
  return memorySource(bytes.subarray(0, length));
}
