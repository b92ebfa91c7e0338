import { count, forceOption, labelledCommand, numberThat } from '../options.ts';

export default labelledCommand(
  'augment',
  "write random subsets of each scan's points, for training",
  'augment faces/ --out subsets/ --type 1',
)
  .argument('<path...>', 'files or folders')
  .requiredOption('--out <folder>', 'where to write the subsets')
  .option(
    '--type <n>',
    '1: the same number for each identity; 2: for each scan (default)',
    numberThat((type) => type === 1 || type === 2, '1 or 2'),
  )
  .option('--subsamples <n>', 'that number (default: 21)', count)
  .option('--points <n>', 'points in each subset (default: half of a cloud, 25000 on a mesh)', count)
  .addOption(forceOption())
  .action(async (paths: string[], options) => {
    const { printResults, reporting } = await import('../output.ts');
    const { augment } = await import('../../commands/augment.ts');
    await printResults(augment(paths, reporting(options)), options, {
      file: ({ file }) => file,
      id: ({ id }) => id,
      subsets: ({ written }) => written.length,
    });
  });
