import { seededRandom, shuffled } from '../../src/geometry/random.ts';
import { shared } from '../programs.js';
import { labelledShapes, overSeeds, turned, unknown, withClassifier } from './classifiers.js';

/** SHREC has no sides, so this many of each class train. */
const TRAINED = 10;

const SETS = {
  shrec07: { leftOut: 5, target: '80%' },
  modelnet10: { leftOut: 3, target: '60%' },
  lidar: { leftOut: 1, target: '80%' },
};

async function sidesOf(name) {
  const folder = shared(`data/${name}`);
  if (name !== 'shrec07') {
    const sides = [await labelledShapes(folder, 'train'), await labelledShapes(folder, 'test')];
    return () => sides;
  }
  const groups = [...Map.groupBy(await labelledShapes(folder), ({ label }) => label).values()];
  return (seed) => {
    const random = seededRandom(seed);
    const drawn = groups.map((group) => turned(shuffled(group, random), seed));
    return [drawn.flatMap((group) => group.slice(0, TRAINED)), drawn.flatMap((group) => group.slice(TRAINED))];
  };
}

/** Each seed leaves some classes out of training: at random, or in turn where it is only one. `data` picks one set. */
export default async function strangers({ seeds, data }) {
  const figures = [];
  for (const [name, { leftOut, target }] of Object.entries(SETS).filter(([each]) => each === (data ?? each))) {
    const sidesFor = await sidesOf(name);
    const [ofStrangers, ofKnown] = [`${name}: strangers called unknown`, `${name}: known shapes given a label`];
    function measure(seed) {
      const [training, test] = sidesFor(seed);
      const labels = [...new Set(training.map(({ label }) => label))];
      const out =
        leftOut === 1 ? [labels[seed % labels.length]] : shuffled(labels, seededRandom(seed)).slice(0, leftOut);
      const isKnown = ({ label }) => !out.includes(label);
      console.error(`Left out: ${out.join(', ')}`);
      return withClassifier(training.filter(isKnown), { seed }, async (answer) => ({
        [ofStrangers]: unknown(
          await answer(
            turned(
              test.filter((shape) => !isKnown(shape)),
              seed,
            ),
          ),
        ),
        [ofKnown]: 1 - unknown(await answer(turned(test.filter(isKnown), seed))),
      }));
    }
    figures.push(...(await overSeeds(seeds, measure, { [ofStrangers]: target, [ofKnown]: '93%' })));
  }
  return figures;
}
