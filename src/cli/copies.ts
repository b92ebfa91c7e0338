import type { DuplicatesLine, DuplicatesSummary } from '../commands/duplicates.ts';
import { adviceOn, type DuplicateGroup } from '../duplicates/results.ts';
import { sizeOf } from '../figures.ts';
import { isFailure } from '../results.ts';
import { type PrintOptions, printFailures, printResults, printText, warn } from './output.ts';
import { type Columns, formatCell } from './table.ts';

const counted = (count: number, one: string): string => `${count} ${one}${count === 1 ? '' : 's'}`;

function summaryOf(groups: DuplicateGroup[], { compared, failed, passedOver }: DuplicatesSummary): string {
  const causes = [
    failed && `${failed} could not be used`,
    passedOver && `${passedOver} not in a known 3D format`,
  ].filter(Boolean);
  const skipped = `skipped ${failed + passedOver}${causes.length ? ` (${causes.join(', ')})` : ''}`;
  const spare = groups.flatMap((group) => group.spare);
  const bytes = spare.reduce((sum, each) => sum + each.bytes, 0);
  const found =
    groups.length > 0
      ? `${counted(groups.length, 'group')}, with ${counted(spare.length, 'spare file')} of ${sizeOf(bytes)}.`
      : causes.length > 0
        ? 'Those compared hold no duplicates, but the skipped files may.'
        : 'No two files hold the same object.';
  return `Compared ${counted(compared, 'file')}, ${skipped}. ${found}`;
}

async function printTables(lines: DuplicatesLine[], groups: DuplicateGroup[]): Promise<void> {
  let isFirst = true;
  const print = async <Row extends object>(rows: Row[], columns: Columns<Row>): Promise<void> => {
    if (rows.length === 0) return;
    if (!isFirst) await printText('\n');
    isFirst = false;
    await printResults(rows, {}, columns);
  };
  printFailures(lines.filter(isFailure));
  await print(
    groups.flatMap((group, i) =>
      group.files.map((each, place) => ({ ...each, number: i + 1, place, advice: adviceOn(each, group) })),
    ),
    {
      group: ({ number }) => number,
      file: ({ file, shape }) => (shape === undefined ? file : `${file}, shape ${shape}`),
      relation: ({ relation, place }) => (place ? relation : undefined),
      scale: ({ scale, place }) => (place ? scale : undefined),
      advice: ({ advice }) => advice,
    },
  );
  await print(
    lines.filter((line) => 'plate' in line),
    {
      plate: ({ plate }) => plate,
      contains: ({ contains }) => contains,
      times: ({ count }) => count,
    },
  );
  await print(
    lines.filter((line) => 'revisions' in line),
    {
      file: ({ revisions }) => revisions[0],
      revision: ({ revisions }) => revisions[1],
      changed: ({ changed }) => `${Number((100 * changed).toPrecision(2))}%`,
      'by up to': ({ max }) => max,
      at: ({ regions: [worst] }) => worst?.centre.map(formatCell).join(', '),
    },
  );
}

export async function printCopies(
  lines: DuplicatesLine[],
  summary: DuplicatesSummary,
  options: PrintOptions,
): Promise<void> {
  const groups = lines.filter((line) => 'files' in line);
  await (options.json ? printResults(lines, options, {}) : printTables(lines, groups));
  warn(summaryOf(groups, summary));
}
