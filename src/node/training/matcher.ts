import { ShapeprintError } from '../../errors.ts';
import { DEFAULT_SEED, randomIndices, seededRandom } from '../../geometry/random.ts';
import { partialView, randomSubset, subsetsOfScan } from '../../learn/augment.ts';
import { type MatcherModel, packSurface, unpackSurface } from '../../recognise/trained/model.ts';
import { type Reference, trainingPairs } from '../../recognise/trained/pairs.ts';
import { type TrainingPair, trainHead } from '../../recognise/trained/training.ts';
import { apart, results } from '../../results.ts';
import { decodeRelief, storedRelief } from '../../retrieve/relief.ts';
import { meanOfKind } from '../../retrieve/template.ts';
import { decodeSurface, encodeSurface } from '../../surface/codec.ts';
import { prepareReference } from '../../surface/readings.ts';
import { prepareSurface } from '../../surface/surface.ts';
import { removeTable } from '../../surface/table.ts';
import type { Input } from '../files/inputs.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../threads/map-shapes.ts';
import { mapInOrder } from '../threads/pool.ts';
import { defineTask, type Work } from '../threads/task.ts';
import type { Learned, LearnOptions } from './options.ts';
import { distinct, readAgain, type Scan, scanOf } from './scans.ts';

type Prepared = Scan & { surface: Uint8Array };

const DEFAULT_SUBSAMPLES = { 1: 4, 2: 1 };
const TEMPLATE_SCANS = 32;
/** Three folds need two identities each. */
const MIN_IDENTITIES = 6;
/** More scans than this add time and memory, and nothing to a head with so few weights. */
const MAX_SCANS = 1500;
/** A view gets up to this many times its scan's own noise on top. */
const MAX_EXTRA_NOISE = 3;

/** Trains the default matcher: a template of the scans, and a head over their reliefs on it. */
export async function trainMatcher(inputs: Input[], options: LearnOptions): Promise<Learned> {
  const { seed, unit, epochs, type = 2, subsamples = DEFAULT_SUBSAMPLES[type] } = options;
  const random = seededRandom(seed);
  const [read, failures] = await apart(mapShapes(scanTask({ seed }, 'reading'), inputs, options));
  const byId = groupById(read);
  const labels = [...byId.keys()].sort();
  const scans = labels.flatMap((id, identity) =>
    (byId.get(id) as Prepared[]).map((scan, place, all) => ({
      ...scan,
      identity,
      views: subsetsOfScan(type, subsamples, place, all.length),
    })),
  );
  const refuse = (cause: string) => new ShapeprintError('bad-data-set', cause);
  const tooFew = refuse(`a matcher needs ${MIN_IDENTITIES} identities with two or more different scans each.`);
  if (labels.length < MIN_IDENTITIES) throw tooFew;

  const sample = Array.from(randomIndices(scans.length, TEMPLATE_SCANS, random), (i) =>
    decodeSurface(scans[i].surface),
  );
  const mean = meanOfKind(sample);
  if (!mean)
    throw refuse('these scans do not resemble each other, so there is nothing to learn. Enroll them with no model.');
  const template = packSurface(mean);
  const reliefs = await results(
    mapInOrder(
      reliefTask({ template }, 'aligning'),
      scans.map(({ surface }) => surface),
      options,
    ),
  );
  const placed = scans.map((scan, i) => ({ ...scan, relief: reliefs[i] }));
  const pairing = pairTask({ template, scans: placed, seed, unit }, 'pairing');
  const pairs = (await results(mapInOrder(pairing, [...placed.keys()], options))).flat();

  const paired = [...new Set(pairs.filter(({ genuine }) => genuine).map(({ identity }) => identity))];
  if (paired.length < MIN_IDENTITIES) throw tooFew;
  const renumbered = pairs
    .map((pair) => ({ ...pair, identity: paired.indexOf(pair.identity) }))
    .filter(({ identity }) => identity >= 0);
  const { head, validation } = await trainHead(unpackSurface(template), renumbered, { epochs, random });
  const model: MatcherModel = { task: 'match', template, head, trainedOn: scans.map(({ key }) => key) };
  return { model, validation, labels, samples: scans.length, failures };
}

/** The distinct scans of each identity that has more than one, up to the limit. */
function groupById(scans: Prepared[]): Map<string, Prepared[]> {
  const groups = [...Map.groupBy(distinct(scans), ({ id }) => id)].filter(([, own]) => own.length > 1);
  const each = Math.max(2, Math.floor(MAX_SCANS / groups.length));
  const random = seededRandom();
  const fewer = (own: Prepared[]) => Array.from(randomIndices(own.length, each, random).sort(), (i) => own[i]);
  return new Map(groups.slice(0, MAX_SCANS / 2).map(([id, own]) => [id, fewer(own)]));
}

const scanTask = defineTask(import.meta.url, ({ seed }: ShapeOptions): ShapeWork<Prepared> => {
  return (loaded) => ({ ...scanOf(loaded), surface: encodeSurface(prepareReference(loaded.shape, { seed })) });
});

const reliefTask = defineTask(
  import.meta.url,
  ({ template }: Pick<MatcherModel, 'template'>): Work<Uint8Array, Uint8Array | undefined> => {
    const surface = unpackSurface(template);
    return (scan) => storedRelief(surface, decodeSurface(scan));
  },
);

interface PairConfig extends Pick<MatcherModel, 'template'>, Pick<ShapeOptions, 'seed' | 'unit'> {
  scans: (Prepared & { identity: number; views: number; relief?: Uint8Array })[];
}

const pairTask = defineTask(
  import.meta.url,
  ({ template, scans, seed = DEFAULT_SEED, unit }: PairConfig): Work<number, TrainingPair[]> => {
    const mean = unpackSurface(template);
    const references = scans.map(
      ({ identity, relief, surface }): Reference | undefined =>
        relief && { identity, relief: decodeRelief(relief), surface: () => decodeSurface(surface) },
    );
    return async (place) => {
      const { identity, views, surface } = scans[place];
      const random = seededRandom(seed + place);
      const whole = decodeSurface(surface);
      const shape = removeTable(await readAgain(scans[place], unit));
      const partial = Array.from({ length: views }, () => {
        const subset = { positions: randomSubset(shape, undefined, random), unit: shape.unit };
        return prepareSurface(partialView(subset, MAX_EXTRA_NOISE * random() * whole.noise * whole.radius, random), {
          seed,
        });
      });
      const others = references.filter(
        (reference, i): reference is Reference => reference !== undefined && i !== place,
      );
      return [whole, ...partial].flatMap((probe) => trainingPairs(mean, probe, identity, others));
    };
  },
);
