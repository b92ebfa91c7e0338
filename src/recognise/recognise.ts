import { CLEAN_OUTLINE } from '../compare/absence.js';
import { best, DEFAULT_THRESHOLD, scoreOf } from '../compare/verdict.js';
import { type Index, shortlist } from '../retrieve/shortlist.js';
import { UNIT_GUESSES, UNIT_HINTS } from '../surface/scale.js';
import type { Surface } from '../surface/surface.js';
import type { Probe } from '../surface/table.js';
import { type Finding, mirrorIfBetter, type WeighOptions, weighLeads } from './findings.js';

export interface MatchOptions extends Partial<Pick<WeighOptions, 'top' | 'pairwise'>> {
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

interface Attempt {
  outcome: Recognition;
  cost: number;
}

export const DEFAULT_TOP = 5;
/** After a fit that costs less, the probe's other reading is not tried. */
const CONVINCING_COST = 0.25;
/** A guess of units that fits nothing is shown only if it costs this many times less than the files' own scale. */
const GUESS_HANDICAP = 10;
const MIRRORS_TRIED = 3;
/** A lead that scores less is not worth a verdict for the sake of a hint. */
const HINT_ROUGH_SCORE = 0.6;

export const passes = (finding: Finding | undefined, threshold: number): boolean =>
  finding !== undefined && !finding.mirrored && scoreOf(finding.cost) >= threshold;

/** Tries each reading of the probe at its own scale, and only if nothing fits, other units and its mirror image. */
export async function recognise(probe: Probe, index: Index, options: MatchOptions): Promise<Recognition> {
  const { top = DEFAULT_TOP, threshold = DEFAULT_THRESHOLD, pairwise } = options;
  const failing: Attempt[] = [];
  for (const guess of [1, ...UNIT_GUESSES]) {
    const passing: Attempt[] = [];
    for (const surface of probe) {
      const findings = await search(surface, index, guess, { top, threshold, pairwise });
      if (findings.length === 0) continue;
      const cost = findings[0].cost * (guess === 1 ? 1 : GUESS_HANDICAP);
      const outcome = { findings, threshold, ...(guess !== 1 && { guessedScale: guess }) };
      (passes(findings[0], threshold) ? passing : failing).push({ outcome, cost });
      if (passing.length && findings[0].cost < CONVINCING_COST) break;
    }
    if (passing.length) return best(passing).outcome;
  }
  const { findings, ...outcome } = best(failing).outcome;
  const hint = await findHint(probe[0], index, threshold);
  return {
    ...outcome,
    findings: findings.map((finding, rank) => (rank < MIRRORS_TRIED ? mirrorIfBetter(finding, threshold) : finding)),
    ...(hint && { hint }),
  };
}

/** Weighs the usual shortlist, and a wider one if that leaves doubt. */
async function search(
  surface: Surface,
  index: Index,
  guess: number,
  { threshold, ...options }: WeighOptions & { threshold: number },
): Promise<Finding[]> {
  const weighing = { ...options, template: index.template };
  const leads = await shortlist(surface, index, { guess, wanted: options.top });
  const findings = weighLeads(leads, weighing);
  const [first] = findings;
  // A view that stops short of a solid's outline may be of a smaller one, further down the list.
  const isCropped = first && surface.open && !first.pair.reference.open && first.missing > CLEAN_OUTLINE;
  if (guess !== 1 || (passes(first, threshold) && !isCropped)) return findings;
  const wider = await shortlist(surface, index, { guess, wanted: options.top, depth: 'wide', known: leads });
  return weighLeads(wider, weighing);
}

async function findHint(surface: Surface, index: Index, threshold: number): Promise<Recognition['hint']> {
  for (const guess of UNIT_HINTS) {
    const leads = await shortlist(surface, index, { guess, wanted: 1, depth: 'glance' });
    const [finding] = weighLeads(
      leads.filter(({ poses }) => poses[0].score > HINT_ROUGH_SCORE),
      { top: 1 },
    );
    if (passes(finding, threshold)) return { id: finding.id, scale: guess };
  }
  return undefined;
}
