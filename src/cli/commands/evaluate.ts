import type { ClassifierEvaluation } from '../../node/evaluation/classifier.ts';
import type { MatcherEvaluation } from '../../node/evaluation/matcher.ts';
import type { PublishedEvaluation } from '../../published/node/protocol.ts';
import { withMethodOptions } from '../method-options.ts';
import { count, forceOption, labelledCommand, noveltyOption, ownScoreOption } from '../options.ts';

/** The report writes a split as 70-30. */
const split = (text: string): number =>
  count(text.replace(/^(\d+)[-/:](\d+)$/, (all, a, b) => (+a + +b === 100 ? a : all)));

export default withMethodOptions(
  labelledCommand(
    'evaluate',
    'measure a gallery, a classifier or a matcher on labelled shapes',
    'evaluate furniture/ --model furniture.model --rotate',
    'evaluate probes/ --gallery parts.db --scores scores.csv',
    'evaluate faces/ --method pointnet --points 2048 --protocol published',
  ),
)
  .argument('<dir...>', 'labelled shapes; only the test folders, where there are any')
  .option('--model <file>', 'the classifier or matcher to measure')
  .option('--gallery <file>', 'the gallery to measure')
  .option('--rotate', 'turn each shape by a random rotation first')
  .option('--top <n>', 'with --gallery: ids to compare with each probe (default: 10)', count)
  .option('--scores <file.csv>', 'with --gallery: write the score of every pair that was compared')
  .option('--report <file.html>', 'write the results as one page, with plots')
  .addOption(noveltyOption())
  .addOption(ownScoreOption())
  .option('--protocol <name>', 'default, or published: augment first and then split, as the IIT Indore report did')
  .option(
    '--split <percent>',
    'the share that trains: of the identities (default: 50), or published: of the samples (70)',
    split,
  )
  .option('--type <1|2>', '--subsamples for each identity (1) or each scan (2)', count)
  .option('--subsamples <n>', 'subsets to draw (published: 21)', count)
  .option('--epochs <n>', 'passes in training', count)
  .option('--device <device>', 'pointnet: cpu (default), or gpu through WebGPU')
  .option('--checkpoint <file>', 'pointnet: save its training here, and resume from it')
  .option('--out <file>', 'published: keep the matcher that was trained')
  .addOption(forceOption())
  .action(async (paths: string[], options) => {
    const { printFailures, printResult, printText, reporting } = await import('../output.ts');
    const { classifierFacts, classifierTables } = await import('../classifier-report.ts');
    const { matcherFacts, publishedFacts } = await import('../matcher-facts.ts');
    const { evaluate } = await import('../../commands/evaluate.ts');
    (await import('../engine.ts')).tuneForMatrices();
    const result = (await evaluate(paths, reporting(options))) as
      | ClassifierEvaluation
      | MatcherEvaluation
      | PublishedEvaluation;
    printFailures(result.failures);
    if ('protocol' in result) return printResult(result, options, publishedFacts(result));
    const isClassifier = 'confusion' in result;
    await printResult(result, options, isClassifier ? classifierFacts(result) : matcherFacts(result));
    if (isClassifier && !options.json) await printText(classifierTables(result));
  });
