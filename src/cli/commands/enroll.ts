import { galleryOption, labelledCommand, queueOption } from '../options.ts';

export default labelledCommand('enroll', 'add scans or models to a gallery', 'enroll parts/ --gallery parts.db')
  .argument('<path...>', 'files or folders; a file is named after its folder, or else its stem')
  .addOption(galleryOption())
  .option('--id <id>', 'enroll every file under this id')
  .option('--replace', 'erase what these ids held before')
  .option('--model <file>', 'a matcher from "train --task match"; the gallery keeps it')
  .addOption(queueOption())
  .action(async (paths: string[], options) => {
    const { printResults, reporting } = await import('../output.ts');
    const { enroll } = await import('../../commands/enroll.ts');
    await printResults(enroll(paths, reporting(options)), options, {
      file: ({ file }) => file,
      id: ({ id }) => id,
      status: ({ added, replaced }) => (replaced ? `replaced ${replaced}` : added ? 'added' : 'already enrolled'),
    });
  });
