import { basename, dirname, join } from 'node:path';
import { showProgress } from '../../src/cli/progress.ts';
import { enroll, gallery, train } from '../../src/index.ts';
import { runTrials } from '../../src/node/evaluation/trials.ts';
import { findLabelled } from '../../src/node/files/labels.ts';
import { orThrow } from '../../src/results.ts';
import { inScratchFolder, simulate } from '../programs.js';

/**
 * For each seed: simulates a set, enrolls its gallery, and identifies each folder of `probes` as `identify` would.
 * Returns the trials of each folder over all seeds. `alsoMeasure` sees a set's folder before it is removed.
 */
export async function pooledTrials(kind, probes, { seeds, size, trained, only = ['gallery', ...probes] }, alsoMeasure) {
  const pooled = Object.fromEntries(probes.map((name) => [name, []]));
  for (const seed of seeds) {
    await inScratchFolder(async (folder) => {
      simulate(kind, folder, '--seed', seed, ...size, '--only', [...only, ...(trained ? ['train'] : [])].join());
      const options = { gallery: join(folder, 'gallery.db'), onProgress: showProgress };
      const model = trained ? join(folder, 'matcher.model') : undefined;
      if (model) await train(join(folder, 'train'), { task: 'match', out: model, onProgress: showProgress });
      (await enroll(join(folder, 'gallery'), { ...options, model })).forEach(orThrow);
      const ids = (await gallery.list(options)).map(({ id }) => id);
      for (const name of probes) {
        const { trials, failures } = await runTrials(await findLabelled(join(folder, name), {}), options);
        // A view along a thin part may hold a handful of points. It counts as a miss.
        for (const { file, error } of failures) {
          if (error.code !== 'too-few-points') throw new Error(error.message);
          trials.push({ file, truth: basename(dirname(file)), named: null, candidates: [] });
        }
        pooled[name].push(...trials.map((trial) => ({ ...trial, ids })));
        console.error(
          `${kind}, seed ${seed}, ${name}: ${trials.filter(inTop(1)).length} of ${trials.length} at rank 1`,
        );
      }
      await alsoMeasure?.(folder);
    });
  }
  return pooled;
}

export const inTop =
  (rank) =>
  ({ truth, candidates }) =>
    candidates.slice(0, rank).some(({ id }) => id === truth);
export const hasOwnName = ({ truth, named }) => named === truth;
export const hasWrongName = ({ truth, named }) => named !== null && named !== truth;

export const share = (figure, items, holds, target) => ({
  figure,
  hits: items.filter(holds).length,
  total: items.length,
  target,
});

/** How often trials of enrolled objects rank their own first, get their own name, and get another. */
export const namingFigures = (name, trials, { rank1, own, wrong }) => [
  share(`${name}: rank-1`, trials, inTop(1), `≥ ${rank1}%`),
  share(`${name}: given their own name`, trials, hasOwnName, `≥ ${own}%`),
  share(`${name}: given a wrong name`, trials, hasWrongName, wrong ? `≤ ${wrong}%` : 'none'),
];
