import { count, galleryOption, ownScoreOption, queueOption, shapeCommand } from '../options.ts';

export default shapeCommand(
  'identify',
  'find which enrolled object a scan shows',
  'identify scan.ply --gallery parts.db',
)
  .argument('<path...>', 'files or folders')
  .addOption(galleryOption())
  .addOption(ownScoreOption())
  .option('--top <n>', 'candidates to list (default: 5)', count)
  .addOption(queueOption())
  .action(async (paths: string[], options) => {
    const { printResults, reporting } = await import('../output.ts');
    const { identifyColumns } = await import('../fits.ts');
    const { identify } = await import('../../commands/identify.ts');
    await printResults(identify(paths, reporting(options)), options, identifyColumns(options.top));
  });
