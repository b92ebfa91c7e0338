import { withMethodOptions } from '../method-options.ts';
import { count, forceOption, labelledCommand, numberThat } from '../options.ts';

const anyNumber = numberThat(() => true, 'a number');

export default withMethodOptions(
  labelledCommand('train', 'learn classes from labelled shapes', 'train furniture/ --out furniture.model'),
)
  .argument('<dir>', 'a folder for each class; only the train folders are used, where there are any')
  .requiredOption('--out <file>', 'the model file to write')
  .option('--task <task>', 'classify (default), or match to tell look-alike identities apart')
  .option('--size', 'size is evidence for the class')
  .option('--views', 'the shapes are whole, and what will be classified is single views of them')
  .option('--epochs <n>', 'passes over the shapes (default: 40, and up to 80 for a small set)', count)
  .option('--subsamples <n>', 'disturbed copies of each shape to train on (default: set by the method)', anyNumber)
  .option('--type <1|2>', 'for a matcher: --subsamples for each identity (1) or each scan (2, default)', count)
  .option('--hidden <widths>', 'hidden layers (default: 512,256,128)', (text) => text.split(',').map(count))
  .option('--dropout <share>', 'share of hidden units dropped in each step (default: 0.2; pointnet: 0.3)', anyNumber)
  .option('--device <device>', 'pointnet: cpu (default), or gpu through WebGPU')
  .option('--cache <folder>', "where to keep descriptors (default: the user's cache folder)")
  .option('--no-cache', 'keep no descriptors')
  .addOption(forceOption())
  .action(async (dir, options) => {
    const { printFailures, printResult, reporting } = await import('../output.ts');
    const { percent } = await import('../table.ts');
    const { train } = await import('../../commands/train.ts');
    (await import('../engine.ts')).tuneForMatrices();
    const trained = await train(dir, reporting(options));
    printFailures(trained.failures);
    const { model, labels, samples, validation, seconds } = trained;
    await printResult(trained, options, {
      model,
      labels: labels.join(', '),
      samples,
      validation: `${percent(validation.accuracy)} of ${validation.samples} held-out ${options.task === 'match' ? 'pairs' : options.views ? 'views' : 'shapes'}`,
      'mean of the classes': validation.balancedAccuracy && percent(validation.balancedAccuracy),
      seconds,
    });
  });
