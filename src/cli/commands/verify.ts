import type { Command } from 'commander';
import {
  forceOption,
  galleryOption,
  lengthUnit,
  numberThat,
  ownScoreOption,
  positive,
  shapeCommand,
} from '../options.ts';

const share = numberThat((value) => value >= 0 && value <= 1, 'a share from 0 to 1');

export default shapeCommand(
  'verify',
  'say whether a scan shows a given object, or meets a tolerance; exit status 1 if not',
  'verify scan.ply --id 3001 --gallery parts.db',
  'verify scan.ply model.stl --tolerance 0.2 --report part.html',
  'verify scans/ model.stl --tolerance 0.2',
)
  .argument('<probe>', 'the scan, or a folder of scans')
  .argument('[reference]', 'a scan or model to compare it with')
  .option('--id <id>', 'compare it with this enrolled identity instead')
  .addOption(galleryOption())
  .addOption(ownScoreOption())
  .option('--tolerance <length>', "match only if no deviation is larger, in the reference's units", positive)
  .option('--min-coverage <share>', 'with a tolerance, the least of the reference to show (default: 0.25)', share)
  .option('--reference-unit <unit>', "the reference's unit, where it differs from --unit", lengthUnit)
  .option('--deviation <file.ply>', "write the aligned scan with each point's deviation; a folder for a folder")
  .option('--report <file.html>', 'write the inspection as one page; a folder for a folder')
  .addOption(forceOption())
  .action(async (probe: string, reference: string | undefined, options, self: Command) => {
    if ((reference === undefined) === (options.id === undefined)) {
      self.error('error: give either a reference file or --id');
    }
    const { printVerdict, printVerdicts } = await import('../verdicts.ts');
    const { reporting } = await import('../output.ts');
    const { isFolder } = await import('../../node/files/inputs.ts');
    const { verify, verifyEach } = await import('../../commands/verify.ts');
    const claim = reference ?? { id: options.id };
    if (isFolder(probe)) await printVerdicts(verifyEach(probe, claim, reporting(options)), options);
    else await printVerdict(await verify(probe, claim, options), options);
  });
