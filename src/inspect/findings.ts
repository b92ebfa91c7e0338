import type { Fit } from '../compare/fit.ts';
import { compose, invert, movePoints, type Vector } from '../geometry/transform.ts';
import { toUnitSize } from '../surface/surface.ts';
import type { Inspection } from './inspect.ts';
import type { Region } from './regions.ts';

// An inspection in the reference's own coordinates and units, and the verdict on it.

export interface Tolerance {
  tolerance: number;
  minCoverage: number;
}

export interface Findings extends Pick<Fit, 'coverage' | 'resolution'> {
  reason?: 'out-of-tolerance' | 'too-little-seen';
  /** Each connected place past the tolerance, worst first. */
  regions: Region[];
  /** Whether deviations have a sign, which takes a closed mesh for the reference. */
  signed: boolean;
  /** What limits this inspection, in sentences. */
  notes: string[];
}

/** At least this share of the probe must lie where the reference has a surface. */
const MIN_MEASURED = 0.5;
/** A part that is wrong all over would list thousands. */
const MAX_REGIONS = 1000;

const brief = (length: number): number => Number(length.toPrecision(2));
const percent = (share: number): string => `${Math.floor(1000 * share) / 10}%`;

/** The pose and the sizes of the deviations, which are known without a tolerance too. */
export function measuresOf({ pair: { probe, reference }, pose, p95, max }: Inspection) {
  const transform = compose(invert(toUnitSize(reference)), pose, toUnitSize(probe));
  return {
    transform: [...Array.from(transform), 0, 0, 0, 1],
    p95: p95 * reference.radius,
    max: max * reference.radius,
  };
}

export function regionsIn({ gauge: { reference }, regions }: Inspection, count: number): Region[] {
  const toFile = invert(toUnitSize(reference));
  return regions.slice(0, count).map(({ kind, deviation, area, centre }) => ({
    kind,
    deviation: deviation * reference.radius,
    area: area * reference.radius ** 2,
    centre: [...movePoints(Float64Array.from(centre), toFile, new Float64Array(3))] as Vector,
  }));
}

export function findingsOf(inspection: Inspection, { tolerance, minCoverage }: Tolerance): Findings {
  const { gauge, coverage, scan, strays } = inspection;
  const { radius, mesh } = gauge.reference;
  const [resolution, max] = [inspection.resolution * radius, inspection.max * radius];
  let measured = scan.deviations.length;
  for (let i = 0; !gauge.isClosed && i < scan.deviations.length; i++) if (Number.isNaN(scan.deviations[i])) measured--;
  measured /= scan.deviations.length;
  const isTooLittle = tolerance < resolution || coverage < minCoverage || measured < MIN_MEASURED;
  const reason =
    max > Math.max(tolerance, resolution) ? 'out-of-tolerance' : isTooLittle ? 'too-little-seen' : undefined;
  const regions = regionsIn(inspection, MAX_REGIONS);
  const notes = [
    tolerance < resolution &&
      `The tolerance is finer than the resolution of ${brief(resolution)}, so the part cannot be shown to meet it.`,
    coverage < minCoverage &&
      `The scan shows ${percent(coverage)} of the reference, and ${percent(minCoverage)} is needed.`,
    measured < 0.99 && `${percent(1 - measured)} of the scan lies past the reference's edge, and is not measured.`,
    !mesh &&
      'The reference is a cloud, or was enrolled without its triangles, so the resolution is coarser and deviations have no sign.',
    mesh && !gauge.isClosed && 'The reference is an open mesh with no clear inside, so deviations have no sign.',
    strays > 0.01 * scan.deviations.length &&
      `${percent(strays / scan.deviations.length)} of the points were set aside as stray.`,
    inspection.regions.length > MAX_REGIONS &&
      `Only the worst ${MAX_REGIONS} of ${inspection.regions.length} regions are listed.`,
  ].filter((note) => typeof note === 'string');
  return { ...(reason && { reason }), coverage, resolution, regions, signed: gauge.isClosed, notes };
}
