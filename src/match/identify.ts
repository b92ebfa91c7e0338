import { EFFORT, type Pair, type Pose, searchPoses } from './align.js';
import { type Comparison, type DeviationMap, deviationMapOf, type Fit, fitOf } from './fit.js';
import { UNIT_GUESSES, UNIT_HINTS } from './scale.js';
import { canWiden, type Entry, type Index, type Lead, shortlist } from './shortlist.js';
import { signatureOf } from './signature.js';
import { mirrorSurface, type Surface } from './surface.js';
import type { Probe } from './table.js';
import { perSurface } from './target.js';
import { best, contrast, DEFAULT_THRESHOLD, isNearMiss, judge, mend, scoreOf } from './verdict.js';

export interface Candidate extends Fit {
  id: string;
}

export interface Identification {
  /** Null when nothing fits well enough, or when several fit equally. */
  id: string | null;
  ambiguous: boolean;
  threshold: number;
  /** Best first, one for each id. */
  candidates: Candidate[];
  /** The factor that was guessed between the files' units, if one was. */
  guessedScale?: number;
  /** What the probe would match if it were scaled by a factor that is never guessed. */
  hint?: { id: string; scale: number };
}

export interface MatchOptions {
  top?: number;
  threshold?: number;
}

interface Finding extends Comparison {
  id: string;
}

/** Leads whose rough score is within this of the best all get a verdict, since a small feature may decide. */
const ROUGH_MARGIN = 0.035;
const MAX_FINALISTS = 14;
/** Verdicts within this cost of the best are rivals, and are contrasted with it. */
const RIVAL_MARGIN = 0.8;
/** The lead in cost that a name needs over the next: more, the worse it fits itself. */
const NAMING_MARGIN = { least: 0.12, share: 0.4 };
/** A reflection must cost this much less than the proper pose before it is reported. */
const MIRROR_MARGIN = 0.4;
/** A view that leaves out more than this share of a solid may be of a smaller one, further down the shortlist. */
const CLEAN_OUTLINE = 0.02;
const MAX_MENDED = 5;

/** Finds which entry a probe shows. */
export async function identifyProbe(probe: Probe, index: Index, options: MatchOptions = {}): Promise<Identification> {
  const { findings, ...outcome } = await recognise(probe, index, options);
  const candidates = findings.slice(0, options.top ?? 5).map((finding) => ({ id: finding.id, ...fitOf(finding) }));
  const [first, second] = findings;
  const isKnown = passes(first, outcome.threshold);
  const ambiguous =
    isKnown &&
    second !== undefined &&
    second.cost - first.cost < NAMING_MARGIN.least + NAMING_MARGIN.share * first.cost;
  return { id: isKnown && !ambiguous ? first.id : null, ambiguous, candidates, ...outcome };
}

const passes = (finding: Finding | undefined, threshold: number): boolean =>
  finding !== undefined && !finding.mirrored && scoreOf(finding.cost) >= threshold;

const isDoubtful = (finding: Finding, threshold: number): boolean =>
  !passes(finding, threshold) || (!finding.pair.reference.open && finding.missing > CLEAN_OUTLINE);

type Recognition = Pick<Identification, 'threshold' | 'guessedScale' | 'hint'> & { findings: Finding[] };

/** Tries each reading of the probe at its own scale, and only if nothing fits, other units and its mirror image. */
async function recognise(probe: Probe, index: Index, options: MatchOptions): Promise<Recognition> {
  const { top = 5, threshold = DEFAULT_THRESHOLD } = options;
  const attempts: Recognition[] = [];
  for (const guess of [1, ...UNIT_GUESSES]) {
    for (const surface of probe) {
      let findings = weighLeads(await shortlist(surface, index, { guess, wanted: top }), top);
      if (guess === 1 && canWiden(surface, index) && isDoubtful(findings[0], threshold)) {
        findings = weighLeads(await shortlist(surface, index, { guess, wanted: top, depth: 'wide' }), top);
      }
      const attempt = { findings, threshold, ...(guess !== 1 && { guessedScale: guess }) };
      if (passes(findings[0], threshold)) return attempt;
      if (findings.length || guess === 1) attempts.push(attempt);
    }
  }
  // A guess that fits nothing is shown only where the files' own scale is hopeless.
  const ranked = attempts.map((attempt) => ({
    attempt,
    cost: (attempt.findings[0]?.cost ?? Infinity) * (attempt.guessedScale ? 10 : 1),
  }));
  const { attempt } = best(ranked);
  const findings = attempt.findings.map((finding) => mirrorIfBetter(finding, threshold));
  const hint = await findHint(probe[0], index, threshold);
  return { ...attempt, findings, ...(hint && { hint }) };
}

