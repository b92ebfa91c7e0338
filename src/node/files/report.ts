import type { Report } from '../../evaluate/report.ts';
import type { Failure } from '../../results.ts';
import type { OutputOptions } from './outputs.ts';
import { writeAtomically } from './write.ts';

export interface ReportOptions extends OutputOptions {
  /** An HTML file to write, which needs no other file, no script and no network. */
  report?: string;
}

/** web/report, as the build bundles it with its plotting library. */
const RENDERER = '#web/report.js';

type Findings<Each = Report> = Each extends Report ? Omit<Each, 'problems'> : never;

export async function writeReport(path: string, findings: Findings, failures: Failure[]): Promise<void> {
  const { renderReport }: { renderReport(report: Report): string } = await import(RENDERER);
  await writeAtomically(path, renderReport({ ...findings, problems: failures.map(({ error }) => error.message) }));
}
