import { unzipSync } from 'fflate';
import { checkLimit, checkUnpacked } from '../limits.ts';
import { readBytes, type Source } from '../source.ts';
import { trusting } from './decoders.ts';

/** The members of a ZIP archive whose names are `wanted`. */
export function unzip(source: Source, wanted: RegExp): Promise<Record<string, Uint8Array>> {
  let [members, unpacked] = [0, 0];
  return trusting('ZIP archive', () =>
    unzipSync(readBytes(source), {
      filter({ name, size, originalSize }) {
        checkLimit('parts', ++members, 'or more members');
        if (!wanted.test(name)) return false;
        unpacked += Math.max(size, originalSize);
        checkUnpacked(unpacked, source.size);
        return true;
      },
    }),
  );
}
