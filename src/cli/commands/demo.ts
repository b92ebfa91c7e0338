import { join } from 'node:path';
import { command, forceOption } from '../options.ts';

export default command('demo', 'enroll generated look-alike parts and identify simulated scans of them', 'demo')
  .argument('[folder]', 'where to leave the files', 'demo')
  .addOption(forceOption())
  .action(async (folder: string, options) => {
    const { printResults, reporting, warn } = await import('../output.ts');
    const { identifyColumns } = await import('../fits.ts');
    const { demo, ENROLLED_PARTS, SCANNED_PARTS, SCENE } = await import('../../commands/demo.ts');
    warn(`Enrolling ${ENROLLED_PARTS} look-alike parts, generated in ${folder}/parts, in ${folder}/gallery.db.`);
    warn(`Identifying noisy simulated scans, in arbitrary poses, of ${SCANNED_PARTS} of them and of one stranger.`);
    await printResults(await demo(folder, reporting(options)), options, identifyColumns());
    if (options.json) return;
    const [{ printScenes }, { locate }] = [await import('../scenes.ts'), await import('../../commands/locate.ts')];
    warn('Locating them in a simulated depth image of a table: two of one part, two others and the stranger.');
    await printScenes(
      locate(join(folder, SCENE), { ...reporting(options), gallery: join(folder, 'gallery.db') }),
      options,
    );
  });
