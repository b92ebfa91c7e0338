import type { Command } from 'commander';
import { EXIT_NO_MATCH } from '../exit.ts';
import { forceOption, galleryOption, ownScoreOption, positive, shapeCommand } from '../options.ts';

export default shapeCommand(
  'verify',
  'say whether a scan shows a given object; exit status 1 if not',
  'verify scan.ply model.stl --tolerance 0.5 --deviation map.ply',
  'verify scan.ply --id 3001 --gallery parts.db',
)
  .argument('<probe>', 'the scan')
  .argument('[reference]', 'a scan or model to compare it with')
  .option('--id <id>', 'compare it with this enrolled identity instead')
  .addOption(galleryOption())
  .addOption(ownScoreOption())
  .option('--tolerance <length>', "match only if no deviation is larger, in the reference's units", positive)
  .option('--deviation <file.ply>', 'write the aligned scan, coloured by deviation')
  .addOption(forceOption())
  .action(async (probe: string, reference: string | undefined, options, self: Command) => {
    if ((reference === undefined) === (options.id === undefined)) {
      self.error('error: give either a reference file or --id');
    }
    const { printResult, printResults } = await import('../output.ts');
    const { percent } = await import('../table.ts');
    const { remarks } = await import('../fits.ts');
    const { verify } = await import('../../commands/verify.ts');
    const result = await verify(probe, reference ?? { id: options.id }, options);
    if ('error' in result) return printResults([result], options, {});
    if (!result.match) process.exitCode = EXIT_NO_MATCH;
    await printResult(result, options, {
      match: result.match,
      reason: result.reason,
      score: result.score,
      threshold: result.threshold,
      overlap: result.overlap === undefined ? undefined : percent(result.overlap),
      coverage: result.coverage === undefined ? undefined : percent(result.coverage),
      resolution: result.resolution,
      rms: result.rms,
      '95th percentile': result.p95,
      'largest deviation': result.max,
      tolerance: result.tolerance,
      note: remarks(result) || undefined,
    });
  });
