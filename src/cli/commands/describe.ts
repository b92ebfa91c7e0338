import { withMethodOptions } from '../method-options.ts';
import { forceOption, shapeCommand } from '../options.ts';

const SHOWN_VALUES = 4;

export default withMethodOptions(
  shapeCommand('describe', 'turn each shape into a vector', 'describe scans/ --out vectors.npy'),
)
  .argument('<path...>', 'files or folders')
  .option('--model <file>', "use this model's learned vector")
  .option('--out <file>', 'also write the vectors to a .csv file, or to a .npy file with the names in .files.csv')
  .addOption(forceOption())
  .action(async (paths, options) => {
    const { printResults, reporting } = await import('../output.ts');
    const { describe } = await import('../../commands/describe.ts');
    (await import('../engine.ts')).tuneForMatrices();
    await printResults(describe(paths, reporting(options)), options, {
      file: ({ file }) => file,
      method: ({ method }) => method,
      length: ({ vector }) => vector.length,
      vector: ({ vector }) =>
        `${Array.from(vector.subarray(0, SHOWN_VALUES), (value) => value.toFixed(4)).join(' ')} …`,
    });
  });
