// The package as a user gets it: installed outside the checkout, with nothing but its own dependencies.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { folderWith } from '../cli.js';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

export const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

/** A repository of the working tree as it stands, with nothing built. */
export function gitUrl() {
  const folder = folderWith();
  const files = run(CHECKOUT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((name) => name && existsSync(join(CHECKOUT, name)))) {
    cpSync(join(CHECKOUT, file), join(folder, file));
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'All']]) run(folder, 'git', ...identity, ...args);
  return `git+${pathToFileURL(folder)}`;
}

export function tarball() {
  const folder = folderWith();
  return join(folder, run(CHECKOUT, 'npm', 'pack', '--pack-destination', folder).trim().split('\n').at(-1));
}

/** A new project that depends on the package. */
export function projectWith(source) {
  const project = folderWith({ 'package.json': '{ "private": true, "type": "module" }' });
  run(project, 'npm', 'install', '--prefer-offline', '--no-audit', source);
  return project;
}
