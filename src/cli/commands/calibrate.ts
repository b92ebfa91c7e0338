import { type Command, Option } from 'commander';
import { galleryOption, labelledCommand, positive } from '../options.ts';

export default labelledCommand(
  'calibrate',
  "set a gallery's threshold from labelled scans",
  'calibrate scans/ --far 0.001 --gallery parts.db',
)
  .argument('[path...]', 'labelled scans that are not enrolled')
  .addOption(galleryOption())
  .option('--far <rate>', 'the false accept rate to stay under, for each pair of a scan and a wrong id', positive)
  .addOption(new Option('--reset', 'go back to the default threshold').conflicts('far'))
  .action(async (paths: string[], options, self: Command) => {
    if (!options.reset && (paths.length === 0 || !options.far)) self.error('error: give scans and --far, or --reset');
    const { printResult, reporting } = await import('../output.ts');
    const { calibrate, resetCalibration } = await import('../../commands/calibrate.ts');
    if (options.reset) {
      const result = await resetCalibration(options);
      return printResult(result, options, result);
    }
    const result = await calibrate(paths, reporting(options));
    await printResult(result, options, {
      threshold: result.threshold,
      'FAR on these scans': result.far,
      'FRR on these scans': result.frr,
      'genuine pairs': result.genuinePairs,
      'impostor pairs': result.impostorPairs,
      reason: result.reason ?? undefined,
    });
  });
