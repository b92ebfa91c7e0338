import type { Shape } from '../../geometry/shape.ts';
import { POSE_ROWS } from '../limits.ts';
import { malformed, unsupported } from '../parsing/faults.ts';
import { decodeText, readStart, type Source } from '../source.ts';
import { cellValue, isComment, splitCells } from './cells.ts';
import { findTable, isCount, parseRow, sampleLines, type TextTable } from './dialect.ts';
import { isMadeUp, parseColumnNames } from './names.ts';
import { readTableRows } from './rows.ts';

/** How many lines from the first row on decide whether a file is a table or prose with numbers in it. */
const JUDGED_LINES = 12;

const isRaster = (source: Source): boolean => /^\s*ncols\s/i.test(decodeText(readStart(source, 32)));

/** Points as text, one a line: XYZ, CSV, TSV, TXT, PTS and ASC. */
export function read(source: Source): Shape[] {
  if (isRaster(source)) throw unsupported('it is an ESRI raster, not a list of points. Convert it to XYZ.');
  const table = findTable(source);
  if (table) return [{ positions: readTableRows(source, table), unit: table.unit }];
  if (readStart(source, 32).includes(0)) throw malformed('it is binary or UTF-16, not plain text. Save it as UTF-8.');
  throw malformed('no line near its start has three numbers for x, y and z.');
}

/** Whether the line above the rows names each column, as something other than a coordinate. */
function namesOtherColumns({ above, row }: TextTable): boolean {
  const names = splitCells(above.at(-1)?.text ?? '', row.separator);
  if (names.length !== row.cells.length || (row.separator === ' ' && isComment(names[0]))) return false;
  return !names.every((name) => isMadeUp(name) || cellValue(name) !== undefined);
}

/** Tells points from the notes, lists and tables that share their extensions. Only the first lines count. */
export function holdsShapes(source: Source): boolean {
  if (isRaster(source)) return false;
  const table = findTable(source);
  const lines = sampleLines(source)
    .filter(({ text, offset }) => offset >= (table?.start ?? 0) && !isComment(text) && !isCount(text))
    .map(({ text }) => text)
    .take(JUDGED_LINES)
    .toArray();
  // A header that has lost its rows is a damaged scan.
  if (!table) return lines.length === 1 && parseColumnNames(lines[0])?.columns[0] === 0;
  const isRow = (text: string) =>
    parseRow(text) ??
    (table.header && /\d/.test(text) && splitCells(text, table.separator).length === table.row.cells.length);
  const rows = lines.filter(isRow).length;
  if (2 * rows <= lines.length) return false;
  // Notes may quote a few rows; a table that fills the sample may have any title.
  if (lines.length < JUDGED_LINES && table.above.filter(({ text }) => !isComment(text)).length > rows + 2) return false;
  if (table.header !== undefined || table.promised !== undefined) return true;
  return rows > POSE_ROWS && table.columns[0] === 0 && !namesOtherColumns(table);
}
