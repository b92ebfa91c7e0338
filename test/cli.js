import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { enableCompileCache } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../src/cli/main.ts', import.meta.url));

// Each new process would otherwise strip the source's types again.
process.env.NODE_COMPILE_CACHE ??= enableCompileCache().directory;

/** On a busy machine, any command may take long enough to log its progress. */
const withoutProgress = (stderr) => stderr.replace(/^.* [█░]{24} .*\n/gm, '');

/** Runs the CLI in `cwd`. `lines` holds its JSON lines, if it was given --json. */
export function shapeprint(args, cwd) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], { cwd, encoding: 'utf8' });
  const lines = args.includes('--json') ? stdout.split('\n').filter(Boolean) : [];
  return { status, stdout, stderr: withoutProgress(stderr), lines: lines.map((line) => JSON.parse(line)) };
}

const scratch = mkdtempSync(join(tmpdir(), 'shapeprint-test-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** A new folder that holds `files`, given as contents by relative path. It is removed when the tests end. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(scratch, 'case-'));
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  return folder;
}

/** Starts the CLI with --json. `ended` gives what `shapeprint` would, leaving out a line that a kill cut short. */
export function startShapeprint(args, cwd) {
  const child = spawn(process.execPath, [CLI, ...args, '--json'], { cwd });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      printed[name] += chunk;
    });
  }
  const ended = once(child, 'close').then(([status]) => {
    const lines = printed.stdout.split('\n').slice(0, -1);
    return { status, ...printed, lines: lines.map((line) => JSON.parse(line)) };
  });
  return { child, ended };
}
