import { Command } from 'commander';
import type { Damage } from '../../gallery/inspect.ts';
import { EXIT_ERROR } from '../exit.ts';
import { command, galleryOption } from '../options.ts';
import type { PrintOptions } from '../output.ts';

const list = command('list', 'list the enrolled identities', 'gallery list --gallery parts.db')
  .addOption(galleryOption())
  .action(async (options) => {
    const { printResults } = await import('../output.ts');
    const { gallery } = await import('../../commands/gallery.ts');
    await printResults(await gallery.list(options), options, { id: ({ id }) => id, scans: ({ scans }) => scans });
  });

const scans = command('scans', 'list single scans', 'gallery scans 3001 --gallery parts.db')
  .argument('[id...]', 'the identities; all by default')
  .addOption(galleryOption())
  .action(async (ids: string[], options) => {
    const { printResults } = await import('../output.ts');
    const { gallery } = await import('../../commands/gallery.ts');
    await printResults(await gallery.scans(ids, options), options, {
      id: ({ id }) => id,
      scan: ({ scan }) => scan,
      file: ({ file }) => file ?? '',
    });
  });

const rename = command('rename', "change an identity's id", 'gallery rename 3001 brick-2x4 --gallery parts.db')
  .argument('<id>', 'the identity')
  .argument('<to>', 'its new id, which must not be enrolled')
  .addOption(galleryOption())
  .action(async (id: string, to: string, options) => {
    const { printResult } = await import('../output.ts');
    const { gallery } = await import('../../commands/gallery.ts');
    const renamed = await gallery.rename(id, to, options);
    await printResult(renamed, options, { ...renamed });
  });

const remove = command('remove', 'erase identities, or single scans', 'gallery remove 3001 --gallery parts.db')
  .argument('[id...]', 'the identities to erase')
  .option('--id <id>', 'the same, as an option')
  .option(
    '--scan <scan>',
    'erase only this scan, by its digest or file in "gallery scans"; may repeat',
    (scan, others: string[] = []) => [...others, scan],
  )
  .addOption(galleryOption())
  .action(async (given: string[], options, self: Command) => {
    const ids = [...given, ...(options.id === undefined ? [] : [options.id])];
    if (ids.length === 0) self.error("error: missing required argument 'id'");
    const { printResults, reporting } = await import('../output.ts');
    const { gallery } = await import('../../commands/gallery.ts');
    await printResults(await gallery.remove(ids, reporting(options)), options, {
      removed: ({ id }) => id,
      scans: ({ scans }) => scans,
    });
  });

const check = command('check', 'read all of a gallery, and list what is damaged', 'gallery check --gallery parts.db')
  .addOption(galleryOption())
  .action(async (options) => {
    const { reporting } = await import('../output.ts');
    const { gallery } = await import('../../commands/gallery.ts');
    await printWithDamage(await gallery.check(reporting(options)), options);
  });

const exporting = command('export', 'copy a gallery into a new file', 'gallery export backup.db --gallery parts.db')
  .argument('[file]', 'the file to make')
  .option('--out <file>', 'the same, as an option')
  .addOption(galleryOption())
  .action(async (given: string | undefined, options, self: Command) => {
    const file = given ?? options.out ?? self.error("error: missing required argument 'file'");
    const { reporting } = await import('../output.ts');
    const { gallery } = await import('../../commands/gallery.ts');
    await printWithDamage(await gallery.export(file, reporting(options)), options);
  });

const importing = command('import', 'add all that another gallery holds', 'gallery import backup.db --gallery new.db')
  .argument('<source>', 'an export, any gallery file, or a postgres:// URL')
  .addOption(galleryOption())
  .action(async (source: string, options) => {
    const { reporting } = await import('../output.ts');
    const { gallery } = await import('../../commands/gallery.ts');
    await printWithDamage(await gallery.import(source, reporting(options)), options);
  });

async function printWithDamage(result: { scans: number; added?: number; damage: Damage[] }, options: PrintOptions) {
  const { printResult, warn } = await import('../output.ts');
  const { scans, added, damage } = result;
  for (const { message } of damage) warn(message);
  if (damage.length > 0) process.exitCode = EXIT_ERROR;
  await printResult(result, options, { scans, added, damage: damage.length || 'none' });
}

export default new Command('gallery')
  .description('list, rename, remove, check, export or import what is enrolled')
  .addHelpText('after', '\nExample:\n  shapeprint gallery list\n  shapeprint gallery remove 3001')
  .addCommand(list)
  .addCommand(scans)
  .addCommand(rename)
  .addCommand(remove)
  .addCommand(check)
  .addCommand(exporting)
  .addCommand(importing);
