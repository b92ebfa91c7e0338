import type { Unit } from '../../geometry/shape.ts';
import { malformed, unsupported } from '../parsing/faults.ts';
import { Scanner } from '../parsing/scanner.ts';
import { memorySource, readStart, type Source } from '../source.ts';
import { cellValue, isComment, SEPARATORS, type Separator, splitCells } from './cells.ts';
import { type ColumnNames, commonUnit, parseColumnNames } from './names.ts';

/** The table must start within this much of the file. */
const SAMPLE_BYTES = 2 ** 16;
/** Without names, wider rows are more likely a raster or features than points. */
const MOST_UNNAMED_COLUMNS = 24;

export interface Line {
  text: string;
  offset: number;
}

/** A line that has three numbers in a row. */
export interface Row {
  separator: Separator;
  cells: string[];
  /** The first of the three. */
  first: number;
}

export interface Dialect {
  /** Where the first row starts. */
  start: number;
  separator: Separator;
  /** The columns of x, y and z. */
  columns: number[];
  /** How many cells a row has: at least the one, and with commas at most the other. */
  leastWidth: number;
  mostWidth: number;
  /** Whether the first column could be a row number, and then by how much it may step. */
  numbering?: 'consecutive' | 'rising';
  /** The line of names, which comes again where files were joined. */
  header?: string;
  /** The number of points that the line above the first row gives. */
  promised?: number;
  unit?: Unit;
}

export const isCount = (text: string): boolean => /^\s*\d+[\s,;]*$/.test(text);
const isWhole = (cell: string): boolean => /^\d+$/.test(cell);
const isNumber = (cell: string): boolean => cell !== '' && cellValue(cell) !== undefined;

/** The lines near the start that are not blank. */
export function* sampleLines(source: Source): Generator<Line> {
  const scanner = new Scanner(memorySource(readStart(source, SAMPLE_BYTES)));
  while (scanner.nextLine()) {
    const { offset } = scanner;
    const text = scanner.line();
    if (scanner.offset === SAMPLE_BYTES && source.size > SAMPLE_BYTES) return;
    if (/[^\s,;]/.test(text)) yield { text, offset };
  }
}

export function parseRow(text: string): Row | undefined {
  if (isComment(text.trimStart())) return undefined;
  for (const separator of SEPARATORS) {
    if (!text.includes(separator) && !(separator === ' ' && text.includes('\t'))) continue;
    const cells = splitCells(text, separator);
    const first = cells.findIndex((_, i) => i + 2 < cells.length && cells.slice(i, i + 3).every(isNumber));
    if (first >= 0 && /\d|nan/i.test(text)) return { separator, cells, first };
  }
  return undefined;
}

/** The header that pandas writes for columns without names: 0, 1, 2 above rows that are not whole numbers. */
const numbersColumns = (row: Row, next: Row): boolean =>
  row.separator === ',' &&
  row.cells.slice(row.first).every((cell, i) => cell === `${i}`) &&
  (row.cells[0] === '' || next.cells.some((cell) => cell.includes('.')));

/** A title may hold three numbers too, so a line with words in it starts the table only if the next is like it. */
function startsTable(row: Row, next: Row): boolean {
  if (numbersColumns(row, next)) return false;
  const words = row.cells.filter((cell) => cell && !isNumber(cell)).length;
  const oneSlip = row.cells.length === next.cells.length && (words === 1 || row.separator !== ' ');
  return words === 0 || (row.separator === next.separator && (row.first === next.first || oneSlip));
}

/** Below a header, a line that is as wide and has a number is a row, whatever else is wrong with it. */
function rowBelow({ separator, width, unnamed }: ColumnNames, text: string, row?: Row): Row | undefined {
  const found = row ?? { separator, cells: splitCells(text, separator), first: 0 };
  const hasNumber = found.cells.some((cell) => Number.isFinite(cellValue(cell)));
  return [width, width + unnamed].includes(found.cells.length) && hasNumber && !isComment(text) ? found : undefined;
}

