import { once } from 'node:events';
import { type Failure, isFailure } from '../results.ts';
import { EXIT_ERROR } from './exit.ts';
import { aboveProgress, showProgress } from './progress.ts';
import { type Cell, type Columns, formatCell, plainText, Table } from './table.ts';
import { padded, widthOf } from './text.ts';

export interface PrintOptions {
  json?: boolean;
}

export function warn(message: string): void {
  aboveProgress(() => process.stderr.write(`${plainText(message)}\n`));
}

/** The parsed options, with the library's progress and warnings sent to stderr. */
export const reporting = <Options>(options: Options) => ({ ...options, onProgress: showProgress, onWarning: warn });

export async function printText(text: string): Promise<void> {
  if (!text) return;
  if (!aboveProgress(() => process.stdout.write(text))) await once(process.stdout, 'drain');
}

const jsonLine = (result: object): string =>
  `${JSON.stringify(result, (_, value) => (ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value))}\n`;

/** Names bad files on stderr, and makes the exit status say that there were some. */
export function printFailures(failures: Failure[]): void {
  for (const { error } of failures) warn(error.message);
  if (failures.length > 0) process.exitCode = EXIT_ERROR;
}

/** Prints each result as it comes. A bad file is named on stderr and sets the exit status; the others go on. */
export async function printResults<Result extends object>(
  results: AsyncIterable<Result | Failure> | Iterable<Result | Failure>,
  { json }: PrintOptions,
  columns: Columns<Result>,
): Promise<void> {
  const table = new Table(columns);
  try {
    for await (const result of results) {
      if (isFailure(result)) printFailures([result]);
      if (json) await printText(jsonLine(result));
      else if (!isFailure(result)) await printText(table.add(result));
    }
  } finally {
    await printText(table.flush());
  }
}

/** Prints a command's one result: as JSON, or for people as `facts`, one a line, leaving out the undefined. */
export async function printResult(result: object, { json }: PrintOptions, facts: Record<string, Cell>): Promise<void> {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined);
  const width = Math.max(...known.map(([name]) => widthOf(plainText(name))));
  const lines = known.map(([name, value]) => `${padded(plainText(name), width)}  ${formatCell(value)}\n`);
  await printText(json ? jsonLine(result) : lines.join(''));
}
