import { figure } from '../figures.ts';
import { padded, widthOf, windowOf, wrapped } from './text.ts';

export type Cell = string | number | boolean | null | undefined;

/** Each column's heading, and how to fill it from a result. */
export type Columns<Result> = Record<string, (result: Result) => Cell>;

/** The first rows wait about this long for others, so that the columns are sized on many and slow work still shows. */
const HOLD_MS = { terminal: 1000, pipe: 10_000 };
const GAP = '  ';
/** No column is wrapped to less, which keeps every number whole. */
const NARROWEST = 14;

/** Spells out the characters in a file name or label that would move the cursor, recolour or reorder the text. */
export const plainText = (text: string): string =>
  text.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export function formatCell(cell: Cell): string {
  if (cell === null || cell === undefined) return '-';
  if (typeof cell === 'boolean') return cell ? 'yes' : 'no';
  if (typeof cell === 'string') return plainText(cell);
  return figure(cell);
}

export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** Narrows the widest columns until all fit the window, if they can. */
function fitted(widths: number[], window: number): number[] | undefined {
  const room = window - GAP.length * (widths.filter(Boolean).length - 1);
  for (let most = Math.min(window, Math.max(NARROWEST, ...widths)); most >= NARROWEST; most--) {
    const narrowed = widths.map((width) => Math.min(width, most));
    if (narrowed.reduce((sum, width) => sum + width) <= room) return narrowed;
  }
  return undefined;
}

/** A row, on as many lines as its cells need. */
function linesOf(row: string[], widths: number[]): string {
  const cells = row.map((cell, i) => wrapped(cell, widths[i]));
  const line = (_: unknown, k: number) =>
    cells
      .map((cell, i) => padded(cell[k] ?? '', widths[i]))
      .join(GAP)
      .trimEnd();
  return `${Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, line).join('\n')}\n`;
}

/** For a window that cannot hold the columns: a line for each cell, and an empty one after the row. */
function stacked(row: string[], headings: string[], window: number): string {
  const left = Math.max(...headings.map(widthOf));
  const widths = [left, Math.max(NARROWEST, window - left - GAP.length)];
  return `${row.map((cell, i) => (cell === '' || cell === '-' ? '' : linesOf([headings[i], cell], widths))).join('')}\n`;
}

/**
 * A table that is printed while it grows. Each public method returns the text that is ready. Where a late row makes a
 * column move, the headings come again.
 */
export class Table<Result> {
  private held: string[][] = [];
  /** The widest cell of each column so far, and the widths under the last headings. */
  private needed: number[] = [];
  private widths?: number[];
  private firstRowAt?: number;

  private readonly columns: Columns<Result>;
  private readonly window: number;

  constructor(columns: Columns<Result>, window = windowOf(process.stdout)) {
    [this.columns, this.window] = [columns, window];
  }

  add(result: Result): string {
    this.hold(result);
    this.firstRowAt ??= performance.now();
    const holdMs = HOLD_MS[this.window < Infinity ? 'terminal' : 'pipe'];
    return this.widths || performance.now() - this.firstRowAt > holdMs ? this.flush() : '';
  }

  whole(results: Result[]): string {
    for (const result of results) this.hold(result);
    return this.flush();
  }

  private hold(result: Result): void {
    this.held.push(Object.values(this.columns).map((cellOf) => formatCell(cellOf(result))));
  }

  flush(): string {
    const [rows, headings, before] = [this.held, Object.keys(this.columns).map(plainText), this.widths];
    if (rows.length === 0) return '';
    this.held = [];
    this.needed = headings.map((heading, i) =>
      rows.reduce((width, row) => Math.max(width, widthOf(row[i])), this.needed[i] ?? widthOf(heading)),
    );
    const widths = fitted(this.needed, this.window);
    this.widths = widths;
    if (!widths) return rows.map((row) => stacked(row, headings, this.window)).join('');
    const hasMoved = widths.slice(0, -1).some((width, i) => width !== before?.[i]);
    const top = !before || hasMoved ? (before ? '\n' : '') + linesOf(headings, widths) : '';
    return top + rows.map((row) => linesOf(row, widths)).join('');
  }
}