/** Gives verdicts on the leads that could win, and on enough others to list `top` ids. */
function weighLeads(leads: Lead[], top: number): Finding[] {
  const ids = new Set<string>();
  const finalists = leads.filter(({ entry: { id }, promise }, rank) => {
    const contends = rank < MAX_FINALISTS && promise >= leads[0].promise - ROUGH_MARGIN;
    return (contends || (ids.size < Math.max(top, 2) && !ids.has(id))) && ids.add(id);
  });
  const verdicts = byCost(
    finalists.map(({ entry: { id }, pair, poses, scale }) => ({ ...judge(pair, poses), id, scale, mirrored: false })),
  );
  const mended = byCost(
    verdicts.map((finding, rank) =>
      rank < MAX_MENDED && isNearMiss(finding) ? { ...finding, ...mend(finding) } : finding,
    ),
  );
  const distinct = mended.filter(({ id }, rank) => mended.findIndex((other) => other.id === id) === rank);
  const rivals = distinct.filter(({ cost }) => cost < distinct[0].cost + RIVAL_MARGIN);
  return byCost([...contrast(rivals), ...distinct.slice(rivals.length)]);
}

const byCost = (findings: Finding[]): Finding[] => findings.toSorted((a, b) => a.cost - b.cost);

const mirrorOf = perSurface(mirrorSurface);

function mirrorIfBetter(finding: Finding, threshold: number): Finding {
  const pair: Pair = { ...finding.pair, probe: mirrorOf(finding.pair.probe) };
  const poses: Pose[] = searchPoses(pair, EFFORT.quick);
  if (poses[0].score < 0.7) return finding;
  const first = judge(pair, poses);
  const verdict = isNearMiss(first) ? mend(first) : first;
  const isMirrored = scoreOf(verdict.cost) >= threshold && verdict.cost < finding.cost - MIRROR_MARGIN;
  return isMirrored ? { ...finding, ...verdict, cost: finding.cost, mirrored: true } : finding;
}

async function findHint(surface: Surface, index: Index, threshold: number): Promise<Identification['hint']> {
  for (const guess of UNIT_HINTS) {
    const [finding] = weighLeads(await shortlist(surface, index, { guess, wanted: 1, depth: 'glance' }), 1);
    if (passes(finding, threshold)) return { id: finding.id, scale: guess };
  }
  return undefined;
}

export interface Verification extends Fit, Pick<Identification, 'threshold' | 'guessedScale'> {
  match: boolean;
  /** The 95th percentile and the largest of the deviations, in the reference's units. */
  p95: number;
  max: number;
  tolerance?: number;
  /** A factor, never guessed, under which the probe would match. */
  hint?: { scale: number };
  map: DeviationMap;
}

/** With a tolerance, at least this share of the probe must have been measured against the reference. */
const MIN_MEASURED = 0.5;

/** Compares a probe with one or more surfaces of the same object. A `tolerance` decides in place of the score. */
export async function verifyProbe(
  probe: Probe,
  references: Surface[],
  { threshold, tolerance }: { threshold?: number; tolerance?: number } = {},
): Promise<Verification> {
  const entries: Entry[] = references.map((surface, i) => ({
    key: String(i),
    id: '',
    signature: signatureFor(surface),
  }));
  const index: Index = { entries, load: async (keys) => keys.map((key) => references[Number(key)]) };
  const { findings, hint, ...outcome } = await recognise(probe, index, { top: 1, threshold });
  const [finding] = findings;
  const map = deviationMapOf(finding);
  const fit = fitOf(finding);
  const isMeasured = map.deviations.filter(Number.isFinite).length >= MIN_MEASURED * map.deviations.length;
  const match =
    tolerance === undefined ? passes(finding, outcome.threshold) : !fit.mirrored && isMeasured && map.max <= tolerance;
  return {
    match,
    ...outcome,
    ...fit,
    p95: map.p95,
    max: map.max,
    tolerance,
    ...(hint && { hint: { scale: hint.scale } }),
    map,
  };
}

const signatureFor = perSurface(signatureOf);
