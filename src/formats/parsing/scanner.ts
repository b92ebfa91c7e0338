import type { ShapeprintError } from '../../errors.ts';
import { type PlainReader, readPlain } from '../../kernels/text.ts';
import { checkLimit, formatCount } from '../limits.ts';
import { decodeText, type Source } from '../source.ts';
import { WINDOW_BYTES } from './binary.ts';
import { cutShort, malformed, quote } from './faults.ts';

const TAB = 9;
const LF = 10;
const CR = 13;
const SPACE = 32;
const HASH = 35;
const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const LOWER_E = 101;
/** Setting this bit turns an ASCII capital into its small letter. */
export const LOWER_CASE = 32;

/** Integer arithmetic is the fastest, and holds this many digits. */
const INT32_DIGITS = 9;
/** Longer numbers are left to the engine. Past 15 digits, ours may differ from its in float64's last bits. */
const MOST_DIGITS = 30;
/** Float64 holds these exactly. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** How C libraries print values that are not finite, Microsoft's included. */
const NOT_FINITE = /^[+-]?(nan(\(\w*\))?|inf(inity)?|1[.,]#(q?nan|ind|inf)\d*)$/i;
/** Fortran writes its exponents with a D. */
const DECIMAL = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)([ed][+-]?\d+)?$/i;

/** The number that `text` spells, with a decimal point or comma; NaN for a stated gap; undefined for anything else. */
export function parseNumber(text: string): number | undefined {
  if (DECIMAL.test(text)) return Number(text.replace(',', '.').replace(/d/i, 'e'));
  return NOT_FINITE.test(text) ? Number.NaN : undefined;
}

/** The digits from `start` to `end` as one integer, without their decimal mark. */
function longMantissa(bytes: Uint8Array, start: number, end: number): number {
  let mantissa = 0;
  for (let at = start; at < end; at++) if (bytes[at] >= ZERO) mantissa = mantissa * 10 + (bytes[at] - ZERO);
  return mantissa;
}

/** A table for `skipTo`. */
export const stopsAt = (characters: string): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(characters.includes(String.fromCharCode(byte))));

export const isLineEnd = (byte: number): boolean => byte === LF || byte === CR;

/**
 * Reads text as bytes, through a window that always holds whole lines. A line ends in LF, CRLF or CR, and the last
 * line is given an end if it has none, so that no loop within a line needs to check its bounds.
 */
export class Scanner {
  bytes: Uint8Array;
  at = 0;
  /** The end of the window's last whole line. */
  private end = 0;
  private filled = 0;
  /** Where the window starts in the source. */
  private start: number;
  /** The mark that `tryNumber` accepts. */
  decimalMark = POINT;
  /** What `tryNumber` last read. */
  value = 0.5;

  /** Whether the window has yet to be offered to `readPlain`. Once is enough, since the kernel gets a copy of it. */
  isFresh = false;

  readonly source: Source;

  constructor(source: Source, start = 0) {
    this.source = source;
    this.start = start;
    this.bytes = new Uint8Array(Math.min(source.size - start, WINDOW_BYTES) + 1);
    this.slide();
    if (start === 0 && this.bytes[0] === 0xef && this.bytes[1] === 0xbb && this.bytes[2] === 0xbf) this.at = 3;
  }

  /** The place in the source. */
  get offset(): number {
    return Math.min(this.start + this.at, this.source.size);
  }

  private slide(): boolean {
    this.bytes.copyWithin(0, this.end, this.filled);
    this.start += this.end;
    this.filled -= this.end;
    this.at = 0;
    this.end = 0;
    while (this.end === 0) {
      const left = this.source.size - this.start - this.filled;
      if (left <= 0 && this.filled === 0) return false;
      if (this.filled === this.bytes.length - 1) this.widen();
      const length = Math.min(left, this.bytes.length - 1 - this.filled);
      this.source.copyTo(this.bytes.subarray(this.filled, this.filled + length), this.start + this.filled);
      this.filled += length;
      if (length === left) this.bytes[this.filled++] = LF;
      this.end = this.filled;
      while (this.end > 0 && !isLineEnd(this.bytes[this.end - 1])) this.end--;
    }
    this.isFresh = this.end <= 2 * WINDOW_BYTES;
    return true;
  }

  /** Lets a kernel read on through the window, as far as its lines are plain. `take` must copy their points. */
  readPlain(read: PlainReader, take: (points: Float64Array) => void): void {
    this.isFresh = false;
    readPlain(this.bytes.subarray(this.at, this.end), read, (points, bytes) => {
      this.at += bytes;
      take(points);
    });
  }

  private widen(): void {
    checkLimit('lineBytes', this.filled + 1, 'or more bytes on one line');
    const wider = new Uint8Array(2 * this.filled + 1);
    wider.set(this.bytes);
    this.bytes = wider;
  }

  /** Moves to the start of the next line that is not empty; false at the end of the source. */
  nextLine(): boolean {
    do {
      const { bytes, end } = this;
      let at = this.at;
      while (at < end && isLineEnd(bytes[at])) at++;
      this.at = at;
      if (at < end) return true;
    } while (this.slide());
    return false;
  }

  /** Moves to the next word, over line ends and `#` comments; false at the end of the source. */
  nextWord(): boolean {
    do {
      const { bytes, end } = this;
      let at = this.at;
      while (at < end) {
        const byte = bytes[at];
        if (byte <= SPACE) at++;
        else if (byte === HASH) while (!isLineEnd(bytes[at])) at++;
        else {
          this.at = at;
          return true;
        }
      }
    } while (this.slide());
    return false;
  }

