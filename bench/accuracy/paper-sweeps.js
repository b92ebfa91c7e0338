import { shared } from '../programs.js';
import { accuracy, labelledShapes, overSeeds, withClassifier } from './classifiers.js';

const BASE = [512, 256, 128];

/** Figures 4 and 5 of the paper, one setting changed at a time, without dropout as there. The costliest come last. */
const CHANGES = [
  {},
  { hidden: [512, ...BASE] },
  { hidden: [512, 512, ...BASE] },
  ...[16, 32, 64, 128].map((nodes) => ({ nodes })),
  ...[2048, 8192].map((probes) => ({ probes })),
  ...[512, 1024].map((nodes) => ({ nodes })),
];

export default async function paperSweeps({ seeds: [seed], data = shared('data/modelnet10') }) {
  const shapes = await labelledShapes(data, 'test');
  const figures = [];
  for (const change of CHANGES) {
    const figure = Object.entries(change).flat().join(' ') || '4,096 probes, 256 nodes, 3 hidden layers';
    const options = { method: 'elm', pose: 'aligned', dropout: 0, epochs: 20, seed, ...change };
    const measure = () =>
      withClassifier(data, options, async (answer) => ({ [figure]: accuracy(await answer(shapes)) }));
    figures.push(...(await overSeeds([seed], measure)));
  }
  return figures;
}
