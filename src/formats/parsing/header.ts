import { checkLimit } from '../limits.ts';
import { decodeText, readStart, type Source } from '../source.ts';
import { cutShort } from './faults.ts';

const USUAL_HEADER_BYTES = 256;

export interface Header {
  /** The words of each line, in small letters. */
  lines: string[][];
  /** Where the data starts. */
  end: number;
}

// A lone CR ends the last line only if it ends the others too: binary data may begin with the byte of an LF.
const lastLineWith = (keyword: string): RegExp =>
  new RegExp(`(^|\\r\\n|\\r|\\n)[ \\t]*${keyword}\\b[^\\r\\n]*(\\r\\n|\\r|\\n|$)`, 'i');
const lastLines = new Map<string, RegExp>();

/** Splitting at a character is several times faster than at a pattern. */
const wordsOf = (line: string): string[] => (/[^!-~ ]| {2}/.test(line) ? line.split(/\s+/) : line.split(' '));

/** Reads the text in front of a file's data, up to the end of the first line that starts with `lastKeyword`. */
export function readHeader(source: Source, lastKeyword: string): Header {
  const lastLine = lastLines.getOrInsertComputed(lastKeyword, lastLineWith);
  for (let length = USUAL_HEADER_BYTES; ; length *= 4) {
    const bytes = readStart(source, length);
    const whole = bytes.length === source.size;
    const match = lastLine.exec(latin1.decode(bytes));
    if (match && (whole || match.index + match[0].length < bytes.length)) {
      const end = match.index + match[0].length - (match[1] === '\r' && match[2] === '\r\n' ? 1 : 0);
      const lines = decodeText(bytes.subarray(0, end))
        .toLowerCase()
        .split(/[\r\n]+/);
      return { lines: lines.map((line) => wordsOf(line.trim())), end };
    }
    if (whole) throw cutShort(`the header has no ${lastKeyword} line`);
    checkLimit('headerBytes', length + 1, 'or more bytes of header');
  }
}

/** One character for each byte, so that places in the text are places in the file. */
const latin1 = new TextDecoder('latin1');
