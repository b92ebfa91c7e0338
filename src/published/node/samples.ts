// From labelled scans to the vectors of their subsets, which a Siamese head learns from and a protocol measures.

import type { Settings } from '../../describe/method.ts';
import { ShapeprintError } from '../../errors.ts';
import { type AugmentationType, subsetsOfScan } from '../../learn/augment.ts';
import { type Size, sizeOf } from '../../learn/size.ts';
import { methodOf } from '../../methods.ts';
import type { Input } from '../../node/files/inputs.ts';
import { mapShapes, type ShapeOptions, type ShapeWork } from '../../node/threads/map-shapes.ts';
import { defineTask } from '../../node/threads/task.ts';
import { type Scan, scanOf } from '../../node/training/scans.ts';
import { apart, orThrow } from '../../results.ts';
import { type Cloud, cloudOf, MOST_POINTS } from '../pointnet/model.ts';

/** The points kept of all shapes together, to draw subsets from: 400 MB. Each keeps at least two subsets' worth. */
const POOLED_POINTS = 2 ** 25;

/** With the points that PointNet draws its subsets from, or with a fixed descriptor of each subset. */
export type ReadScan = Scan & { cloud?: Cloud; size?: Size; vectors?: Float32Array[] };

/** One subset of one scan. */
export interface Sample {
  id: string;
  scan: number;
  subset: number;
}

/** Reads each scan, with what `subsets` subsets of it need. */
export async function readScans(inputs: Input[], settings: Settings, subsets: number, options: ShapeOptions) {
  const pool = Math.min(MOST_POINTS, Math.max(2 * settings.points, Math.floor(POOLED_POINTS / inputs.length)));
  const [scans, failures] = await apart(mapShapes(scanTask({ settings, subsets, pool }, 'reading'), inputs, options));
  if (scans.length === 0) failures.forEach(orThrow);
  return { scans, failures };
}

const scanTask = defineTask(
  import.meta.url,
  ({ settings, subsets, pool }: { settings: Settings; subsets: number; pool: number }): ShapeWork<ReadScan> => {
    const { isPublished, network, create } = methodOf(settings);
    if (!isPublished) return scanOf;
    if (network)
      return (loaded) => ({ ...scanOf(loaded), cloud: cloudOf(loaded.shape, pool), size: sizeOf(loaded.shape) });
    const { features } = create(settings);
    return (loaded) => ({
      ...scanOf(loaded),
      vectors: Array.from({ length: subsets }, (_, variant) => features(loaded.shape, variant)),
    });
  },
);

/** The samples of each identity, in order of id. One that has fewer than `fewest` is left out. */
export function samplesById(
  scans: Scan[],
  { type, subsamples }: { type: AugmentationType; subsamples: number },
  fewest: { samples: number; identities: number },
): Sample[][] {
  const groups = [...Map.groupBy(scans.keys(), (scan) => scans[scan].id)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, own]) =>
      own.flatMap((scan, place) => {
        const length = subsetsOfScan(type, subsamples, place, own.length);
        return Array.from({ length }, (_, subset) => ({ id, scan, subset }));
      }),
    )
    .filter((group) => group.length >= fewest.samples);
  if (groups.length >= fewest.identities) return groups;
  throw new ShapeprintError(
    'bad-data-set',
    `this needs ${fewest.identities} identities with ${fewest.samples} or more samples each, and there are ${groups.length}. Give each identity a folder, or raise --subsamples.`,
  );
}
