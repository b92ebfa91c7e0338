#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { ShapeprintError, withoutPasswords } from '../errors.ts';
import { COMMANDS } from './commands.ts';
import { EXIT_ERROR } from './exit.ts';

const LONG_JOB_MS = 1500;

const { description, version } = createRequire(import.meta.url)('../../package.json');
const program = new Command('shapeprint')
  .description(description)
  .version(version)
  .addHelpText('after', '\nExample:\n  shapeprint enroll parts/\n  shapeprint identify scan.ply');

// Short commands are spared the cost of changing a flag.
setTimeout(async () => (await import('./engine.ts')).collectSeldom(), LONG_JOB_MS).unref();

// A call to one command loads that command alone.
const called = process.argv[2];
const loaders = Object.hasOwn(COMMANDS, called) ? [COMMANDS[called]] : Object.values(COMMANDS);
for (const loaded of await Promise.all(loaders.map((load) => load()))) program.addCommand(loaded.default);

function throwInsteadOfExit(command: Command): void {
  command.configureOutput({ outputError: (text, write) => write(withoutPasswords(text)) });
  command.exitOverride().commands.forEach(throwInsteadOfExit);
}

// A reader that has seen enough, such as `head`, closes the pipe. That ends the work, and needs no message.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') process.stderr.write(`The results cannot be written: ${error.message}\n`);
  process.exit(EXIT_ERROR);
});

try {
  throwInsteadOfExit(program);
  await program.parseAsync();
} catch (thrown) {
  if (thrown instanceof CommanderError) process.exitCode = thrown.exitCode === 0 ? 0 : EXIT_ERROR;
  else {
    process.exitCode = EXIT_ERROR;
    const { warn } = await import('./output.ts');
    (await import('./progress.ts')).endProgress();
    if (thrown instanceof ShapeprintError) warn(thrown.message);
    else console.error(thrown);
  }
}
