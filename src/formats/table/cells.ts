import { parseNumber } from '../parsing/scanner.ts';

/** A space stands for any run of spaces and tabs. */
export type Separator = ';' | '\t' | '|' | ',' | ' ';

/** In the order to try them: a comma may be a decimal mark beside any of those before it. */
export const SEPARATORS: Separator[] = [';', '\t', '|', ',', ' '];

/** How spreadsheets, R, pandas and databases write a value that is not there. */
const MISSING = /^(|-|#?n\/?a|null|none|<na>)$/i;
/** Thousands are grouped, and the fraction shows which mark is the decimal one. */
const GROUPED = /^[+-]?\d{1,3}(?:(?:[,'\s]\d{3})+\.\d*|(?:[.'\s]\d{3})+,\d*|(?:['\u00a0\u202f]\d{3})+)$/;
const SPREADSHEET_ERROR = /^#(N\/A|[A-Z/0]+[!?]|#+\s*[,;\t])/;

export const isComment = (line: string): boolean => /^(#|\/\/|%|```)/.test(line) && !SPREADSHEET_ERROR.test(line);

/** The cells of a line, without their quotes and the blanks around them, and without empty ones at the end. */
export function splitCells(line: string, separator: Separator): string[] {
  const text = separator === ' ' ? line.trim() : line;
  const pieces = text.split(separator === ' ' ? /[ \t]+/ : separator);
  const cells = text.includes('"') ? joinQuoted(pieces, separator) : pieces.map((piece) => piece.trim());
  while (cells.at(-1) === '') cells.pop();
  return cells;
}

function joinQuoted(pieces: string[], separator: Separator): string[] {
  const cells: string[] = [];
  let open = false;
  for (const piece of pieces) {
    if (open) cells[cells.length - 1] += separator + piece;
    else cells.push(piece);
    if ((open || piece.trimStart().startsWith('"')) && piece.split('"').length % 2 === 0) open = !open;
  }
  return cells.map((cell) =>
    cell
      .trim()
      .replace(/^"(.*)"$/s, '$1')
      .trim(),
  );
}

/** A cell as a plain number's text: without grouping, and with ASCII digits and signs. */
export function plainNumber(cell: string): string {
  if (GROUPED.test(cell)) return cell.replace(/[.,'\s](?=\d{3}[.,'\s])|['\u00a0\u202f]/g, '');
  return cell.normalize('NFKC').replace('−', '-');
}

/** A cell's number; NaN where it says that the value is missing; undefined where it holds something else. */
export const cellValue = (cell: string): number | undefined =>
  parseNumber(cell) ?? (MISSING.test(cell) ? Number.NaN : parseNumber(plainNumber(cell)));
