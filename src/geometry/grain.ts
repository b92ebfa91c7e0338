import { kernels, output } from '../kernels/runtime.ts';
import { dotAt, lengthAt, quantile } from './measure.ts';
import { nearest, type Tree } from './neighbours.ts';
import { fitPatches, type Patches } from './normals.ts';
import { quadricScatter } from './quadric.ts';
import { evenIndices, gatherPoints } from './sample.ts';

/** How finely and how cleanly a cloud samples its surface, in the cloud's own units. */
export interface Grain {
  area: number;
  /** The standard deviation of the points across the surface. */
  noise: number;
  /** The smallest radius at which a patch shows the surface rather than the noise. */
  patchRadius: number;
  /** How many points such a patch usually holds. */
  patchPoints: number;
  /** The root mean square distance of the points from their centre. */
  size: number;
}

/** In a large cloud, a small error in the noise makes strays of many points, so it gets more seeds. */
const SEEDS = { fewest: 256, share: 1 / 2048 };
const PATCH_POINTS = 14;
/** A patch must be this many times as wide as the noise, or it cuts off the noise's tails. */
const PATCH_PER_NOISE = 5;
/** As a share of the size. Roughness over wider patches is the shape itself, which must not pass for noise. */
const MAX_NOISE_PATCH = 0.1;
/**
 * Noise is read from the flattest patches, since edges and curves add to the others, and scaled by how much such a
 * share understates it. The second reading serves where thin walls put two faces in most patches.
 */
const NOISE_READINGS = [
  { share: 0.3, factor: 1.25 },
  { share: 0.04, factor: 2.6 },
];
/** A plane takes the bend of a rod, and the two faces of a wall, for noise. What a quadric leaves bounds that. */
const NOISE_BOUND = { points: 32, factor: 2 };

/** Measures a cloud that is roughly centred on the origin. */
export function measureGrain(tree: Tree): Grain {
  const count = tree.points.length / 3;
  const seeds = gatherPoints(tree.points, evenIndices(count, Math.max(SEEDS.fewest, Math.floor(SEEDS.share * count))));
  const size = quantile(
    Float32Array.from({ length: seeds.length / 3 }, (_, i) => lengthAt(seeds, i)),
    0.6,
  );
  const { distances } = nearest(tree, seeds, PATCH_POINTS);
  const farthest = distances.filter((_, i) => i % PATCH_POINTS === PATCH_POINTS - 1);
  let patchRadius = quantile(farthest, 0.5);
  const mostNoise = NOISE_BOUND.factor * quadricScatter(tree, NOISE_BOUND.points);
  for (;;) {
    const patches = fitPatches(tree, seeds, { radius: patchRadius });
    const noise = Math.min(
      mostNoise,
      ...NOISE_READINGS.map(({ share, factor }) => factor * quantile(patches.roughness, share)),
    );
    const wider = 1.25 * patchRadius;
    if (patchRadius >= PATCH_PER_NOISE * noise || wider > MAX_NOISE_PATCH * size || wider === 0) {
      const areas = patches.radii.map(
        (radius, i) => (Math.PI * Math.min(radius, 3 * patchRadius) ** 2) / patches.sizes[i],
      );
      const area = (count * areas.reduce((sum, each) => sum + each)) / areas.length;
      const isTooSparse = patchRadius > 1.5 * MAX_NOISE_PATCH * size;
      return { area, noise: isTooSparse ? 0 : noise, patchRadius, patchPoints: quantile(patches.sizes, 0.5), size };
    }
    patchRadius = wider;
  }
}

/** The fewest points in a patch that `isStray` judges. */
export const MIN_PATCH_POINTS = 8;

/** A point stands off its patch past this many times the noise, which is taken as at least a share of the radius. */
const STANDING_OFF = { noises: 3.5, leastNoise: 0.02 };

/** Whether a point belongs to no surface, going by the patch round it. The test knows no direction. */
export function isStray({ normals, offsets, roughness, radii }: Patches, i: number, grain: Grain): boolean {
  const height = Math.abs(dotAt(offsets, i, normals));
  const noise = Math.max(grain.noise, STANDING_OFF.leastNoise * radii[i]);
  const standsOff = height > STANDING_OFF.noises * noise && height > 2.3 * roughness[i];
  if (radii[i] <= 1.5 * grain.patchRadius) return standsOff;
  const hasAllNeighboursToOneSide = lengthAt(offsets, i) > 0.68 * radii[i];
  const isInDust = radii[i] > 3 * grain.patchRadius && roughness[i] > 0.08 * radii[i];
  return standsOff || hasAllNeighboursToOneSide || isInDust;
}

/**
 * A run of points in spatial order shows the surface if it holds a few patches, most of it lies within 1.5 times the
 * radius that so many points usually fill, and it is little rougher than the noise.
 */
const RUN = { patches: 3, longest: 16384, widening: 1.5, inside: 0.75, roughest: 1.5 };
/** As a share of the height at which a point stands off. The rest allows for a patch's plane differing from a run's. */
const SURE_HEIGHT = 0.75;

/**
 * The tree's points from `first` to `end` that need a patch of their own. The others lie on the plane of a dense, flat
 * run of their neighbours, where `isStray` would hardly ever find one. `first` is a multiple of the longest run.
 */
export function doubtfulPoints(tree: Tree, grain: Grain, first: number, end: number): Uint32Array {
  const { patchPoints, patchRadius } = grain;
  const size = Math.min(RUN.longest, 2 ** Math.ceil(Math.log2(RUN.patches * Math.max(PATCH_POINTS, patchPoints))));
  const radius = RUN.widening * patchRadius * Math.sqrt(size / patchPoints);
  const noise = Math.max(grain.noise, STANDING_OFF.leastNoise * patchRadius);
  const limits = [RUN.inside * size, RUN.roughest * noise, SURE_HEIGHT * STANDING_OFF.noises * noise] as const;
  const doubtful = new Uint32Array(end - first);
  return doubtful.subarray(0, kernels.listDoubtful(tree.nodes, first, end, size, radius, ...limits, output(doubtful)));
}
