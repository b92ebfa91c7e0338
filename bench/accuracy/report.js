// The IIT Indore report's system beside the default matcher, under the report's protocol, and then the
// same trained matcher on new people: those of the next seed.
import { join } from 'node:path';
import { describe, enroll, evaluate } from '../../src/index.ts';
import { balancedPairs } from '../../src/published/node/pairs.ts';
import { orThrow } from '../../src/results.ts';
import { cosine } from '../../test/families.js';
import { inScratchFolder } from '../programs.js';
import { neutralFaces, optionsFor, percent } from './report-faces.js';

const NAMES = { pointnet: 'PointNet and Siamese head', landmarks: 'landmarks', field: 'default matcher' };

const rows = (name, rank1, accuracy, targets = []) => [
  { figure: `${name}: rank-1`, value: percent(rank1), target: targets[0] },
  ...(accuracy === undefined
    ? []
    : [{ figure: `${name}: verification`, value: percent(accuracy), target: targets[1] }]),
];

/** PointNet cannot name a person whom it never saw, so with no head its descriptors are compared by cosine. */
async function plainPointNet([enrolled, probes], model) {
  const described = async (folder) =>
    (await describe(folder, { model }))
      .map(orThrow)
      .map(({ file, vector }) => ({ id: file.split(/[/\\]/).at(-2), vector }));
  const references = await described(enrolled);
  const trials = (await described(probes)).map((probe) => ({
    truth: probe.id,
    candidates: references
      .map(({ id, vector }) => ({ id, score: cosine(vector, probe.vector) }))
      .sort((a, b) => b.score - a.score),
  }));
  const hits = trials.filter(({ truth, candidates }) => candidates[0].id === truth);
  return [
    hits.length / trials.length,
    balancedPairs(
      trials,
      references.map(({ id }) => id),
    ).accuracy,
  ];
}

async function measure(folder, method, { seeds: [seed], size, ...rest }) {
  const model = method === 'field' ? undefined : join(folder, `${method}.model`);
  const options = { ...optionsFor(method, rest), protocol: 'published', out: model };
  const published = await evaluate(neutralFaces(folder, seed, size, method), options);
  const faces = neutralFaces(folder, seed + 1, size, method);
  const gallery = join(folder, `${method}.db`);
  (await enroll(faces[0], { gallery, model })).forEach(orThrow);
  const { rank1, eer } = await evaluate(faces[1], { gallery, ownScore: Boolean(model) });
  const isPointNet = method === 'pointnet';
  return [
    ...(isPointNet ? rows('published, plain PointNet', published.plainAccuracy) : []),
    ...rows(
      `published, ${NAMES[method]}`,
      published.rank1,
      published.pairs.accuracy,
      isPointNet ? ['≥ 97%', '≥ 98.6%'] : [],
    ),
    ...(isPointNet ? rows('new people, plain PointNet', ...(await plainPointNet(faces, model))) : []),
    ...rows(`new people, ${NAMES[method]}`, rank1, 1 - eer),
  ];
}

export default (options) =>
  inScratchFolder(async (folder) => {
    const figures = [];
    for (const method of options.method ? [options.method] : Object.keys(NAMES)) {
      figures.push(...(await measure(folder, method, options)));
    }
    return figures;
  });
