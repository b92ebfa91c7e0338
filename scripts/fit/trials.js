// Generated probes, each measured against its own object and against the impostors that the matcher likes best.

import { basename, dirname, join } from 'node:path';
import { inScratchFolder, simulate } from '../../bench/programs.js';
import { showProgress } from '../../src/cli/progress.ts';
import { gaussian, seededRandom } from '../../src/geometry/random.ts';
import { compose, moveShape, normalised, randomRotation, rotationAbout } from '../../src/geometry/transform.ts';
import { enroll, readShape } from '../../src/index.ts';
import { findInputs } from '../../src/node/files/inputs.ts';
import { openSearch } from '../../src/node/galleries/open.ts';
import { mapInOrder } from '../../src/node/threads/pool.ts';
import { defineTask } from '../../src/node/threads/task.ts';
import { recognise } from '../../src/recognise/recognise.ts';
import { orThrow, results } from '../../src/results.ts';
import { prepareProbe } from '../../src/surface/readings.ts';
import { makeFamily } from './objects.js';
import { SCANNERS } from './scanners.js';

const FAMILIES = 54;
const MEMBERS = 4;
const FACES = { seed: 901, count: 50, kinds: ['neutral', 'turned', 'expression', 'occluded', 'everything'] };
/** A second view is up to this many radians from the enrolled one. */
const VIEW_CHANGE = 0.5;

const objectOf = (number) => makeFamily(Math.floor(number / MEMBERS), MEMBERS)[number % MEMBERS];
const objects = [...Array(FAMILIES * MEMBERS).keys()].filter(objectOf);

/** Take 0 is the view to enroll. The others of an object are from near it. */
function scanOf({ object, kind, take }) {
  const random = seededRandom(1e4 * take + 10 * object + Object.keys(SCANNERS).indexOf(kind));
  const axis = normalised([0, 1, 2].map(() => gaussian(random)));
  const turn = compose(rotationAbout(axis, take ? VIEW_CHANGE * random() : 0), randomRotation(seededRandom(object)));
  return SCANNERS[kind](moveShape(objectOf(object), turn), random);
}

/** Whether the scan holds nothing that tells an impostor from its own object. No limit could refuse such a pair. */
function isTied(own, impostor) {
  if (own.pair.probe !== impostor.pair.probe || own.gaps.length !== impostor.gaps.length) return false;
  const width = (2 * own.bulk) / own.pair.ratio;
  const closeness = ({ gaps, pair }, i) => 1 / (1 + (gaps[i] / pair.ratio / width) ** 2);
  const leads = own.gaps.map((_, i) => closeness(own, i) - closeness(impostor, i));
  const [forOwn, against] = [1, -1].map((side) => leads.filter((lead) => side * lead > 0.4).length);
  return forOwn < 2 * against + 0.004 * leads.length && impostor.missing < own.missing + 0.04;
}

const summaryOf = ({ pair, motion, states, discs, gaps, heights, ...summary }) => summary;

const trialTask = defineTask(import.meta.url, async ({ gallery, set }) => {
  const index = await (await openSearch({ gallery })).searchIndex();
  return async (job) => {
    const scan = job.file ? await readShape(job.file) : scanOf(job);
    // A view may be left with next to nothing.
    if (scan.positions.length < 600) return [];
    // Under this threshold the search ends with its usual shortlist, whatever the limits are now.
    const { findings } = await recognise(prepareProbe(scan), index, { threshold: 0 });
    const own = findings.find(({ id }) => id === job.id);
    const impostors = findings.filter(
      (finding) => own && finding !== own && (set === 'faces' || !isTied(own, finding)),
    );
    return own ? [{ set, kind: job.kind, own: summaryOf(own), impostors: impostors.map(summaryOf) }] : [];
  };
});

async function trialsOf(set, folder, sources, jobs) {
  const options = { gallery: join(folder, `${set}.db`), onProgress: showProgress };
  (await enroll(sources, options)).forEach(orThrow);
  const task = trialTask({ gallery: options.gallery, set }, set);
  return (await results(mapInOrder(task, jobs, options))).flat();
}

const jobOf = (object, kind, take) => ({ id: String(object), object, kind, take });

function solids(folder) {
  const finer = ['metrology', 'handheld', 'laser', 'sampler'];
  const kindsOf = (object) => ['pattern', 'stereo', finer[object % 4], finer[(object + 1 + ((object >> 2) % 3)) % 4]];
  const models = objects.map((object) => ({ ...objectOf(object), label: String(object) }));
  return trialsOf(
    'solids',
    folder,
    models,
    objects.flatMap((object) => kindsOf(object).map((kind) => jobOf(object, kind, 1))),
  );
}

function views(folder) {
  const jobs = objects.map((object) =>
    jobOf(object, ['laser', 'pattern', 'stereo'][Math.floor(object / MEMBERS / 2) % 3], 2),
  );
  const enrolled = jobs.map((job) => ({ ...scanOf({ ...job, take: 0 }), label: job.id }));
  return trialsOf(
    'views',
    folder,
    enrolled.filter(({ positions }) => positions.length >= 600),
    jobs,
  );
}

async function faces(folder) {
  const { seed, count, kinds } = FACES;
  simulate('faces', folder, '--seed', seed, '--count', count, '--scans', 1, '--only', ['gallery', ...kinds].join());
  const files = await findInputs(kinds.map((kind) => join(folder, kind)));
  const jobs = files.map(({ file }) => ({ file, id: basename(dirname(file)), kind: basename(dirname(dirname(file))) }));
  return trialsOf('faces', folder, join(folder, 'gallery'), jobs);
}

export const measureTrials = () =>
  inScratchFolder(async (folder) => [...(await solids(folder)), ...(await views(folder)), ...(await faces(folder))]);
