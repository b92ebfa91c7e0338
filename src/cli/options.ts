import { Command, InvalidArgumentError, Option } from 'commander';
import { unitNamed } from '../formats/units.ts';
import type { Unit } from '../geometry/shape.ts';

export function lengthUnit(text: string): Unit {
  const unit = unitNamed(text);
  if (!unit) throw new InvalidArgumentError('Use um, mm, cm, m, in or ft.');
  return unit;
}

/** A parser for an option that takes a number for which `allows` holds. */
export const numberThat = (allows: (value: number) => boolean, wanted: string) => (text: string) => {
  const value = text.trim() === '' ? Number.NaN : Number(text);
  if (!(Number.isFinite(value) && allows(value))) throw new InvalidArgumentError(`Give ${wanted}.`);
  return value;
};

export const count = numberThat((value) => Number.isInteger(value) && value > 0, 'a whole number above 0');
export const positive = numberThat((value) => value > 0, 'a number above 0');
const seed = numberThat((value) => value === value >>> 0, 'a whole number from 0 to 4294967295');

/** A command with an example in its help, and the options that every command has. */
export const command = (name: string, summary: string, ...examples: string[]): Command =>
  new Command(name)
    .description(summary)
    .addHelpText('after', `\nExample:\n${examples.map((example) => `  shapeprint ${example}`).join('\n')}`)
    .option('--json', 'print one JSON object a line')
    .option('--seed <n>', 'seed for every random choice (default: 1)', seed)
    .option('--threads <n>', 'threads to use (default: all cores)', count);

/** A command that reads 3D files. */
export const shapeCommand = (name: string, summary: string, ...examples: string[]): Command =>
  command(name, summary, ...examples)
    .option('--include <glob>', 'take only these files from a folder; may be repeated', (glob, globs?: string[]) => [
      ...(globs ?? []),
      glob,
    ])
    .option('--unit <unit>', 'length unit of files that state none: um, mm, cm, m, in or ft', lengthUnit)
    .option('--camera <camera>', 'camera of 16-bit depth PNGs: an intrinsics file, or fx,fy,cx,cy');

/** A command that reads 3D files and needs a label or id for each. */
export const labelledCommand = (name: string, summary: string, ...examples: string[]): Command =>
  shapeCommand(name, summary, ...examples)
    .option('--id-pattern <regex>', "name each file by this pattern's first group, matched on its name")
    .option('--labels <csv>', 'name files as listed in the columns "file" and "label"');

export const galleryOption = (): Option =>
  new Option('--gallery <gallery>', 'a file or a postgres:// URL (default: shapeprint.db)');

export const noveltyOption = () =>
  new Option('--novelty <limit>', 'call a shape unknown above this novelty (default: 1)').argParser(
    numberThat((limit) => limit > 0, 'a number above 0'),
  );

export const ownScoreOption = (): Option =>
  new Option('--own-score', "let a pointnet or elm matcher's own score decide, with no geometric verdict");

export const forceOption = (): Option =>
  new Option('--force', 'replace a file that is not an earlier output of this kind');

export const queueOption = (): Option => new Option('--queue', 'let the workers of a postgres:// gallery do the work');
