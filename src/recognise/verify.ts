import { best, DEFAULT_THRESHOLD, scoreOf } from '../compare/decide.ts';
import { deviationMapOf, type Fit, fitOf } from '../compare/fit.ts';
import { inBestPose, inFull, verdictOn } from '../compare/verdict.ts';
import { ShapeprintError } from '../errors.ts';
import { compose } from '../geometry/transform.ts';
import { type Findings, findingsOf, measuresOf } from '../inspect/findings.ts';
import { type Inspection, inspect } from '../inspect/inspect.ts';
import { EFFORT, placement, searchPoses } from '../register/align.ts';
import { storedRelief } from '../retrieve/relief.ts';
import type { Entry, Index } from '../retrieve/shortlist.ts';
import { sizeSignature } from '../retrieve/signature.ts';
import type { Template } from '../retrieve/template.ts';
import type { Probe, Reference } from '../surface/readings.ts';
import { isPlausible, scaleBetween, UNIT_GUESSES } from '../surface/scale.ts';
import { MIRROR, type Surface } from '../surface/surface.ts';
import { type Finding, mirrorIfBetter, scaleToPass } from './findings.ts';
import { passes, type Reason, type Recognition, reasonFor, recognise } from './recognise.ts';

export interface Verification
  extends Fit,
    Pick<Recognition, 'threshold' | 'guessedScale'>,
    Partial<Pick<Findings, 'regions' | 'signed' | 'notes'>> {
  match: boolean;
  /** Present when there is no match. */
  reason?: Reason;
  /** The 95th percentile and the largest of the deviations, in the reference's units. */
  p95: number;
  max: number;
  tolerance?: number;
  /** A factor, never guessed, under which the probe would match. */
  hint?: { scale: number };
  /** The measurement of every point. It is taken once, and only if the answer or the caller needs it. */
  inspection(): Inspection;
}

export interface ToleranceOptions {
  /** The largest deviation that passes, in the reference's units. It decides in place of the score. */
  tolerance?: number;
  /** With a tolerance, the least share of the reference that a scan must show; 0.25 by default. */
  minCoverage?: number;
}

export interface VerifyOptions extends ToleranceOptions {
  threshold?: number;
  /** A trained matcher. */
  template?: Template;
}

export const DEFAULT_MIN_COVERAGE = 0.25;

export function checkTolerance({ tolerance, minCoverage }: ToleranceOptions): void {
  const refuse = (cause: string) => new ShapeprintError('bad-option', cause);
  if (tolerance !== undefined && !(Number.isFinite(tolerance) && tolerance > 0)) {
    throw refuse(`the tolerance must be a number above 0, and is ${tolerance}.`);
  }
  if (minCoverage === undefined) return;
  if (!(Number.isFinite(minCoverage) && minCoverage >= 0 && minCoverage <= 1)) {
    throw refuse(`the least coverage must be a share from 0 to 1, and is ${minCoverage}.`);
  }
  if (tolerance === undefined) throw refuse('the least coverage needs a tolerance.');
}

/** Compares a probe with one or more surfaces of the same object. */
export async function verifyProbe(probe: Probe, references: Reference[], options: VerifyOptions = {}) {
  const { tolerance, minCoverage = DEFAULT_MIN_COVERAGE, threshold = DEFAULT_THRESHOLD } = options;
  const template = options.template?.head && options.template;
  if (tolerance === undefined) return byScore(probe, references, threshold, template);

  const { guess, ...proper } = likeliestPose(probe, references, template);
  const { pair } = proper;
  const inRadii = tolerance / pair.reference.radius;
  let [finding, inspection] = [proper as Finding, inspect(pair, placement(pair, proper.motion), inRadii)];
  const isOff = inspection.regions.length > 0 && scoreOf(proper.odds) < threshold;
  const reflected = isOff ? mirrorIfBetter(proper, threshold) : proper;
  if (reflected.mirrored) {
    const other = inspect(pair, compose(placement(pair, reflected.motion), MIRROR), inRadii);
    if (other.regions.length === 0) [finding, inspection] = [reflected, other];
  }
  const { reason: fault, ...findings } = findingsOf(inspection, { tolerance, minCoverage });
  const reason = finding.mirrored ? 'mirrored' : fault;
  const scale = isOff && !finding.mirrored ? scaleToPass(proper, threshold) : undefined;
  const verification: Verification = {
    match: reason === undefined,
    ...(reason && { reason }),
    threshold,
    ...(guess !== 1 && { guessedScale: guess }),
    ...fitOf(finding),
    ...measuresOf(inspection),
    tolerance,
    ...findings,
    ...(scale !== undefined && Math.abs(scale / proper.scale - 1) > SAME_SIZE && { hint: { scale } }),
    inspection: () => inspection,
  };
  return verification;
}

/** A size that is off by a smaller share is worth no hint. */
const SAME_SIZE = 0.002;

const ratioOf = (probe: Surface, reference: Surface, scale: number): number =>
  (scale * probe.radius) / reference.radius;

/** The matcher's pose, however ill the part fits. Only the sizes choose its units, so a defect cannot. */
function likeliestPose(probe: Probe, references: Reference[], template?: Template): Finding & { guess: number } {
  const models = references.filter(({ mesh }) => mesh);
  const findings = (models.length > 0 ? models : references).flatMap((reference) => {
    const isFitting = (guess: number): boolean => {
      const scale = scaleBetween(probe[0], reference, guess);
      return scale !== undefined && probe.some((each) => isPlausible(ratioOf(each, reference, scale), each.open));
    };
    const guess = [1, ...UNIT_GUESSES].find(isFitting) ?? 1;
    const scale = scaleBetween(probe[0], reference, guess) as number;
    const relief = template && storedRelief(template.surface, reference);
    const judge = relief && template?.head?.judge(relief);
    return probe.map((surface) => {
      const pair = { probe: surface, reference, ratio: ratioOf(surface, reference, scale) };
      const verdict = inBestPose(verdictOn(pair, searchPoses(pair, EFFORT.quick), judge), { judge });
      return { ...verdict, id: '', scale, guess, mirrored: false };
    });
  });
  return best(findings);
}

async function byScore(
  probe: Probe,
  references: Reference[],
  threshold: number,
  template?: Template,
): Promise<Verification> {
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
  const reason = passes(finding, threshold) ? undefined : reasonFor(recognition);
  const { pair, motion, mirrored } = finding;
  const own = { ...pair, probe: probe.find(({ origin }) => origin === pair.probe.origin) as Surface };
  let measured: Inspection | undefined;
  const inspection = () => (measured ??= inspect(own, compose(placement(pair, motion), ...(mirrored ? [MIRROR] : []))));
  // A scanned reference has no truer surface than the discs that the matcher has already measured.
  const { p95, max } = (pair.reference as Reference).mesh ? measuresOf(inspection()) : deviationMapOf(inFull(finding));
  return {
    match: reason === undefined,
    ...(reason && { reason }),
    ...outcome,
    ...fitOf(finding),
    ...(measured && measuresOf(measured)),
    p95,
    max,
    ...(hint && { hint: { scale: hint.scale } }),
    inspection,
  };
}
