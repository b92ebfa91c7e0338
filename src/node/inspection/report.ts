import { createRequire } from 'node:module';
import type { InspectionReport } from '../../evaluate/report.ts';
import { picturesOf } from '../../picture/inspection.ts';
import { DEFAULT_MIN_COVERAGE, type Verification } from '../../recognise/verify.ts';
import { renderReport } from '../files/report.ts';
import type { VerifierOptions } from './verifier.ts';

const manifest = createRequire(import.meta.url)('../../../package.json');

const BINS = 60;
/** In tolerances: how far the histogram reaches to each side, at the least and at the most. */
const REACH = { least: 1.25, most: 6 };

function binsOf(deviations: Float32Array, radius: number, reach: number): InspectionReport['bins'] {
  const width = (2 * reach) / BINS;
  const counts = new Uint32Array(BINS);
  for (const deviation of deviations) {
    if (!Number.isNaN(deviation))
      counts[Math.max(0, Math.min(BINS - 1, Math.floor((deviation * radius + reach) / width)))]++;
  }
  return Array.from(counts, (count, bin) => ({ from: bin * width - reach, to: (bin + 1) * width - reach, count }));
}

/** The page that an engineer signs, as HTML. */
export function inspectionReport(
  { inspection: measure, ...result }: Verification,
  files: InspectionReport['files'],
  options: VerifierOptions,
): Promise<string> {
  const inspection = measure();
  const { probe, reference } = inspection.pair;
  const { radius } = reference;
  const span = result.tolerance ?? radius * Math.max(inspection.max, inspection.resolution);
  const reach = Math.min(REACH.most * span, REACH.least * Math.max(span, result.max));
  const { unit, referenceUnit, seed, tolerance, minCoverage = DEFAULT_MIN_COVERAGE } = options;
  return renderReport({
    kind: 'inspection',
    result,
    files,
    date: new Date().toISOString(),
    settings: {
      Tolerance: tolerance,
      'Least coverage': tolerance && minCoverage,
      Unit: unit,
      'Reference unit': referenceUnit,
      Seed: seed,
      Version: `shapeprint ${manifest.version}`,
    },
    unit: reference.unit ?? (result.scale === 1 ? probe.unit : undefined),
    span,
    ...picturesOf(inspection, span / radius),
    bins: binsOf(inspection.scan.deviations, radius, reach),
  });
}
