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

export async function renderReport(findings: Findings, failures: Failure[] = []): Promise<string> {
  const renderer: { renderReport(report: Report): string } = await import(RENDERER);
  return renderer.renderReport({ ...findings, problems: failures.map(({ error }) => error.message) });
}

export const writeReport = async (path: string, findings: Findings, failures?: Failure[]): Promise<void> =>
  writeAtomically(path, await renderReport(findings, failures));
