import { plainRows } from '../../kernels/text.ts';
import { endsEarly, quote } from '../parsing/faults.ts';
import { PointList } from '../parsing/points.ts';
import { isLineEnd, Scanner } from '../parsing/scanner.ts';
import type { Source } from '../source.ts';
import { cellValue, isComment, plainNumber, splitCells } from './cells.ts';
import { type Dialect, isCount } from './dialect.ts';

const TAB = 9;
const SPACE = 32;
const QUOTE = 34;
const HASH = 35;
const PERCENT = 37;
const COMMA = 44;
const POINT = 46;
const SLASH = 47;
const UNKNOWN_MARK = -1;
/** Slots in `values`, after x, y and z. */
const ROW_NUMBER = 3;
const UNUSED = -1;

/** Reads the rows of a table: plain ones as bytes, and the few others as text. */
class RowReader {
  private readonly scanner: Scanner;
  private readonly values = new Float64Array(4);
  /** For each column up to the last that is needed, its slot in `values`. */
  private readonly slots: Int8Array;
  private readonly separator: number;
  private promised: number;

  private readonly dialect: Dialect;
  private readonly numbered: boolean;

  constructor(source: Source, dialect: Dialect, numbered: boolean) {
    this.dialect = dialect;
    this.numbered = numbered;
    this.scanner = new Scanner(source, dialect.start);
    this.scanner.decimalMark = UNKNOWN_MARK;
    const columns = numbered ? [1, 2, 3, 0] : dialect.columns;
    this.slots = new Int8Array(Math.max(...columns) + 1).fill(UNUSED);
    for (const [slot, column] of columns.entries()) this.slots[column] = slot;
    this.separator = dialect.separator.charCodeAt(0);
    this.promised = dialect.promised ?? 0;
  }

  /** The points; undefined if the first column was taken for a row number and is none. */
  read(): Float64Array | undefined {
    const { scanner, values, numbered } = this;
    const longestStep = this.dialect.numbering === 'rising' ? Infinity : 1;
    const points = new PointList(scanner);
    let previous = 0;
    const plain =
      this.separator === SPACE && !numbered && plainRows(this.dialect.columns, Infinity, this.dialect.leastWidth);
    while (scanner.nextLine()) {
      if (plain && scanner.isFresh && scanner.decimalMark === POINT) {
        scanner.readPlain(plain, (rows) => points.addAll(rows));
        continue;
      }
      const start = scanner.at;
      if (!(this.separator === SPACE ? this.readSpacedRow() : this.readSeparatedRow())) {
        scanner.at = start;
        if (!this.readUnusualRow()) continue;
      }
      if (numbered) {
        const step = points.count === 0 ? 1 : values[ROW_NUMBER] - previous;
        if (!(Number.isInteger(step) && step >= 1 && step <= longestStep)) return undefined;
        previous = values[ROW_NUMBER];
      }
      points.add(values[0], values[1], values[2]);
    }
    if (points.count < this.promised) throw endsEarly(this.promised, 'points', points.count);
    return numbered && points.count < 3 ? undefined : points.finish();
  }

  private readSpacedRow(): boolean {
    const { scanner, slots, values } = this;
    const { bytes } = scanner;
    for (let column = 0; column < slots.length; column++) {
      const first = scanner.skipBlanks();
      if (slots[column] !== UNUSED) {
        if (!scanner.tryNumber() || bytes[scanner.at] > SPACE) return false;
        values[slots[column]] = scanner.value;
      } else if (startsOddly(first)) return false;
      else scanner.skipWord();
    }
    for (let column = slots.length; column < this.dialect.leastWidth; column++) {
      if (isLineEnd(scanner.skipBlanks())) return false;
      scanner.skipWord();
    }
    scanner.skipLine();
    return true;
  }

  private readSeparatedRow(): boolean {
    const { scanner, slots, values, separator } = this;
    const { bytes } = scanner;
    let at = scanner.at;
    for (let column = 0; column < slots.length; column++) {
      if (column > 0 && bytes[at++] !== separator) return false;
      while (bytes[at] === SPACE) at++;
      if (slots[column] === UNUSED) {
        if (startsOddly(bytes[at])) return false;
        while (bytes[at] !== separator && !isLineEnd(bytes[at])) at++;
        continue;
      }
      const quoted = bytes[at] === QUOTE;
      scanner.at = quoted ? at + 1 : at;
      if (!scanner.tryNumber()) return false;
      values[slots[column]] = scanner.value;
      at = scanner.at;
      if (quoted && bytes[at++] !== QUOTE) return false;
      while (bytes[at] === SPACE) at++;
    }
    let byte = bytes[at];
    if (byte !== separator && !isLineEnd(byte)) return false;
    let width = slots.length;
    for (; !isLineEnd(byte); byte = bytes[++at]) if (byte === separator && !isLineEnd(bytes[at + 1])) width++;
    scanner.at = at;
    return separator !== COMMA || width <= this.dialect.mostWidth;
  }

  /** False for a line that holds no point. */
  private readUnusualRow(): boolean {
    const { scanner, slots, dialect } = this;
    const line = scanner.line();
    // DOS ends a text file with Ctrl-Z.
    if (isComment(line.trimStart()) || line.trim() === dialect.header?.trim() || line === '\x1a') return false;
    let cells = splitCells(line, dialect.separator);
    if (cells.length === 0) return false;
    // A PTS file has a count in front of each of its scans.
    if (dialect.promised !== undefined && isCount(line)) {
      this.promised += Number.parseInt(line, 10);
      return false;
    }
    if (this.separator === TAB && (cells.length > dialect.mostWidth || cells.some((cell) => cell.includes(' ')))) {
      // Tabs that only line numbers up separate like spaces.
      const words = splitCells(line, ' ');
      if (words.length === dialect.leastWidth) cells = words;
    }
    const written = line.split(dialect.separator).length;
    const short =
      this.separator === SPACE ? cells.length < dialect.leastWidth : Math.max(written, cells.length) < slots.length;
    if (short || (this.separator === COMMA && cells.length > dialect.mostWidth)) {
      throw scanner.fault(`${quote(line)} does not have the ${dialect.leastWidth} values of the first row`);
    }
    slots.forEach((slot, column) => {
      if (slot !== UNUSED) this.values[slot] = this.number(cells[column] ?? '', slot);
    });
    return true;
  }

  /** The first decimal mark holds for the whole file: after 1.5, a 1,250 may be a thousand times larger than it looks. */
  private number(cell: string, slot: number): number {
    const { scanner } = this;
    const value = cellValue(cell);
    if (value === undefined && slot !== ROW_NUMBER) throw scanner.fault(`${quote(cell)} is not a number`);
    const mark = /[.,]/.exec(plainNumber(cell))?.[0].charCodeAt(0);
    if (mark === undefined || mark === scanner.decimalMark) return value ?? Number.NaN;
    if (scanner.decimalMark !== UNKNOWN_MARK) {
      throw scanner.fault(
        `${quote(cell)} has another decimal mark than the numbers before it. Save it without thousands separators`,
      );
    }
    scanner.decimalMark = mark;
    return value ?? Number.NaN;
  }
}

/** Whether a cell that is not read starts with a quote, or with what may be a comment. */
const startsOddly = (byte: number): boolean => byte === QUOTE || byte === HASH || byte === PERCENT || byte === SLASH;

export function readTableRows(source: Source, dialect: Dialect): Float64Array {
  const withoutRowNumbers = dialect.numbering && new RowReader(source, dialect, true).read();
  return withoutRowNumbers ?? (new RowReader(source, dialect, false).read() as Float64Array);
}
