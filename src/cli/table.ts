export type Cell = string | number | boolean | null | undefined;

/** Each column's heading, and how to fill it from a result. */
export type Columns<Result> = Record<string, (result: Result) => Cell>;

/** The first rows wait about this long for others, so that the columns are sized on many and slow work still shows. */
const HOLD_MS = 1000;
const SIGNIFICANT_DIGITS = 4;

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
  const isLarge = Math.abs(cell) >= 10 ** SIGNIFICANT_DIGITS;
  return String(isLarge ? Math.round(cell) : Number(cell.toPrecision(SIGNIFICANT_DIGITS)));
}

export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** A table that is printed while it grows. Each public method returns the text that is ready. */
export class Table<Result> {
  private held: string[][] = [];
  private widths?: number[];
  private firstRowAt?: number;

  private readonly columns: Columns<Result>;

  constructor(columns: Columns<Result>) {
    this.columns = columns;
  }

  add(result: Result): string {
    this.hold(result);
    this.firstRowAt ??= performance.now();
    return this.widths || performance.now() - this.firstRowAt > HOLD_MS ? this.flush() : '';
  }

  whole(results: Result[]): string {
    for (const result of results) this.hold(result);
    return this.flush();
  }

  private hold(result: Result): void {
    this.held.push(Object.values(this.columns).map((cellOf) => formatCell(cellOf(result))));
  }

  flush(): string {
    if (this.held.length === 0) return '';
    const headings = Object.keys(this.columns);
    const rows = this.widths ? this.held : [headings, ...this.held];
    const widths = headings.map((_, i) =>
      rows.reduce((width, row) => Math.max(width, row[i].length), this.widths?.[i] ?? 0),
    );
    [this.held, this.widths] = [[], widths];
    const line = (row: string[]): string => row.map((cell, i) => cell.padEnd(widths[i])).join('  ');
    return rows.map((row) => `${line(row).trimEnd()}\n`).join('');
  }
}
