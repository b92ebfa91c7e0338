import { checkLimit } from './limits.ts';
import { cutShort } from './parsing/faults.ts';

/** Bytes that readers take piece by piece, so that a large file need not sit in memory beside its shape. */
export interface Source {
  readonly size: number;
  /** Fills `target` with the bytes from `start` on. The range lies within the source. */
  copyTo(target: Uint8Array, start: number): void;
  /** Everything, where it is in memory already. */
  readonly bytes?: Uint8Array;
  /** Gives memory that has not been cleared, where the platform has that. */
  readonly allocate?: (bytes: number) => ArrayBuffer;
}

/** Memory for what a reader will fill completely. Clearing it costs as much as reading the file into it. */
export const roomFor = (source: Source, bytes: number): ArrayBuffer =>
  source.allocate?.(bytes) ?? new ArrayBuffer(bytes);

export const memorySource = (bytes: Uint8Array): Source => ({
  size: bytes.length,
  copyTo: (target, start) => target.set(bytes.subarray(start, start + target.length)),
  bytes,
});

/** A range of the source, which the caller must not change. */
export function readBytes(source: Source, start = 0, length = source.size - start): Uint8Array {
  if (length < 0 || start + length > source.size) throw cutShort('the file ends before its data does');
  if (source.bytes) return source.bytes.subarray(start, start + length);
  checkLimit('unpackedBytes', length, 'bytes to read at once');
  const bytes = new Uint8Array(roomFor(source, length));
  source.copyTo(bytes, start);
  return bytes;
}

export const PIECE_BYTES = 2 ** 16;

export function* piecesOf(source: Source, start = 0): Generator<Uint8Array> {
  for (let at = start; at < source.size; at += PIECE_BYTES) {
    yield readBytes(source, at, Math.min(PIECE_BYTES, source.size - at));
  }
}

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

const utf8 = new TextDecoder();

export const decodeText = (bytes: Uint8Array): string => utf8.decode(bytes);

export const withoutByteOrderMark = (bytes: Uint8Array): Uint8Array =>
  bytes.subarray(bytes.subarray(0, 3).toHex() === 'efbbbf' ? 3 : 0);

/** The start of the source, or all of a shorter one. */
export const readStart = (source: Source, length: number): Uint8Array =>
  readBytes(source, 0, Math.min(length, source.size));

/** Gives a file that lies in the folder of the one being read, or below it; undefined if there is none. */
export type ReadBeside = (relativePath: string) => Uint8Array | undefined;

/** Where macOS keeps the companions of an archive's files, and Windows a drive's deleted files and restore points. */
const SYSTEM_FOLDER = /^(__MACOSX|\$RECYCLE\.BIN|System Volume Information)$/i;

export const isHidden = (name: string): boolean => name.startsWith('.') || SYSTEM_FOLDER.test(name);
