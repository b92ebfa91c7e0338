// From labelled scans to the vectors of their subsets, which a Siamese head learns from and a protocol measures.

import type { Settings } from '../../describe/method.ts';
import { ShapeprintError } from '../../errors.ts';
import { keyOf } from '../../gallery/key.ts';
import type { Random } from '../../geometry/random.ts';
import { type AugmentationType, subsetsOfScan } from '../../learn/augment.ts';
import { createDescriber } from '../../methods.ts';
import type { Input } from '../../node/files/inputs.ts';
import { labelOf } from '../../node/files/labels.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../../node/threads/map-shapes.ts';
import { defineTask } from '../../node/threads/task.ts';
import { isFailure, orThrow, results } from '../../results.ts';
import { cloudOf, type PointNet, type Size, sizeRatio } from '../pointnet/model.ts';
import type { Plan } from '../pointnet/training.ts';
import { type PointNetOptions, runPointNet, shareArrays } from './pointnet-run.ts';
import { applyToClouds, POINTNET_DEFAULTS, poolSize } from './train.ts';

export interface Scan {
  input: Input;
  id: string;
  key: string;
  /** For PointNet: the points that subsets are drawn from. */
  cloud?: { points: Float32Array; size: Size };
  /** For a method with a fixed descriptor: that of each subset. */
  vectors?: Float32Array[];
}

/** One subset of one scan. */
export interface Sample {
  id: string;
  scan: number;
  subset: number;
}

/** Shape and size are what tell identities apart, so PointNet sees them undisturbed. */
const UNDISTURBED = { stretch: 1, noise: 0 };

/** Reads each distinct scan, with what `subsets` subsets of it need. */
export async function readScans(inputs: Input[], settings: Settings, subsets: number, options: ShapeOptions) {
  const config = { settings, subsets, pool: poolSize(settings.points, inputs.length) };
  const task = scanTask(config, 'reading');
  const read = await results(mapShapes(task, inputs, options));
  const failures = read.filter(isFailure);
  const scans = [
    ...new Map((read.filter((each) => !isFailure(each)) as Scan[]).map((scan) => [scan.key, scan])).values(),
  ];
  if (scans.length === 0 && failures.length > 0) orThrow(failures[0]);
  return { scans, failures };
}

const scanTask = defineTask(
  import.meta.url,
  ({ settings, subsets, pool }: { settings: Settings; subsets: number; pool: number }): ShapeWork<Scan> => {
    const describer = ['pointnet', 'field'].includes(settings.method) ? undefined : createDescriber(settings);
    return ({ shape, input }) => ({
      input,
      id: labelOf(input, shape),
      key: keyOf(shape),
      cloud: settings.method === 'pointnet' ? cloudOf(shape, pool) : undefined,
      vectors: describer && Array.from({ length: subsets }, (_, variant) => describer.features(shape, variant)),
    });
  },
);

/** The samples of each identity, in order of id. One that has fewer than `fewest` is left out. */
export function samplesById(
  scans: Scan[],
  { type, subsamples }: { type: AugmentationType; subsamples: number },
  fewest: { samples: number; identities: number },
): Sample[][] {
  const byId = new Map<string, number[]>();
  for (const [scan, { id }] of scans.entries()) if (!byId.get(id)?.push(scan)) byId.set(id, [scan]);
  const groups = [...byId]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, own]) =>
      own.flatMap((scan, place) =>
        Array.from({ length: subsetsOfScan(type, subsamples, place, own.length) }, (_, subset) => ({
          id,
          scan,
          subset,
        })),
      ),
    )
    .filter((group) => group.length >= fewest.samples);
  if (groups.length >= fewest.identities) return groups;
  throw new ShapeprintError(
    'bad-data-set',
    `this needs ${fewest.identities} identities with ${fewest.samples} or more samples each, and there are ${groups.length}. Give each identity a folder, or raise --subsamples.`,
  );
}

export interface DescribingOptions extends PointNetOptions {
  epochs?: number;
  dropout?: number;
  /** PointNet trains on the very subsets that the samples name, and not on fresh ones of the same scans. */
  fixedSubsets?: boolean;
}

/** Gives each sample its vector. PointNet is first trained to name the identities of `training`, and also gives its guess. */
export async function describeSamples(
  scans: Scan[],
  [training, others]: Sample[][],
  settings: Settings,
  options: DescribingOptions,
  random: Random,
): Promise<{ described: (Sample & { vector: Float32Array; guess?: string })[][]; pointnet?: PointNet }> {
  if (settings.method !== 'pointnet') {
    const describe = (sample: Sample) => ({
      ...sample,
      vector: scans[sample.scan].vectors?.[sample.subset] as Float32Array,
    });
    return { described: [training.map(describe), others.map(describe)] };
  }
  const { epochs = POINTNET_DEFAULTS.epochs, dropout = POINTNET_DEFAULTS.dropout } = options;
  const read = scans.map(({ cloud }) => cloud as Required<Scan>['cloud']);
  const { size } = read[training[0].scan];
  const clouds = shareArrays(read.map((cloud) => cloud.points.map((value) => value * sizeRatio(cloud.size, size))));
  const ids = [...new Set(training.map(({ id }) => id))];
  const seed = Math.floor(random() * 2 ** 31);
  const drawOf = ({ scan, subset }: Sample) => ({ cloud: scan, seed: seed + subset * scans.length + scan });
  const plan: Plan = {
    classes: scans.map(({ id }) => ids.indexOf(id)),
    training: training.map((sample) => (options.fixedSubsets ? drawOf(sample) : { cloud: sample.scan })),
    validation: [],
    points: settings.points,
    pose: settings.pose,
    disturbance: UNDISTURBED,
    epochs,
    dropout,
    seed,
  };
  const { weights } = await runPointNet(plan, clouds, options);
  const samples = [...training, ...others];
  const answers = await applyToClouds(weights, clouds, settings.points, samples.map(drawOf), options);
  const described = answers.map(({ scores, descriptor }, i) => ({
    ...samples[i],
    vector: descriptor,
    guess: ids[scores.indexOf(Math.max(...scores))],
  }));
  return {
    described: [described.slice(0, training.length), described.slice(training.length)],
    pointnet: { ...weights, size },
  };
}
