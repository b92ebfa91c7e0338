import { execFileSync } from 'node:child_process';
import { quantile } from '../../src/geometry/measure.ts';
import { CLI } from '../../test/cli.js';
import { timed } from '../programs.js';

const TRIES = 21;

/** The peer here is a bare `node` start. The two take turns, and each time is a median. */
export default async function help() {
  const [ours, bare] = [[], []];
  for (let i = 0; i < TRIES; i++) {
    ours.push((await timed(() => execFileSync(process.execPath, [CLI, '--help']))).seconds);
    bare.push((await timed(() => execFileSync(process.execPath, ['--eval', '']))).seconds);
  }
  return { job: '--help, against a bare node', ours: quantile(ours, 0.5), peer: quantile(bare, 0.5), target: 0.5 };
}
