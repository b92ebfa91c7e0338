import { existsSync, realpathSync } from 'node:fs';
import type { Containment, DuplicateGroup, Revision } from '../duplicates/results.ts';
import { type Found, type SearchOptions, searchCopies } from '../node/copies/search.ts';
import { findInputs, type Input, type Sources } from '../node/files/inputs.ts';
import { checkOutputs } from '../node/files/outputs.ts';
import type { ReportOptions } from '../node/files/report.ts';
import { type Failure, type Results, results } from '../results.ts';

/** How many files were compared, could not be used, and were passed over in a folder as not 3D. */
export interface DuplicatesSummary {
  compared: number;
  failed: number;
  passedOver: number;
}

export interface DuplicatesOptions extends SearchOptions, ReportOptions {
  /** A CSV file to write, with what to do about each file. */
  csv?: string;
  onSummary?: (summary: DuplicatesSummary) => void;
}

export type DuplicatesLine = DuplicateGroup | Containment | Revision | Failure;

/**
 * Groups the files that hold the same object, whatever their format, pose, triangulation, size or handedness.
 * The results are the bad files, the groups, the plates that contain other files, and any revisions. No file is changed.
 *
 * @example for (const line of await duplicates('models/')) if ('keep' in line) console.log(line.keep, line.spare);
 */
export function duplicates(sources: Sources, options: DuplicatesOptions = {}): Results<DuplicatesLine> {
  async function* run() {
    const { report, csv } = options;
    let passedOver = 0;
    const onPassedOver = (count: number) => (passedOver += count);
    const inputs = withoutRepeats(await findInputs(sources, { ...options, onPassedOver }));
    checkOutputs({ 'duplicates report': report, 'sheet of duplicates': csv }, inputs, options);
    const found = await searchCopies(inputs, options, report !== undefined);
    const writers = () => import('../node/copies/report.ts');
    if (csv !== undefined) await (await writers()).writeSheet(csv, found);
    if (report !== undefined) await (await writers()).writeDuplicatesReport(report, found, inputs, options);
    options.onSummary?.({
      compared: found.compared,
      failed: new Set(found.failures.map(({ file }) => file)).size,
      passedOver,
    });
    yield* linesOf(found);
  }
  return results(run());
}

export const linesOf = ({ failures, groups, plates, revisions }: Found): DuplicatesLine[] => [
  ...failures,
  ...groups,
  ...plates,
  ...revisions.map(({ png: _, ...revision }) => revision),
];

/** A file that is reached twice, by overlapping paths or through a link, is not a copy of itself that could be deleted. */
function withoutRepeats(inputs: Input[]): Input[] {
  const seen = new Set<string>();
  return inputs.filter(({ file, shape }) => {
    const path = shape || !existsSync(file) ? file : realpathSync.native(file);
    return !seen.has(path) && seen.add(path);
  });
}
