import { createRequire } from 'node:module';
import { basename, dirname, resolve } from 'node:path';
import type { Origin, Report } from '../../evaluate/report.ts';
import type { Failure } from '../../results.ts';
import type { Input } from './inputs.ts';
import type { OutputOptions } from './outputs.ts';
import { writeAtomically } from './write.ts';

export interface ReportOptions extends OutputOptions {
  /** An HTML file to write, which needs no other file, no script and no network. */
  report?: string;
}

/** web/report, as the build bundles it with its plotting library. */
const RENDERER = '#web/report.js';

type Findings<Each = Report> = Each extends Report ? Omit<Each, 'problems'> : never;

const NAMED_FOLDERS = 5;

/** The folder that was searched for a file, or in which it was given. */
function folderOf({ file, folders }: Input): string {
  if (/^#\d+$/.test(file)) return 'shapes in memory';
  const folder = folders.reduce((path) => dirname(path), dirname(file));
  return /^[./\\]+$/.test(folder) ? basename(resolve(folder)) : folder;
}

/** `about` names the gallery or the model. */
export function originOf(inputs: Input[], about: Origin = {}): Origin {
  const folders = [...new Set(inputs.map(folderOf))];
  const more = folders.splice(NAMED_FOLDERS).length;
  return {
    ...about,
    Data: folders.join(', ') + (more ? ` and ${more} more` : ''),
    Date: `${new Date().toISOString().slice(0, 16).replace('T', ' ')} UTC`,
    Version: `shapeprint ${createRequire(import.meta.url)('../../../package.json').version}`,
  };
}

export async function renderReport(findings: Findings, failures: Failure[] = []): Promise<string> {
  const renderer: { renderReport(report: Report): string } = await import(RENDERER);
  return renderer.renderReport({ ...findings, problems: failures.map(({ error }) => error.message) });
}

export const writeReport = async (path: string, findings: Findings, failures?: Failure[]): Promise<void> =>
  writeAtomically(path, await renderReport(findings, failures));