function findFirstRow(source: Source): { above: Line[]; line: Line; row: Row; next?: Row } | undefined {
  const lines: Line[] = [];
  let candidate: { index: number; row: Row } | undefined;
  let next: Row | undefined;
  let names: ColumnNames | undefined;
  for (const line of sampleLines(source)) {
    const row = parseRow(line.text);
    const named = names && rowBelow(names, line.text, row);
    if (named) return { above: lines, line, row: named };
    if (!row) names = parseColumnNames(line.text) ?? names;
    if (row && candidate && startsTable(candidate.row, row)) {
      next = row;
      break;
    }
    if (row) candidate = { index: lines.length, row };
    lines.push(line);
  }
  return (
    candidate && { above: lines.slice(0, candidate.index), line: lines[candidate.index], row: candidate.row, next }
  );
}

/** A line with a gap or a slip in it is still a row, and must not be passed over as a title. */
function isFlawedRow({ text }: Line, { separator, cells }: Row): boolean {
  const own = splitCells(text, separator);
  const numbers = own.filter((cell) => Number.isFinite(cellValue(cell))).length;
  const alike = Math.abs(own.length - cells.length) <= 1 && 2 * numbers >= own.length;
  return !isComment(text.trimStart()) && !parseRow(text) && numbers >= 2 && alike;
}

/** The named columns, if the names line up with the row. */
function alignNames(names: ColumnNames, { separator, cells, first }: Row): number[] | undefined {
  // With spaces between names, "Point ID" counts as two.
  if (names.separator === ' ' && names.width > cells.length) return undefined;
  // R leaves the column of row names without a name.
  const rowNames =
    names.unnamed === 0 && cells.length === names.width + 1 && (first > 0 || (cells[0] === '1' && !isWhole(cells[1])));
  if (!rowNames && separator === ',' && names.separator === ',' && cells.length > names.width + names.unnamed) {
    throw malformed(
      `its header names ${names.width} columns but its first row has ${cells.length}. ` +
        'Numbers with commas in them need semicolons between the columns.',
    );
  }
  return names.columns.map((column) => column + (rowNames ? 1 : 0));
}

/** Without a header, tabs that leave the first two rows equally many values only line the numbers up. */
function withoutPadding({ row, next }: { row: Row; next?: Row }): Row {
  const values = row.cells.filter(Boolean);
  const padded = row.separator === '\t' && values.length < row.cells.length;
  return (padded && next?.cells.filter(Boolean).length === values.length && parseRow(values.join(' '))) || row;
}

export interface TextTable extends Dialect {
  /** The lines in front of the first row. */
  above: Line[];
  row: Row;
}

/** Works out from the first lines where a text file's points start and which columns hold them. */
export function findTable(source: Source): TextTable | undefined {
  const found = findFirstRow(source);
  if (!found) return undefined;
  const row = withoutPadding(found);
  const { separator, cells, first } = row;
  const flawed = found.above.findLastIndex((line) => !isFlawedRow(line, row)) + 1;
  const above = found.above.slice(0, flawed);
  const start = (found.above[flawed] ?? found.line).offset;
  const count = above.findLast(({ text }) => !isComment(text))?.text ?? '';
  const common = { start, separator, above, row, promised: isCount(count) ? Number.parseInt(count, 10) : undefined };
  const numeric = [...cells, ''].findIndex((cell, i) => i > first && !isNumber(cell));

  for (let i = above.length - 1; i >= 0; i--) {
    const names = parseColumnNames(above[i].text);
    const columns = names && alignNames(names, row);
    if (!names || !columns) continue;
    const below = splitCells(above[i + 1]?.text ?? '', names.separator);
    const unit = names.unit ?? commonUnit(names.columns.map((column) => below[column]));
    const mostWidth = Math.max(names.width, cells.length);
    return {
      ...common,
      columns,
      leastWidth: Math.max(numeric, ...columns.map((column) => column + 1)),
      mostWidth,
      header: above[i].text,
      unit,
    };
  }

  if (cells.length > MOST_UNNAMED_COLUMNS) {
    throw unsupported(
      `its rows have ${cells.length} values and no header names x, y and z. Put one point on each line.`,
    );
  }
  const numbered = first === 0 && numeric > 3 && isWhole(cells[0]);
  const numbering = cells.slice(1, 4).every((cell) => /[.,]/.test(cell)) ? 'rising' : 'consecutive';
  return {
    ...common,
    // A gap or a slip in the first row's x must not move the columns after it up.
    columns: [0, 1, 2].map((k) => k + Math.min(first, found.next?.first ?? first)),
    leastWidth: numeric,
    mostWidth: numeric === cells.length ? numeric : Infinity,
    numbering: numbered ? numbering : undefined,
  };
}
