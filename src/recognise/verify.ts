import { type DeviationMap, deviationMapOf, type Fit, fitOf } from '../compare/fit.ts';
import { inFull } from '../compare/verdict.ts';
import { storedRelief } from '../retrieve/relief.ts';
import type { Entry, Index } from '../retrieve/shortlist.ts';
import { sizeSignature } from '../retrieve/signature.ts';
import type { Template } from '../retrieve/template.ts';
import type { Probe } from '../surface/readings.ts';
import type { Surface } from '../surface/surface.ts';
import { passes, type Reason, type Recognition, reasonFor, recognise } from './recognise.ts';

export interface Verification extends Fit, Pick<Recognition, 'threshold' | 'guessedScale'> {
  match: boolean;
  /** Present when there is no match. */
  reason?: Reason;
  /** The 95th percentile and the largest of the deviations, in the reference's units. */
  p95: number;
  max: number;
  tolerance?: number;
  /** A factor, never guessed, under which the probe would match. */
  hint?: { scale: number };
  map: DeviationMap;
}

export interface VerifyOptions {
  threshold?: number;
  /** The largest deviation that passes, in the reference's units. It decides in place of the score. */
  tolerance?: number;
  /** A trained matcher. */
  template?: Template;
}

/** With a tolerance, at least this share of the probe must have been measured against the reference. */
const MIN_MEASURED = 0.5;

const scoreReason = (recognition: Recognition): Reason | undefined =>
  passes(recognition.findings[0], recognition.threshold) ? undefined : reasonFor(recognition);

function toleranceReason({ deviations, max }: DeviationMap, tolerance: number): Reason | undefined {
  if (max > tolerance) return 'out-of-tolerance';
  return deviations.filter(Number.isFinite).length < MIN_MEASURED * deviations.length ? 'too-little-seen' : undefined;
}

/** Compares a probe with one or more surfaces of the same object. */
export async function verifyProbe(
  probe: Probe,
  references: Surface[],
  options: VerifyOptions = {},
): Promise<Verification> {
  const { threshold, tolerance } = options;
  const template = options.template?.head && options.template;
  const entries = references.map(
    (surface, i): Entry => ({
      key: String(i),
      id: '',
      signature: sizeSignature(surface),
      relief: template && storedRelief(template.surface, surface),
    }),
  );
  const index: Index = { entries, template, load: async (keys) => keys.map((key) => references[Number(key)]) };
  const recognition = await recognise(probe, index, { top: 1, threshold });
  const { findings, hint, ...outcome } = recognition;
  const [finding] = findings;
  const map = deviationMapOf(inFull(finding));
  const reason =
    tolerance === undefined || finding.mirrored ? scoreReason(recognition) : toleranceReason(map, tolerance);
  const { p95, max } = map;
  return {
    match: reason === undefined,
    ...(reason && { reason }),
    ...outcome,
    ...fitOf(finding),
    p95,
    max,
    tolerance,
    ...(hint && { hint: { scale: hint.scale } }),
    map,
  };
}
