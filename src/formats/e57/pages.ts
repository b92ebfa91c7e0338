// An E57 file is cut into pages that each end in a checksum. Its offsets count those bytes, and its lengths do not.
import { WINDOW_BYTES } from '../parsing/binary.ts';
import { malformed } from '../parsing/faults.ts';
import { readBytes, type Source, viewOf } from '../source.ts';

export const PAGE_BYTES = 1024;
const DATA_BYTES = PAGE_BYTES - 4;
const CASTAGNOLI = 0x82f63b78;

/** Four tables, so that CRC-32C takes four bytes at a step. */
const CRC = new Int32Array(4 * 256).map((_, i) => {
  let crc = i % 256;
  for (let bit = 0; bit < 8 * (1 + (i >> 8)); bit++) crc = (crc >>> 1) ^ (crc & 1 ? CASTAGNOLI : 0);
  return crc;
});

function isSound(pages: DataView, start: number): boolean {
  let crc = -1;
  for (let at = start; at < start + DATA_BYTES; at += 4) {
    crc ^= pages.getInt32(at, true);
    crc = CRC[768 + (crc & 255)] ^ CRC[512 + ((crc >> 8) & 255)] ^ CRC[256 + ((crc >> 16) & 255)] ^ CRC[crc >>> 24];
  }
  return ~crc === pages.getInt32(start + DATA_BYTES);
}

/** Where an offset of the file lies in `withoutChecksums`. */
export const logicalOffset = (physical: number): number => physical - 4 * Math.floor(physical / PAGE_BYTES);

/** The file's data, each page of which is checked when it is read. */
export function withoutChecksums(file: Source): Source {
  const copyTo = (target: Uint8Array, start: number): void => {
    for (let done = 0; done < target.length; ) {
      const first = Math.floor((start + done) / DATA_BYTES);
      const count = Math.min(Math.ceil((start + target.length) / DATA_BYTES) - first, WINDOW_BYTES / PAGE_BYTES);
      const pages = readBytes(file, first * PAGE_BYTES, count * PAGE_BYTES);
      const view = viewOf(pages);
      for (let at = 0; at < pages.length; at += PAGE_BYTES) {
        if (!isSound(view, at)) throw malformed('a page does not agree with its checksum: the file is damaged.');
        const skipped = (start + done) % DATA_BYTES;
        const length = Math.min(DATA_BYTES - skipped, target.length - done);
        target.set(pages.subarray(at + skipped, at + skipped + length), done);
        done += length;
      }
    }
  };
  return { size: Math.floor(file.size / PAGE_BYTES) * DATA_BYTES, copyTo };
}
