import { innerProduct } from '../../src/describe/orthogonal.ts';
import { randomIndices, seededRandom } from '../../src/geometry/random.ts';
import { describe } from '../../src/index.ts';
import { shared } from '../programs.js';
import { accuracy, labelledShapes, overSeeds, shareOf, turned, unknown, withClassifier } from './classifiers.js';

const [TRAINED, LEFT_OUT] = [10, 5];

const TARGETS = {
  'ten shapes a class': '90%',
  'AUROC of novelty': '90%',
  'known shapes called unknown': '5% at most',
  'nearest vector has the same class': '92%',
};

const shuffled = (items, random) => Array.from(randomIndices(items.length, Infinity, random), (i) => items[i]);

/** The chance that a stranger scores higher than a known shape. */
const auroc = (known, strangers, score) =>
  shareOf(
    known.flatMap((a) => strangers.map((b) => score(b) - score(a))),
    (gap) => gap > 0,
  );

async function nearestAgrees(shapes) {
  const vectors = (await describe(shapes)).map(({ vector }) => vector);
  return shareOf(shapes, ({ label }, i) => {
    const likeness = vectors.map((other, j) => (i === j ? -1 : innerProduct(vectors[i], other)));
    return shapes[likeness.indexOf(Math.max(...likeness))].label === label;
  });
}

/** Few examples and unknown classes. Each seed draws its own split, classes to leave out, and poses for all shapes. */
export default async function shrec({ seeds }) {
  const all = await labelledShapes(shared('data/shrec07'));
  const labels = [...new Set(all.map(({ label }) => label))];
  async function measure(seed) {
    const [shapes, random] = [turned(all, seed), seededRandom(seed)];
    const classes = shuffled(labels, random).map((name) =>
      shuffled(
        shapes.filter(({ label }) => label === name),
        random,
      ),
    );
    const side = (groups, from, to) => groups.flatMap((group) => group.slice(from, to));
    const [strange, known] = [classes.slice(0, LEFT_OUT), classes.slice(LEFT_OUT)];
    const fewShot = await withClassifier(side(classes, 0, TRAINED), { seed }, (answer) =>
      answer(side(classes, TRAINED)),
    );
    const [ofKnown, ofStrange] = await withClassifier(side(known, 0, TRAINED), { seed }, async (answer) => [
      await answer(side(known, TRAINED)),
      await answer(side(strange, TRAINED)),
    ]);
    return {
      'ten shapes a class': accuracy(fewShot),
      'AUROC of novelty': auroc(ofKnown, ofStrange, ({ novelty }) => novelty),
      'AUROC of the top probability': auroc(ofKnown, ofStrange, ({ top }) => -top[0].probability),
      'known shapes called unknown': unknown(ofKnown),
      'strangers called unknown': unknown(ofStrange),
      'nearest vector has the same class': await nearestAgrees(shapes),
    };
  }
  return overSeeds(seeds, measure, TARGETS);
}
