import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { shared } from '../test/shared.js';

export { shared };

const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

const run = (program, args) =>
  execFileSync(program, args.map(String), {
    encoding: 'utf8',
    maxBuffer: Infinity,
    stdio: ['ignore', 'pipe', 'inherit'],
  });

const jsonLines = (text) =>
  text
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line));

/** Runs a peer through its launcher, which tunes its allocator, and returns the JSON lines that it printed. */
export const peerLines = (program, ...args) => jsonLines(run('sh', [shared('peers/run'), program, ...args]));

/** A peer's last JSON line. */
export const peer = (program, ...args) => peerLines(program, ...args).at(-1);

/** Runs a script of ours in the peers' Python, and returns the last JSON line that it printed. */
export const python = (...args) => jsonLines(run(join(process.env.PEERS, 'bin/python'), ['-B', ...args])).at(-1);

/** Runs the CLI in a new process and returns its JSON lines. */
export const shapeprint = (...args) => jsonLines(run(process.execPath, [CLI, ...args, '--json']));

/** Runs the scanner simulator. */
export const simulate = (...args) => void run(process.execPath, [shared('tools/make-scans.mjs'), ...args]);

/** What `work` returns, and the seconds that it took by the wall clock. */
export async function timed(work) {
  const started = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - started) / 1000 };
}

/** Runs `work` with an empty folder, which is removed afterwards. */
export async function inScratchFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'shapeprint-bench-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
