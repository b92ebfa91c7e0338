import type { Similar } from '../../commands/similar.ts';
import { count, galleryOption, shapeCommand } from '../options.ts';

export default shapeCommand(
  'similar',
  'list the enrolled shapes that look most like a shape',
  'similar chair.obj --gallery furniture.db --top 10',
)
  .argument('<path...>', 'files or folders')
  .addOption(galleryOption())
  .option('--top <n>', 'ids to list (default: 5)', count)
  .option('--size', 'prefer shapes of the same size too')
  .action(async (paths: string[], options) => {
    const { printResults, reporting } = await import('../output.ts');
    const { similar } = await import('../../commands/similar.ts');
    await printResults<Similar>(similar(paths, reporting(options)), options, {
      file: ({ file }) => file,
      'most alike': ({ candidates }) => candidates.map(({ id, score }) => `${id} ${score.toFixed(2)}`).join(', '),
    });
  });
