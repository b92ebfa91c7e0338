import type { Similar } from '../../node/similar.js';
import { count, galleryOption, shapeCommand } from '../options.js';

export default shapeCommand(
  'similar',
  'list the enrolled shapes that look most like a shape',
  'similar chair.obj --gallery furniture.db --top 10',
)
  .argument('<path...>', 'files or folders')
  .addOption(galleryOption())
  .option('--top <n>', 'ids to list (default: 5)', count)
  .action(async (paths: string[], options) => {
    const { printResults, reporting } = await import('../output.js');
    const { similar } = await import('../../node/similar.js');
    await printResults<Similar>(similar(paths, reporting(options)), options, {
      file: ({ file }) => file,
      'most alike': ({ candidates }) => candidates.map(({ id, score }) => `${id} ${score.toFixed(2)}`).join(', '),
    });
  });
