import { command, forceOption } from '../options.ts';

export default command('demo', 'enroll generated look-alike parts and identify simulated scans of them', 'demo')
  .argument('[folder]', 'where to leave the files', 'demo')
  .addOption(forceOption())
  .action(async (folder: string, options) => {
    const { printResults, reporting, warn } = await import('../output.ts');
    const { identifyColumns } = await import('../fits.ts');
    const { demo, ENROLLED_PARTS, SCANNED_PARTS } = await import('../../commands/demo.ts');
    warn(`Enrolling ${ENROLLED_PARTS} look-alike parts, generated in ${folder}/parts, in ${folder}/gallery.db.`);
    warn(`Identifying noisy simulated scans, in arbitrary poses, of ${SCANNED_PARTS} of them and of one stranger.`);
    await printResults(await demo(folder, reporting(options)), options, identifyColumns());
  });
