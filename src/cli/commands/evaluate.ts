import { count, labelledCommand } from '../options.js';

export default labelledCommand(
  'evaluate',
  'measure a gallery or a classifier on labelled shapes',
  'evaluate probes/ --gallery parts.db --scores scores.csv',
)
  .argument('<dir...>', 'labelled shapes; only the test folders, where there are any')
  .option('--gallery <file>', 'the gallery to measure')
  .option('--rotate', 'turn each shape by a random rotation first')
  .option('--top <n>', 'with --gallery: ids to compare with each probe (default: 10)', count)
  .option('--scores <file.csv>', 'with --gallery: write the score of every pair that was compared')
  .action(async (paths: string[], options) => {
    const { printFailures, printResult, reporting } = await import('../output.js');
    const { matcherFacts } = await import('../matcher-facts.js');
    const { evaluate } = await import('../../node/evaluate.js');
    const result = await evaluate(paths, reporting(options));
    printFailures(result.failures);
    await printResult(result, options, matcherFacts(result));
  });
