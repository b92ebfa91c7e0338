import type { Verified } from '../commands/verify.ts';
import type { Region } from '../inspect/regions.ts';
import { type Failure, isFailure } from '../results.ts';
import { EXIT_NO_MATCH } from './exit.ts';
import { remarks } from './fits.ts';
import { type PrintOptions, printResult, printResults, printText, warn } from './output.ts';
import { formatCell, percent, Table } from './table.ts';

const LISTED_REGIONS = 20;

const shareOf = (share?: number) => (share === undefined ? undefined : percent(share));

/** An inspection's own notes say why too little was seen. */
const noteOn = (result: Verified): string =>
  [
    remarks(result.notes?.length && !result.mirrored ? { ...result, reason: undefined } : result),
    ...(result.notes ?? []),
  ]
    .filter(Boolean)
    .join(' ');

export async function printVerdict(result: Verified | Failure, options: PrintOptions): Promise<void> {
  if (isFailure(result)) return printResults([result], options, {});
  if (!result.match) process.exitCode = EXIT_NO_MATCH;
  const { regions = [], tolerance } = result;
  await printResult(result, options, {
    match: result.match,
    reason: result.reason,
    ...(tolerance === undefined && {
      score: result.score,
      threshold: result.threshold,
      overlap: shareOf(result.overlap),
    }),
    coverage: shareOf(result.coverage),
    resolution: result.resolution,
    rms: tolerance === undefined ? result.rms : undefined,
    '95th percentile': result.p95,
    'largest deviation': result.max,
    tolerance,
    note: noteOn(result) || undefined,
  });
  if (options.json || regions.length === 0) return;
  const table = new Table<Region>({
    region: (region) => regions.indexOf(region) + 1,
    kind: ({ kind }) => kind,
    deviation: ({ deviation }) => deviation,
    area: ({ area }) => area,
    centre: ({ centre }) => centre.map(formatCell).join(', '),
  });
  const rest =
    regions.length > LISTED_REGIONS ? `and ${regions.length - LISTED_REGIONS} more, which --json lists\n` : '';
  await printText(`\n${table.whole(regions.slice(0, LISTED_REGIONS))}${rest}`);
}

/** One line for each scan, and a summary on stderr. A file that could not be used outweighs one that fails. */
export async function printVerdicts(results: AsyncIterable<Verified | Failure>, options: PrintOptions): Promise<void> {
  const counts = { passed: 0, failed: 0, unusable: 0 };
  async function* counted() {
    for await (const result of results) {
      counts[isFailure(result) ? 'unusable' : result.match ? 'passed' : 'failed']++;
      yield result;
    }
  }
  await printResults<Verified>(counted(), options, {
    file: ({ file }) => file,
    match: ({ match }) => match,
    reason: ({ reason }) => reason,
    largest: ({ max }) => max,
    regions: ({ regions }) => regions?.length,
    coverage: ({ coverage }) => shareOf(coverage),
    '': noteOn,
  });
  const { passed, failed, unusable } = counts;
  if (failed > 0) process.exitCode ||= EXIT_NO_MATCH;
  warn(`${passed} passed, ${failed} failed${unusable ? `, ${unusable} could not be used` : ''}.`);
}
