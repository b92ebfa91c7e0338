import type { ClassifierEvaluation } from '../../node/evaluate-classifier.js';
import type { MatcherEvaluation } from '../../node/evaluate-matcher.js';
import { count, labelledCommand } from '../options.js';

export default labelledCommand(
  'evaluate',
  'measure a gallery or a classifier on labelled shapes',
  'evaluate furniture/ --model furniture.model --rotate',
  'evaluate probes/ --gallery parts.db --scores scores.csv',
)
  .argument('<dir...>', 'labelled shapes; only the test folders, where there are any')
  .option('--model <file>', 'the classifier to measure')
  .option('--gallery <file>', 'the gallery to measure')
  .option('--rotate', 'turn each shape by a random rotation first')
  .option('--top <n>', 'with --gallery: ids to compare with each probe (default: 10)', count)
  .option('--scores <file.csv>', 'with --gallery: write the score of every pair that was compared')
  .option('--report <file.html>', 'write the results as one page, with plots')
  .action(async (paths: string[], options) => {
    const { printFailures, printResult, printText, reporting } = await import('../output.js');
    const { classifierFacts, classifierTables } = await import('../classifier-report.js');
    const { matcherFacts } = await import('../matcher-facts.js');
    const { evaluate } = await import('../../node/evaluate.js');
    const result = (await evaluate(paths, reporting(options))) as ClassifierEvaluation | MatcherEvaluation;
    printFailures(result.failures);
    const isClassifier = 'confusion' in result;
    await printResult(result, options, isClassifier ? classifierFacts(result) : matcherFacts(result));
    if (isClassifier && !options.json) await printText(classifierTables(result));
  });
