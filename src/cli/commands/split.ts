import { forceOption, shapeCommand } from '../options.ts';

export default shapeCommand(
  'split',
  'write each object that stands apart on a floor or table as its own file',
  'split bench.ply --out objects/',
)
  .argument('<path...>', 'scenes, or folders of them')
  .requiredOption('--out <folder>', 'where to write the objects')
  .addOption(forceOption())
  .action(async (paths: string[], options) => {
    const { printResults, reporting } = await import('../output.ts');
    const { split } = await import('../../commands/split.ts');
    await printResults(split(paths, reporting(options)), options, {
      file: ({ file }) => file,
      objects: ({ objects }) => objects.length,
      written: ({ objects: [first, ...rest] }) =>
        first ? [first, ...rest.slice(-1)].map(({ out }) => out).join(' to ') : '(nothing stands on a floor or table)',
    });
  });
