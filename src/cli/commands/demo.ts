import { join } from 'node:path';
import { command, forceOption } from '../options.ts';

const TOLERANCE = 0.5;

export default command('demo', 'identify, inspect and locate generated look-alike parts in simulated scans', 'demo')
  .argument('[folder]', 'where to leave the files', 'demo')
  .addOption(forceOption())
  .action(async (folder: string, options) => {
    const { printResults, reporting, warn } = await import('../output.ts');
    const { identifyColumns } = await import('../fits.ts');
    const { demo, ENROLLED_PARTS, SCANNED_PARTS, DENTED, SCENE } = await import('../../commands/demo.ts');
    warn(`Enrolling ${ENROLLED_PARTS} look-alike parts, generated in ${folder}/parts, in ${folder}/gallery.db.`);
    warn(`Identifying noisy simulated scans, in arbitrary poses, of ${SCANNED_PARTS} of them and of one stranger.`);
    await printResults(await demo(folder, reporting(options)), options, identifyColumns());
    if (options.json) return;
    const [{ printVerdict }, { verify }] = [await import('../verdicts.ts'), await import('../../commands/verify.ts')];
    warn(`Inspecting a simulated scan of a dented part, to a tolerance of ${TOLERANCE} mm.`);
    await printVerdict(
      await verify(join(folder, DENTED.file), join(folder, DENTED.model), { tolerance: TOLERANCE }),
      options,
    );
    // That part is meant to fail.
    if (process.exitCode === 1) process.exitCode = 0;
    const [{ printScenes }, { locate }] = [await import('../scenes.ts'), await import('../../commands/locate.ts')];
    warn('Locating parts in a simulated depth image of a table: two of one part, two others and the stranger.');
    await printScenes(
      locate(join(folder, SCENE), { ...reporting(options), gallery: join(folder, 'gallery.db') }),
      options,
    );
  });