  /** Moves to the next byte that `stops` marks; false at the end of the source. */
  skipTo(stops: Uint8Array): boolean {
    do {
      const { bytes, end } = this;
      let at = this.at;
      while (at < end && stops[bytes[at]] === 0) at++;
      this.at = at;
      if (at < end) return true;
    } while (this.slide());
    return false;
  }

  /** Moves over spaces and tabs, and gives the byte after them. */
  skipBlanks(): number {
    const { bytes } = this;
    let at = this.at;
    let byte = bytes[at];
    while (byte === SPACE || byte === TAB) byte = bytes[++at];
    this.at = at;
    return byte;
  }

  skipWord(): void {
    const { bytes } = this;
    let at = this.at;
    while (bytes[at] > SPACE) at++;
    this.at = at;
  }

  /** Moves to the end of the line. */
  skipLine(): void {
    const { bytes } = this;
    let at = this.at;
    for (let byte = bytes[at]; byte > CR || !isLineEnd(byte); ) byte = bytes[++at];
    this.at = at;
  }

  word(): string {
    const from = this.at;
    this.skipWord();
    return decodeText(this.bytes.subarray(from, this.at));
  }

  /** The rest of the line. */
  line(): string {
    const from = this.at;
    this.skipLine();
    return decodeText(this.bytes.subarray(from, this.at));
  }

  /** Reads a plain decimal number into `value` and stops on the byte after it; false, without moving, if none is here. */
  tryNumber(): boolean {
    const { bytes } = this;
    let at = this.at;
    let byte = bytes[at];
    const negative = byte === MINUS;
    if (negative || byte === PLUS) byte = bytes[++at];
    const first = at;
    let whole = 0;
    for (; (byte - ZERO) >>> 0 < 10; byte = bytes[++at]) whole = (Math.imul(whole, 10) + byte - ZERO) | 0;
    const wholeDigits = at - first;
    let fraction = 0;
    let decimals = 0;
    if (byte === this.decimalMark) {
      const mark = at;
      for (byte = bytes[++at]; (byte - ZERO) >>> 0 < 10; byte = bytes[++at]) {
        fraction = (Math.imul(fraction, 10) + byte - ZERO) | 0;
      }
      decimals = at - mark - 1;
    }
    const digits = wholeDigits + decimals;
    const short = wholeDigits <= INT32_DIGITS && decimals <= INT32_DIGITS;
    let mantissa = short ? whole * POWERS_OF_TEN[decimals] + fraction : longMantissa(bytes, first, at);
    let exponent = 0 - decimals;
    if (digits === 0) return false;
    if ((byte | LOWER_CASE) === LOWER_E) {
      byte = bytes[++at];
      const sign = byte === MINUS ? -1 : 1;
      if (byte === MINUS || byte === PLUS) byte = bytes[++at];
      const from = at;
      let power = 0;
      for (; (byte - ZERO) >>> 0 < 10; byte = bytes[++at]) power = power * 10 + (byte - ZERO);
      if (at === from) return false;
      exponent += sign * power;
    }
    if (digits > MOST_DIGITS || exponent < -22 || exponent > 22) {
      mantissa = parseNumber(decodeText(bytes.subarray(first, at))) as number;
    } else mantissa = exponent < 0 ? mantissa / POWERS_OF_TEN[-exponent] : mantissa * POWERS_OF_TEN[exponent];
    this.value = negative ? -mantissa : mantissa;
    this.at = at;
    return true;
  }

  /** The number that is the word here. */
  number(): number {
    const from = this.at;
    if (this.tryNumber() && this.bytes[this.at] <= SPACE) return this.value;
    this.at = from;
    return this.unusualNumber();
  }

  private unusualNumber(): number {
    const from = this.at;
    const word = this.word();
    const value = parseNumber(word) ?? parseNumber(word.split('#')[0]);
    if (value === undefined) throw this.fault(word ? `${quote(word)} is not a number` : 'a number is missing');
    if (!Number.isNaN(value) && word.includes('#')) this.at = from + word.indexOf('#');
    return value;
  }

  /** The next number, by a shorter way where it is a small whole one on this line, as counts and indices are. */
  nextIndex(): number {
    const { bytes } = this;
    const first = bytes[this.at] === SPACE ? this.at + 1 : this.at;
    let at = first;
    let byte = bytes[at];
    let index = 0;
    for (; (byte - ZERO) >>> 0 < 10; byte = bytes[++at]) index = (Math.imul(index, 10) + byte - ZERO) | 0;
    if (byte > SPACE || at === first || at - first > INT32_DIGITS) return this.nextNumber();
    this.at = at;
    return index;
  }

  /** The next number on this line. */
  numberOnLine(): number {
    this.skipBlanks();
    return this.number();
  }

  /** The next number, on this line or a later one. */
  nextNumber(): number {
    if (!this.nextWord()) throw cutShort('the file ends before its data does');
    return this.number();
  }

  /** An error about the present line, whose number is only worked out now. */
  fault(problem: string): ShapeprintError {
    const { offset } = this;
    const piece = new Uint8Array(Math.min(offset, WINDOW_BYTES));
    let line = 1;
    let previous = 0;
    for (let start = 0; start < offset; start += piece.length) {
      const length = Math.min(piece.length, offset - start);
      this.source.copyTo(piece.subarray(0, length), start);
      for (let i = 0; i < length; previous = piece[i++]) {
        if (piece[i] === CR || (piece[i] === LF && previous !== CR)) line++;
      }
    }
    const message = `on line ${formatCount(line)}, ${problem}`;
    return offset === this.source.size ? cutShort(message) : malformed(`${message}.`);
  }
}
