import { best, DEFAULT_THRESHOLD, scoreOf } from '../compare/decide.ts';
import { CONVINCING_ODDS } from '../compare/verdict.ts';
import { type Index, shortlist } from '../retrieve/shortlist.ts';
import type { Probe } from '../surface/readings.ts';
import { UNIT_GUESSES, UNIT_HINTS } from '../surface/scale.ts';
import type { Surface } from '../surface/surface.ts';
import { type Finding, findingsOn, mirrorIfBetter, onePerId, scaleToPass } from './findings.ts';
import { finalists, type Lead, PROMISE_MARGINS, realigned, register } from './leads.ts';

export interface MatchOptions {
  /** How many ids to list. */
  top?: number;
  threshold?: number;
}

export interface Recognition {
  /** Best first, one for each id. */
  findings: Finding[];
  threshold: number;
  /** The factor that was guessed between the files' units, if one was. */
  guessedScale?: number;
  /** What the probe would match if it were scaled by a factor that is never guessed. */
  hint?: { id: string; scale: number };
}

export const DEFAULT_TOP = 5;
/** A guess of units that fits nothing is shown only if its odds are this many times better than the files' own scale's. */
const GUESS_HANDICAP = 100;
const MIRRORS_TRIED = 3;
/** A lead that scores less is not worth a verdict for the sake of a hint. */
const HINT_ROUGH_SCORE = 0.6;

export const passes = (finding: Finding | undefined, threshold: number): boolean =>
  finding !== undefined && !finding.mirrored && scoreOf(finding.odds) >= threshold;

/** Why there is no name, or no match. */
export type Reason = Finding['doubt'] | 'ambiguous' | 'mirrored' | 'size' | 'out-of-tolerance';

/** Why the best finding does not pass. */
export const reasonFor = ({ findings: [first], hint }: Recognition): Reason =>
  first.mirrored ? 'mirrored' : hint ? 'size' : first.doubt;

/** The pipeline for one surface at one scale: retrieve, register, measure and decide. In doubt, it retrieves more. */
async function search(
  probe: Surface,
  index: Index,
  guess: number,
  wanted: number,
  threshold: number,
): Promise<Finding[]> {
  let leads: Lead[] = [];
  let findings: Finding[] = [];
  for (const depth of ['usual', 'wide'] as const) {
    const { prospects, isOfKind } = await shortlist(probe, index, { guess, wanted, depth, known: leads });
    leads.push(...(await register(probe, prospects, index, isOfKind)));
    if (isOfKind && depth === 'wide') leads = realigned(leads);
    findings = findingsOn(finalists(leads, wanted, PROMISE_MARGINS[depth]), wanted, index.template);
    if (guess !== 1 || (passes(findings[0], threshold) && !isCropped(findings[0]))) break;
  }
  return findings;
}

/** A view that only just passes may be of a smaller object, further down the list. */
const isCropped = ({ pair, doubt, odds }: Finding): boolean =>
  odds > 2 * CONVINCING_ODDS && doubt === 'too-little-seen' && !pair.reference.open;

/** Tries each reading of the probe at its own scale, and only if nothing fits, other units and its mirror image. */
export async function recognise(probe: Probe, index: Index, options: MatchOptions): Promise<Recognition> {
  const { top = DEFAULT_TOP, threshold = DEFAULT_THRESHOLD } = options;
  const failing: { outcome: Recognition; odds: number }[] = [];
  for (const guess of [1, ...UNIT_GUESSES]) {
    const found: Finding[] = [];
    // The usual number is always weighed, so that the length of the list does not change the answer.
    for (const surface of probe)
      found.push(...(await search(surface, index, guess, Math.max(top, DEFAULT_TOP), threshold)));
    const outcome = { findings: onePerId(found), threshold, ...(guess !== 1 && { guessedScale: guess }) };
    if (passes(outcome.findings[0], threshold)) return outcome;
    if (found.length) failing.push({ outcome, odds: outcome.findings[0].odds * (guess === 1 ? 1 : GUESS_HANDICAP) });
  }
  const { findings, ...outcome } = best(failing).outcome;
  const hint = (await unitHint(probe[0], index, threshold)) ?? sizeHint(findings, threshold);
  return {
    ...outcome,
    findings: findings.map((finding, rank) => (rank < MIRRORS_TRIED ? mirrorIfBetter(finding, threshold) : finding)),
    ...(hint && { hint }),
  };
}

async function unitHint(probe: Surface, index: Index, threshold: number): Promise<Recognition['hint']> {
  for (const guess of UNIT_HINTS) {
    const { prospects, isOfKind } = await shortlist(probe, index, { guess, wanted: 1, depth: 'glance' });
    const leads = await register(probe, prospects, index, isOfKind);
    const [finding] = findingsOn(
      leads.filter(({ poses }) => poses[0].score > HINT_ROUGH_SCORE),
      1,
    );
    if (passes(finding, threshold)) return { id: finding.id, scale: guess };
  }
  return undefined;
}

function sizeHint(findings: Finding[], threshold: number): Recognition['hint'] {
  for (const finding of findings.slice(0, DEFAULT_TOP)) {
    const scale = scaleToPass(finding, threshold);
    if (scale !== undefined) return { id: finding.id, scale };
  }
  return undefined;
}
