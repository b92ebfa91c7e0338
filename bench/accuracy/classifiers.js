// What the benchmarks of classifiers share.
import { join } from 'node:path';
import { tuneForMatrices } from '../../src/cli/engine.ts';
import { classify, train } from '../../src/index.ts';
import { turnAtRandom } from '../../src/node/evaluation/turn.ts';
import { findLabelled, labelOf } from '../../src/node/files/labels.ts';
import { readShapes } from '../../src/node/files/read.ts';
import { orThrow } from '../../src/results.ts';
import { inScratchFolder } from '../programs.js';

tuneForMatrices();

/** The shapes of a data set, or of one side of it, each with its label. */
export async function labelledShapes(folder, split) {
  const labelled = [];
  for (const input of await findLabelled(folder, {}, split)) {
    const { shapes } = await readShapes(input.file);
    labelled.push(...shapes.map((shape) => ({ ...shape, label: labelOf(input, shape) })));
  }
  return labelled;
}

/** Trains a model and lends `work` a function that classifies labelled shapes with it. */
export const withClassifier = (sources, options, work) =>
  inScratchFolder(async (folder) => {
    const model = join(folder, 'model');
    const { validation, seconds } = await train(sources, { ...options, out: model });
    console.error(
      `Trained ${JSON.stringify(options)} in ${seconds.toFixed(0)} s: validation ${validation.accuracy.toFixed(3)}`,
    );
    return work(async (shapes) =>
      (await classify(shapes, { model })).map((answer, i) => ({ ...orThrow(answer), truth: shapes[i].label })),
    );
  });

export const turned = (shapes, seed) => shapes.map((shape) => turnAtRandom(shape, seed));

export const shareOf = (items, holds) => items.filter(holds).length / items.length;

export const accuracy = (answers) => shareOf(answers, ({ top, truth }) => top[0].label === truth);

export const unknown = (answers) => shareOf(answers, ({ label }) => label === null);

/** The share of answers with the same likeliest class and the same label, null included. */
export const agreement = (answers, others) =>
  shareOf(answers, ({ label, top }, i) => label === others[i].label && top[0].label === others[i].top[0].label);

/** Runs `measure` for each seed. It returns shares by figure, and each is reported as its mean and every seed's value. */
export async function overSeeds(seeds, measure, targets = {}) {
  const runs = [];
  for (const seed of seeds) {
    runs.push(await measure(seed));
    console.error(`Seed ${seed}: ${JSON.stringify(runs.at(-1))}`);
  }
  return Object.keys(runs[0]).map((figure) => {
    const values = runs.map((run) => 100 * run[figure]);
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    const each = values.length > 1 ? ` (${values.map((value) => value.toFixed(1)).join(', ')})` : '';
    return { figure, value: `${mean.toFixed(2)}%${each}`, target: targets[figure] };
  });
}
