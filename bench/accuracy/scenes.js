import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { showProgress } from '../../src/cli/progress.ts';
import { enroll, locate } from '../../src/index.ts';
import { orThrow } from '../../src/results.ts';
import { inScratchFolder, shared, simulate } from '../programs.js';

/** Scores the lines of `locate` against a set's true poses. */
export const scorePoses = (set, lines) =>
  JSON.parse(
    execFileSync(process.execPath, [shared('tools/score-poses.mjs'), set], {
      input: lines.map((line) => JSON.stringify(line)).join('\n'),
    }),
  );

async function tally(set, folder) {
  const options = { gallery: join(folder, 'gallery.db'), onProgress: showProgress };
  (await enroll(join(set, 'models'), options)).forEach(orThrow);
  return scorePoses(set, (await locate(join(set, 'scenes'), options)).map(orThrow));
}

async function simulated(source, { seeds, size }) {
  const tallies = [];
  for (const seed of seeds) {
    await inScratchFolder(async (folder) => {
      simulate('scenes', folder, '--seed', seed, ...size, '--source', shared(source));
      tallies.push(await tally(folder, folder));
    });
  }
  return tallies;
}

function figures(name, tallies, recall, precision) {
  const sum = (field) => tallies.reduce((total, each) => total + each[field], 0);
  return [
    { figure: `${name}: recall`, hits: sum('found'), total: sum('wanted'), target: `≥ ${recall}%` },
    { figure: `${name}: precision`, hits: sum('right'), total: sum('right') + sum('wrong'), target: `≥ ${precision}%` },
  ];
}

export default async (options) => [
  ...figures('real', [await inScratchFolder((folder) => tally(shared('data/real'), folder))], 85, 95),
  ...figures('simulated', await simulated('data/real/models', options), 92, 97),
  ...figures('simulated bricks', await simulated('data/bricks', options), 70, 95),
];
