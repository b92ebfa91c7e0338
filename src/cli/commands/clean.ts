import { forceOption, numberThat, positive, shapeCommand } from '../options.ts';

export default shapeCommand(
  'clean',
  'write scans without their stray points and their table',
  'clean scan.ply --out clean.ply',
  'clean range-scans/ --out cleaned/ --window 5',
)
  .argument('<path...>', 'files or folders')
  .requiredOption('--out <path>', 'a .ply file for one input, or a folder')
  .option(
    '--window <points>',
    'for range scans that look along z: flatten spikes with a sliding window this wide',
    numberThat((width) => [3, 5, 7].includes(width), '3, 5 or 7'),
  )
  .option('--spike <height>', "with --window: the lowest spike, in the file's units (default: from the scan)", positive)
  .option('--keep-table', 'leave the table that the object stands on')
  .addOption(forceOption())
  .action(async (paths: string[], options) => {
    const { printResults, reporting } = await import('../output.ts');
    const { clean } = await import('../../commands/clean.ts');
    await printResults(clean(paths, reporting(options)), options, {
      file: ({ file }) => file,
      points: ({ points }) => points,
      strays: ({ strays }) => strays,
      spikes: ({ spikes }) => spikes,
      table: ({ table }) => table,
      written: ({ out }) => out,
    });
  });
