import { join } from 'node:path';
import { ErrorCurve } from '../../src/evaluate/error-curve.ts';
import { pairUp } from '../../src/evaluate/trials.ts';
import { verify } from '../../src/index.ts';
import { findInputs } from '../../src/node/files/inputs.ts';
import { mapInOrder } from '../../src/node/threads/pool.ts';
import { defineTask } from '../../src/node/threads/task.ts';
import { orThrow, results } from '../../src/results.ts';
import { hasOwnName, hasWrongName, inTop, pooledTrials, share } from './simulated.js';

const RANK_1_TARGETS = { neutral: 99.5, unaligned: 99.5, turned: 99, expression: 95, occluded: 95, everything: 80 };
const TRAINED_TARGETS = { ...RANK_1_TARGETS, expression: 98, occluded: 98, everything: 92 };

/** With 1,050 probes, enough pairs to see a false accept rate of 0.1%. */
const IMPOSTORS_EACH = 2;

const verifyTask = defineTask(import.meta.url, () => async ({ probe, reference, genuine }) => ({
  genuine,
  match: orThrow(await verify(probe, reference)).match,
}));

/** Each neutral scan against its own gallery file and those of the next few people, with no gallery. */
async function verifyPairs(folder) {
  const [references, probes] = [await findInputs(join(folder, 'gallery')), await findInputs(join(folder, 'neutral'))];
  const pairs = probes.flatMap(({ file, folders }) => {
    const own = references.findIndex((reference) => reference.folders[0] === folders[0]);
    return Array.from({ length: Math.min(1 + IMPOSTORS_EACH, references.length) }, (_, step) => ({
      probe: file,
      reference: references[(own + step) % references.length].file,
      genuine: step === 0,
    }));
  });
  return results(mapInOrder(verifyTask(undefined, 'verifying'), pairs));
}

/** Ids are numbered within their own gallery, so that pooling adds no pairs across seeds. */
function equalErrorRate(trials) {
  const numbered = trials.map(({ truth, candidates, ids }) => ({
    truth: ids.indexOf(truth),
    candidates: candidates.map((candidate) => ({ ...candidate, id: ids.indexOf(candidate.id) })),
  }));
  return new ErrorCurve(pairUp(numbered, [...trials[0].ids.keys()])).equalErrorRate();
}

export default async function faces(options) {
  const pairs = [];
  const folders = [...Object.keys(RANK_1_TARGETS), 'strangers'];
  // Two files have no model, so their figures are the same with one.
  const alsoVerify = async (folder) => pairs.push(...(await verifyPairs(folder)));
  const trials = await pooledTrials('faces', folders, options, options.trained ? undefined : alsoVerify);
  const accepted = (figure, wanted, target) =>
    share(
      figure,
      pairs.filter(({ genuine }) => genuine === wanted),
      ({ match }) => match,
      target,
    );
  return [
    ...Object.entries(options.trained ? TRAINED_TARGETS : RANK_1_TARGETS).map(([name, target]) =>
      share(`${name}: rank-1`, trials[name], inTop(1), `≥ ${target}%`),
    ),
    { figure: 'neutral: EER', value: `${(100 * equalErrorRate(trials.neutral)).toFixed(3)}%`, target: '≤ 0.1%' },
    share('neutral: given their own name', trials.neutral, hasOwnName, '≥ 97%'),
    share('strangers: given a name', trials.strangers, hasWrongName, '≤ 1%'),
    accepted('verify on two files: genuine pairs accepted', true, '≥ 97%'),
    accepted('verify on two files: impostor pairs accepted', false, '≤ 0.1%'),
  ].filter(({ total }) => total !== 0);
}
