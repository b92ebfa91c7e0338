import type { DuplicatesSummary } from '../../commands/duplicates.ts';
import { forceOption, shapeCommand } from '../options.ts';

export default shapeCommand(
  'duplicates',
  'group the files that hold the same object, and say which to keep',
  'duplicates models/ --revisions --csv copies.csv',
  'duplicates new-part.stl --against parts.db',
)
  .argument('<path...>', 'files or folders')
  .option('--revisions', 'also list the pairs of meshes that are nearly the same')
  .option('--against <gallery>', "also compare the files with this gallery's entries")
  .option('--csv <file.csv>', 'write a sheet with what to do about each file')
  .option('--report <file.html>', 'write the findings as one page, with pictures')
  .option('--cache <folder>', "where to keep answers between runs (default: the user's cache folder)")
  .option('--no-cache', 'keep no answers')
  .addOption(forceOption())
  .action(async (paths: string[], options) => {
    const { reporting } = await import('../output.ts');
    const { printCopies } = await import('../copies.ts');
    const { duplicates } = await import('../../commands/duplicates.ts');
    const summary: DuplicatesSummary = { compared: 0, failed: 0, passedOver: 0 };
    const lines = await duplicates(paths, {
      ...reporting(options),
      onSummary: (counts) => Object.assign(summary, counts),
    });
    await printCopies(lines, summary, options);
  });
