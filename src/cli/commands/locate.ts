import { forceOption, galleryOption, shapeCommand } from '../options.ts';

export default shapeCommand(
  'locate',
  'find every enrolled object in a cluttered scene, with its pose',
  'locate bench.ply --gallery parts.db --out found.ply',
  'locate test/ --gallery parts.db --bop results.csv',
)
  .argument('<path...>', 'scenes, or folders of them')
  .addOption(galleryOption())
  .option('--out <path>', 'write each scene with the found models laid into it: a .ply file for one, or a folder')
  .option('--bop <csv>', 'write the result file of the BOP benchmark')
  .addOption(forceOption())
  .action(async (paths: string[], options) => {
    const { reporting } = await import('../output.ts');
    const { printScenes } = await import('../scenes.ts');
    const { locate } = await import('../../commands/locate.ts');
    await printScenes(locate(paths, reporting(options)), options);
  });
