import { count, noveltyOption, shapeCommand } from '../options.ts';

export default shapeCommand('classify', 'name the class of each shape', 'classify scans/ --model furniture.model')
  .argument('<path...>', 'files or folders')
  .requiredOption('--model <file>', 'a model from "shapeprint train"')
  .option('--top <n>', 'how many classes to list (default: 3)', count)
  .addOption(noveltyOption())
  .action(async (paths, options) => {
    const { printResults, reporting } = await import('../output.ts');
    const { percent } = await import('../table.ts');
    const { classify } = await import('../../commands/classify.ts');
    (await import('../engine.ts')).tuneForMatrices();
    await printResults(classify(paths, reporting(options)), options, {
      file: ({ file }) => file,
      label: ({ label, hint }) => label ?? `(unknown${hint ? `: ${hint.text}` : ''})`,
      likeliest: ({ top }) => top.map(({ label, probability }) => `${label} ${percent(probability)}`).join(', '),
    });
  });
