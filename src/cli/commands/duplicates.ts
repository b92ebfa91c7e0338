import type { Duplicate, DuplicateGroup } from '../../commands/duplicates.ts';
import { forceOption, shapeCommand } from '../options.ts';

export default shapeCommand('duplicates', 'group the files that hold the same object', 'duplicates models/')
  .argument('<path...>', 'files or folders')
  .option('--report <file.html>', 'write the groups as one page, with thumbnails')
  .addOption(forceOption())
  .action(async (paths: string[], options) => {
    const { printResults, reporting, warn } = await import('../output.ts');
    const { duplicates } = await import('../../commands/duplicates.ts');
    const { isFailure } = await import('../../results.ts');
    const found = await duplicates(paths, reporting(options));
    if (options.json) return printResults(found, options, {});
    const groups = found.filter((result): result is DuplicateGroup => !isFailure(result));
    const rows = groups.flatMap(({ files }, i) => files.map((file, place) => ({ ...file, group: i + 1, place })));
    await printResults<Duplicate & { group: number; place: number }>([...found.filter(isFailure), ...rows], options, {
      group: ({ group }) => group,
      file: ({ file, shape }) => (shape === undefined ? file : `${file}, shape ${shape}`),
      relation: ({ relation, place }) => (place ? relation : undefined),
      scale: ({ scale, place }) => (place ? scale : undefined),
    });
    if (groups.length === 0) warn('No two files hold the same object.');
  });
