import { decide } from '../compare/decide.ts';
import { type Fit, fitOf } from '../compare/fit.ts';
import type { Measurement } from '../compare/measure.ts';
import { inFull } from '../compare/verdict.ts';
import type { Index } from '../retrieve/shortlist.ts';
import type { Probe } from '../surface/readings.ts';
import type { Finding } from './findings.ts';
import {
  DEFAULT_TOP,
  type MatchOptions,
  passes,
  type Reason,
  type Recognition,
  reasonFor,
  recognise,
} from './recognise.ts';

/** A Siamese matcher that is judged on its own score aligns nothing, and gives only `score` and `mirrored`. */
export interface Candidate extends Pick<Fit, 'score' | 'mirrored'>, Partial<Omit<Fit, 'score' | 'mirrored'>> {
  id: string;
}

export interface Identification extends Omit<Recognition, 'findings'> {
  /** Null when nothing fits well enough, or when several fit equally. */
  id: string | null;
  ambiguous: boolean;
  /** Present when `id` is null. */
  reason?: Reason;
  /** Present if the scan has no name, and seems to be a scene of several objects, which `locate` searches. */
  several?: true;
  /** Best first, one for each id. */
  candidates: Candidate[];
}

/** A name needs odds this many times better than the next id's. */
export const NAMING_ODDS = 2.5;

/** A view that lacks this share of its best entry is named only if no rival fits the rest within this factor of the odds. */
const OCCLUDED = { missing: 0.1, odds: 1.3 };

/** If part of a view is hidden, any amount may be, so an entry of which more is missing is as good a guess. */
function isRivalled([first, ...rest]: Finding[]): boolean {
  if (rest.length > 0 && rest[0].odds < NAMING_ODDS * first.odds) return true;
  if (first.pair.reference.open || first.missing < OCCLUDED.missing) return false;
  const onWhatIsSeen = (finding: Finding): number => decide({ ...finding, missing: 0 }).odds;
  return rest.some((rival) => onWhatIsSeen(rival) < OCCLUDED.odds * onWhatIsSeen(first));
}

/** Finds which entry a probe shows. `draw` gives further fields for each candidate. */
export async function identifyProbe(
  probe: Probe,
  index: Index,
  options: MatchOptions & { draw?: (measured: Measurement) => object } = {},
): Promise<Identification> {
  const recognition = await recognise(probe, index, options);
  const { findings, ...outcome } = recognition;
  const [first] = findings;
  const candidates = findings
    .slice(0, options.top ?? DEFAULT_TOP)
    .map((finding) => ({ id: finding.id, ...fitOf(finding), ...options.draw?.(inFull(finding)) }));
  const rivalry = isRivalled(findings.slice(0, DEFAULT_TOP)) ? 'ambiguous' : undefined;
  const reason = passes(first, outcome.threshold) ? rivalry : reasonFor(recognition);
  return { ...answerOf(first.id, reason), ...outcome, candidates };
}

/** The name, unless there is a reason to withhold it. */
export const answerOf = (id: string, reason?: Reason): Pick<Identification, 'id' | 'ambiguous' | 'reason'> =>
  reason ? { id: null, ambiguous: reason === 'ambiguous', reason } : { id, ambiguous: false };
