import { Command } from 'commander';
import { command, galleryOption } from '../options.js';

const list = command('list', 'list the enrolled identities', 'gallery list --gallery parts.db')
  .addOption(galleryOption())
  .action(async (options) => {
    const { printResults } = await import('../output.js');
    const { gallery } = await import('../../node/gallery.js');
    await printResults(await gallery.list(options), options, { id: ({ id }) => id, scans: ({ scans }) => scans });
  });

const rename = command('rename', "change an identity's id", 'gallery rename 3001 brick-2x4 --gallery parts.db')
  .argument('<id>', 'the identity')
  .argument('<to>', 'its new id, which must not be enrolled')
  .addOption(galleryOption())
  .action(async (id: string, to: string, options) => {
    const { printResult } = await import('../output.js');
    const { gallery } = await import('../../node/gallery.js');
    const renamed = await gallery.rename(id, to, options);
    await printResult(renamed, options, { ...renamed });
  });

const remove = command('remove', 'erase identities and all their scans', 'gallery remove 3001 --gallery parts.db')
  .argument('[id...]', 'the identities to erase')
  .option('--id <id>', 'the same, as an option')
  .addOption(galleryOption())
  .action(async (given: string[], options, self: Command) => {
    const ids = [...given, ...(options.id === undefined ? [] : [options.id])];
    if (ids.length === 0) self.error("error: missing required argument 'id'");
    const { printResults, reporting } = await import('../output.js');
    const { gallery } = await import('../../node/gallery.js');
    await printResults(await gallery.remove(ids, reporting(options)), options, {
      removed: ({ id }) => id,
      scans: ({ scans }) => scans,
    });
  });

export default new Command('gallery')
  .description('list, rename or remove what is enrolled')
  .addHelpText('after', '\nExample:\n  shapeprint gallery list\n  shapeprint gallery remove 3001')
  .addCommand(list)
  .addCommand(rename)
  .addCommand(remove);
